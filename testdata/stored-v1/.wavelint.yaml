version: 1
rules: {external-need: warning, job-ttl-race: off}
fail-on: warning
exclude: [vendor]
group: folder
units: [{name: tools, paths: ["tools/*"], namespace: tools}]
namespace: argocd
render: {enabled: false, allow-network: false, timeout: 30, cache: true, load-outside-root: false}
argocd: {version: v2.12.3, self-managed: true}
provided: {objects: [Secret/argocd/git-login], api-groups: ["*.example.com"]}
repositories: {https://git.example.com/other.git: .}
rule-files: [tokens.yaml]
ignore: [{rule: status-in-git, resource: Application/*, unit: "*", reason: exported by a script}]
baseline: baseline.json
