version: 1
name: OpenShift and OLM
built-in:
  system-namespaces: [openshift, "openshift-*"]
  groups: [apps.openshift.io, authorization.openshift.io, build.openshift.io, config.openshift.io, console.openshift.io,
    image.openshift.io, machine.openshift.io, machineconfiguration.openshift.io, operator.openshift.io,
    project.openshift.io, quota.openshift.io, route.openshift.io, security.openshift.io, template.openshift.io,
    user.openshift.io, operators.coreos.com, apiserver.openshift.io, autoscaling.openshift.io,
    cloudcredential.openshift.io, helm.openshift.io, oauth.openshift.io, performance.openshift.io, tuned.openshift.io,
    "*.operator.openshift.io"]
  objects: [ConfigMap/openshift-service-ca.crt, ServiceAccount/builder, ServiceAccount/deployer, Namespace/openshift*]
packages:
  filler-words: [operator, operators, openshift, redhat, manager, k8s, kubernetes, io]
  groups:
    advanced-cluster-management: ["*.open-cluster-management.io", multicluster.openshift.io]
    ansible-automation-platform-operator: ["*.ansible.com"]
    businessautomation-operator: [app.kiegroup.org]
    community-kubevirt-hyperconverged: ["*kubevirt.io"]
    devspaces: [org.eclipse.che, controller.devfile.io]
    gpu-operator-certified: [nvidia.com]
    koku-metrics-operator: [costmanagement-metrics-cfg.openshift.io]
    lvms-operator: [lvm.topolvm.io]
    node-healthcheck-operator: [remediation.medik8s.io]
    node-maintenance-operator: [nodemaintenance.medik8s.io]
    numaresources-operator: [nodetopology.openshift.io]
    oadp-operator: [velero.io]
    observability-operator: [monitoring.rhobs]
    odf-operator: [ocs.openshift.io]
    redhat-oadp-operator: [velero.io]
    rhacs-operator: [platform.stackrox.io]
    rhcl-operator: [kuadrant.io]
    rhods-operator: ["*opendatahub.io"]
    rhsso-operator: [keycloak.org]
    sandboxed-containers-operator: [kataconfiguration.openshift.io]
    serverless-operator: [operator.knative.dev]
    servicemeshoperator: [maistra.io]
    servicemeshoperator3: [sailoperator.io]
    sriov-network-operator: [sriovnetwork.openshift.io]
    file-integrity-operator: [fileintegrity.openshift.io]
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
