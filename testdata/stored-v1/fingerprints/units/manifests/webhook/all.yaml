# The webhook must admit two ConfigMaps before its pod exists.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: censor
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
webhooks:
  - clientConfig: {service: {name: censor, namespace: policy}}
    rules: [{apiGroups: [""], resources: [configmaps], operations: [CREATE]}]
---
apiVersion: v1
kind: Service
metadata: {name: censor, namespace: policy}
spec: {selector: {app: censor}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: censor
  namespace: policy
  annotations:
    argocd.argoproj.io/sync-wave: "1"
spec:
  template:
    metadata: {labels: {app: censor}}
    spec:
      containers:
        - image: app
---
apiVersion: v1
kind: ConfigMap
metadata: {name: genres, namespace: policy}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: authors, namespace: policy}
