# A cut-down Argo CD that manages itself. As in upstream's install, the Secret argocd-redis is in no
# manifest: an init container of the redis Deployment creates it.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: argocd-application-controller
spec:
  serviceName: argocd-application-controller
  selector:
    matchLabels: {app: controller}
  template:
    metadata:
      labels: {app: controller}
    spec:
      containers:
        - name: controller
          image: quay.io/argoproj/argocd:v2.12.3
          args: [/usr/local/bin/argocd-application-controller]
          env:
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef:
                  name: argocd-redis
                  key: auth
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: argocd-repo-server
spec:
  selector:
    matchLabels: {app: repo-server}
  template:
    metadata:
      labels: {app: repo-server}
    spec:
      containers:
        - name: repo-server
          image: quay.io/argoproj/argocd:v2.12.3
          args: [/usr/local/bin/argocd-repo-server]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: argocd-redis
spec:
  selector:
    matchLabels: {app: redis}
  template:
    metadata:
      labels: {app: redis}
    spec:
      serviceAccountName: argocd-redis
      initContainers:
        - name: secret-init
          image: quay.io/argoproj/argocd:v2.12.3
          command: [argocd, admin, redis-initial-password]
      containers:
        - name: redis
          image: redis:7
          args: [--requirepass, $(REDIS_PASSWORD)]
          env:
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: argocd-redis, key: auth}
---
apiVersion: v1
kind: Service
metadata:
  name: argocd-redis
spec:
  selector: {app: redis}
  ports: [{port: 6379}]
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: argocd-redis
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: argocd-redis
rules:
  - {apiGroups: [""], resources: [secrets], verbs: [create]}
  - {apiGroups: [""], resources: [secrets], verbs: [get], resourceNames: [argocd-redis]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: argocd-redis
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: argocd-redis}
subjects:
  - {kind: ServiceAccount, name: argocd-redis}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: argocd-redis
spec:
  podSelector:
    matchLabels: {app: redis}
  policyTypes: [Ingress]
  ingress:
    - from: [{podSelector: {}}]
