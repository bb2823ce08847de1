version: 1
name: object bucket provisioner
kinds:
  - group: objectbucket.io
    kinds: [ObjectBucketClaim]
    health: {since: v3.3.0}
    needs: [{group: storage.k8s.io, kind: StorageClass, name: "{spec.storageClassName}"}]
    makes: [{kind: Secret, name: "{metadata.name}"}, {kind: ConfigMap, name: "{metadata.name}"}]
