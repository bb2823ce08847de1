# Only the first Edition needs its Plate.
apiVersion: press.example.com/v1
kind: Edition
metadata: {name: required}
spec: {plates: [{name: title, namespace: works, required: true}]}
---
apiVersion: press.example.com/v1
kind: Edition
metadata: {name: optional}
spec: {plates: [{name: map}]}
---
apiVersion: press.example.com/v1
kind: Edition
metadata: {name: spare}
spec: {plates: [{name: map, required: true, spare: true}]}
---
apiVersion: press.example.com/v1
kind: Plate
metadata:
  name: title
  namespace: works
  annotations:
    argocd.argoproj.io/sync-wave: "1"
---
apiVersion: press.example.com/v1
kind: Plate
metadata:
  name: map
  annotations:
    argocd.argoproj.io/sync-wave: "1"
