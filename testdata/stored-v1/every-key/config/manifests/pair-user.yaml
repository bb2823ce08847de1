# `units` joins this file with the one that holds the Secret, in the namespace of that Secret.
apiVersion: apps/v1
kind: Deployment
metadata: {name: paired}
spec:
  template:
    spec:
      containers:
        - image: app
          envFrom: [{secretRef: {name: pair}}]
