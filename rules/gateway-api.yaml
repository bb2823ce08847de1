version: 1
name: Gateway API
kinds:
  - {group: gateway.networking.k8s.io, kinds: [GatewayClass], cluster-scoped: true, health: {since: v3.5.0}}
  - {group: gateway.networking.k8s.io, kinds: [BackendTLSPolicy], health: {since: v3.5.0}}
  - group: gateway.networking.k8s.io
    kinds: [Gateway]
    health: {since: v3.1.0}
    needs:
      - {group: gateway.networking.k8s.io, kind: GatewayClass, name: "{spec.gatewayClassName}", state: ready}
      - {each: "spec.listeners[].tls.certificateRefs[]", kind: "{.kind|'Secret'}", name: "{.name}",
        namespace: "{.namespace}", likely: true}
  - group: gateway.networking.k8s.io
    kinds: [HTTPRoute, GRPCRoute]
    health: {since: v3.1.0, degrades: true}
    needs:
      - {each: "spec.rules[].backendRefs[]", group: "{.group}", kind: "{.kind|'Service'}", name: "{.name}",
        namespace: "{.namespace}"}
      - {each: "spec.parentRefs[]", group: "{.group|'gateway.networking.k8s.io'}", kind: "{.kind|'Gateway'}",
        name: "{.name}", namespace: "{.namespace}", likely: true}
