version: 1
name: Traefik
controller: {images: [traefik, traefik-hub]}
kinds:
  - group: networking.k8s.io
    kinds: [IngressClass]
    when: [spec.controller=traefik.io/ingress-controller]
    makes:
      - {group: networking.k8s.io, kind: IngressClass, name: (default), state: ready,
        when: ["metadata.annotations[ingressclass.kubernetes.io/is-default-class]"]}
