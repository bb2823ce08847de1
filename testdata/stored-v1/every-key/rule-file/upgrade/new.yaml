# The format is immutable, and octavo by default.
apiVersion: press.example.com/v1
kind: Edition
metadata: {name: resized}
spec: {format: folio}
---
apiVersion: press.example.com/v1
kind: Edition
metadata: {name: unchanged}
spec: {format: octavo}
