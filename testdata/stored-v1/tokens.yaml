version: 1
name: token operator
controller: {images: [token-operator], unless-args: [webhook]}
built-in: {groups: [platform.example.com], objects: [ServiceAccount/platform]}
kinds:
  - group: tokens.example.com
    kinds: [Token]
    cluster-scoped: false
    short-names: {tok: Token}
    health: {since: v2.0.0, degrades: true}
    never-healthy: [{when: spec.paused, is: paused}]
    immutable: [spec.type=bearer]
    unless: [spec.disabled]
    needs: [{each: "spec.issuers[]", kind: Secret, name: "{.name}", namespace: "{.namespace}", likely: true}]
    makes: [{kind: Secret, name: "{spec.target|metadata.name:dashed}", keys: [token], state: exists}]
tools:
  - programs: [mint]
    images: [mint]
    flags: [--name]
    commands:
      - words: [token]
        api: [{verb: create, resource: secrets}]
        connects: ["{$MINT_URL}"]
        makes: [{kind: Secret, name: "{--name|'token'}"}]
defects:
  - {condition: rolling-sync, affected: [v2.6.0..v2.6.1], effect: our fork stalls, link: https://example.com/1}
