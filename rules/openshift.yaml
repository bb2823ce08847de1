version: 1
name: OpenShift and OLM
built-in:
  groups: [apps.openshift.io, authorization.openshift.io, build.openshift.io, config.openshift.io, console.openshift.io,
    image.openshift.io, machine.openshift.io, machineconfiguration.openshift.io, operator.openshift.io,
    project.openshift.io, quota.openshift.io, route.openshift.io, security.openshift.io, template.openshift.io,
    user.openshift.io, operators.coreos.com]
  objects: [ConfigMap/openshift-service-ca.crt, ServiceAccount/builder, ServiceAccount/deployer, Namespace/openshift*]
packages:
  filler-words: [operator, operators, openshift, redhat, manager, k8s, kubernetes, io]
kinds:
  - group: operators.coreos.com
    kinds: [Subscription]
    health: {since: v2.2.0}
    needs:
      - {group: operators.coreos.com, kind: CatalogSource, name: "{spec.source}", namespace: "{spec.sourceNamespace}"}
    makes: [{state: served, kind: "*", name: "{spec.name}"}]
  - {group: route.openshift.io, kinds: [Route], health: {since: v2.2.0}}
  - {group: apps.openshift.io, kinds: [DeploymentConfig], pod: spec.template, health: {since: v2.2.0}}
  - {group: config.openshift.io, kinds: ["*"], cluster-scoped: true}
  - {group: user.openshift.io, kinds: ["*"], cluster-scoped: true}
  - {group: security.openshift.io, kinds: [SecurityContextConstraints], cluster-scoped: true}
  - kinds: [Service]
    makes:
      - kind: Secret
        name: "{metadata.annotations[service.beta.openshift.io/serving-cert-secret-name]|metadata.annotations[service.alpha.openshift.io/serving-cert-secret-name]}"
  - kinds: [ConfigMap]
    when: ["metadata.*.~=service.beta.openshift.io/inject-cabundle|config.openshift.io/inject-trusted-cabundle"]
    makes: [{kind: ConfigMap, name: "{metadata.name}", state: filled}]
