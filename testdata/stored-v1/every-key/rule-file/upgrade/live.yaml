apiVersion: press.example.com/v1
kind: Edition
metadata: {name: resized}
---
apiVersion: press.example.com/v1
kind: Edition
metadata: {name: unchanged}
