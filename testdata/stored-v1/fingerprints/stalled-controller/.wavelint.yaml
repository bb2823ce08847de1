# This release applies server-side resources in its dry run.
version: 1
namespace: argocd
argocd: {version: v2.14.5}
