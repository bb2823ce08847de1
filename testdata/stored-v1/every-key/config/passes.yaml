version: 1
name: passes
kinds:
  - {group: library.example.com, kinds: [Pass], makes: [{kind: Secret, name: "{metadata.name}"}]}
