version: 1
name: secret tools
secret-tools:
  fillers:
    - words: [argocd-vault-plugin, generate]
      flags: [-s, --secret-name, -c, --config-path]
      placeholder: '<(?:path:[^<>]+|[\w.-]+(?: *\|[^<>]*)?)>'
    - {words: [argocd-secret-replacer], placeholder: '<secret:[^<>]+>'}
    - {words: [envsubst], placeholder: '\$\{\w+[^{}]*\}|\$[A-Za-z_]\w*'}
  generators:
    - {kind: ksops, manifests: files, secrets: secretFrom}
    - {kind: SopsSecretGenerator, secrets: ""}
  values-schemes: [secrets, secrets+gpg-import*, secrets+age-import*]
