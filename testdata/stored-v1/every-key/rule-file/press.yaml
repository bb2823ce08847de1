# Every key of version 1 of the rule file, for an invented operator.
version: 1
name: printing press
controller: {images: [press-operator], unless-args: [webhook]}
built-in:
  groups: [native.example.com]
  objects: [ServiceAccount/press]
  widespread: [common.example.com]
kinds:
  - group: press.example.com
    kinds: [Edition]
    short-names: {ed: Edition}
    health: {since: v2.0.0, degrades: true}
    never-healthy:
      - {when: spec.embargoed, since: v2.0.0, is: under embargo}
      - {when: spec.withdrawn, since: v9.0.0, is: withdrawn}
    immutable: [spec.format=octavo]
    needs:
      - each: "spec.plates[]"
        when: [.required]
        unless: [.spare]
        group: press.example.com
        kind: Plate
        name: "{.name}"
        namespace: "{.namespace}"
      - {kind: Service, name: "{spec.bindery}", state: serving, likely: true}
  - group: press.example.com
    kinds: [Proof]
    when: [spec.approved]
    unless: [spec.draft]
    owns-products: true
    makes:
      - {kind: Secret, name: "{spec.target|metadata.name:dashed}", keys: [page]}
      - {kind: ConfigMap, name: "{metadata.name}", namespaces: "{spec.copies}"}
  - {group: press.example.com, kinds: [Imprint], cluster-scoped: true}
  - {group: press.example.com, kinds: [Run], pod: spec.worker, health: {}}
  - {group: press.example.com, kinds: [Reprint], pod: spec.worker, health: {since: v9.0.0}}
tools:
  - {programs: [quietly], wraps: true}
  - {programs: [press-cd-controller], component: application-controller}
  - programs: [press]
    images: [press-cli]
    flags: [--name]
    commands:
      - words: [print]
        when: [--final]
        unless: [--draft]
        api: [{verb: update, group: press.example.com, resource: plates, name: "{--name}", namespace: works}]
        makes: [{kind: Secret, name: "{--name}"}]
      - {words: [ink], needs: [{kind: ConfigMap, name: "{1}"}]}
      - {words: [call], insists: true, connects: ["{1}"]}
      - {words: [find], resolves: ["{1}"]}
      - {words: [await], awaits: exists, verb: get}
      - {words: [jam], disrupts: jams}
      - {words: [load], applies: true}
      - {words: [serve], background: true, makes: [{kind: Secret, name: press-ca}]}
defects:
  - condition: server-side-apply-with-waves
    affected: [v3.0.0..v3.0.1]
    effect: the fork prints every page at once
    link: https://example.com/defects/1
