# The test replaces the description with a text of that length.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: books.library.example.com}
spec:
  group: library.example.com
  names: {kind: Book}
  versions:
    - schema:
        openAPIV3Schema:
          description: <300 KiB of text>
