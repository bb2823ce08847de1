version: 1
group: file
namespace: library
argocd: {version: v3.0.0}
rule-files: [press.yaml]
