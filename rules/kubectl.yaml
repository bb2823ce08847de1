version: 1
name: kubectl
packages:
  filler-words: [releases, download, latest, main, master, config, deploy, manifests, install, crd, crds, sigs, api]
tools:
  - programs: [kubectl, oc]
    images: [kubectl, k8s-kubectl, kubectl-shell, ose-cli, origin-cli]
    flags: [-n, --namespace, -l, --selector, -o, --output, -f, --filename, -k, --kustomize, --for, --timeout, --context,
      --kubeconfig, --from-literal, --from-file, --from-env-file, --cert, --key, --type, --replicas, -p, --patch, --field-selector,
      --docker-server, --docker-username, --docker-password, --docker-email, --request-timeout, --grace-period]
    commands:
      - words: [create, secret, generic|tls|docker-registry]
        unless: [--dry-run]
        api: [{verb: create, resource: secrets, namespace: "{-n|--namespace}"}]
        makes: [{kind: Secret, name: "{1}", namespace: "{-n|--namespace}"}]
      - words: [create, configmap|cm]
        unless: [--dry-run]
        api: [{verb: create, resource: configmaps, namespace: "{-n|--namespace}"}]
        makes: [{kind: ConfigMap, name: "{1}", namespace: "{-n|--namespace}"}]
      - words: [create, namespace|ns]
        unless: [--dry-run]
        makes: [{kind: Namespace, name: "{1}"}]
      - {words: [apply|create], when: [-f=-], applies: true}
      - words: [apply|create]
        unless: [--dry-run]
        makes:
          - {state: served, kind: "*", name: "{-f|--filename|-k|--kustomize:url-path}", likely: true}
      - {words: [wait], unless: [--for=delete|create], insists: true, awaits: ready}
      - {words: [wait], when: [--for=create], insists: true, awaits: exists}
      - {words: [rollout, status], insists: true, awaits: ready}
      - {words: [get], unless: [--ignore-not-found], verb: get, awaits: exists}
      - {words: [rollout, restart], verb: patch, disrupts: restarts}
      - {words: [delete], verb: delete, disrupts: deletes}
      - {words: [scale], disrupts: scales}
      - {words: [replace], disrupts: replaces}
      - {words: [set, env|image], verb: patch, disrupts: restarts}
      - {words: [patch|label|annotate], unless: [--local], verb: patch, awaits: exists}
  - programs: [wait_for.sh]
    images: [k8s-wait-for]
    flags: [-l, -n, --namespace]
    commands: [{insists: true, awaits: ready}]
  - programs: [helm]
    flags: [-n, -f, --namespace, --values, --version, --repo, --set, --set-string, --timeout]
    commands:
      - words: [install|upgrade]
        unless: [--dry-run]
        makes: [{state: served, kind: "*", name: "{2:after-slash}", likely: true}]
