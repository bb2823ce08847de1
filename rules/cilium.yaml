version: 1
name: Cilium
kinds:
  - {group: cilium.io, kinds: [CiliumClusterwideNetworkPolicy, CiliumLoadBalancerIPPool, CiliumL2AnnouncementPolicy],
    cluster-scoped: true}
tools:
  - programs: [cilium-certgen]
    images: [cilium/certgen, mirrored-cilium-certgen]
    commands:
      - api: [{verb: create, resource: secrets}]
        makes:
          - {kind: Secret, name: "{--ca-secret-name|'cilium-ca'}", namespace: "{--ca-secret-namespace}"}
          - {kind: Secret, name: hubble-server-certs, when: ["$CILIUM_CERTGEN_CONFIG=*hubble-server-certs*"]}
          - {kind: Secret, name: hubble-relay-client-certs, when: ["$CILIUM_CERTGEN_CONFIG=*hubble-relay-client-certs*"]}
