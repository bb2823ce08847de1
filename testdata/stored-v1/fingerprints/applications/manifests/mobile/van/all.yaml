apiVersion: apps/v1
kind: Deployment
metadata: {name: van}
spec:
  template:
    spec:
      containers:
        - image: app
          envFrom: [{secretRef: {name: route}}]
