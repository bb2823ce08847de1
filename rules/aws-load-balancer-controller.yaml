version: 1
name: AWS Load Balancer Controller
controller: {images: [aws-load-balancer-controller]}
kinds:
  - group: networking.k8s.io
    kinds: [IngressClass]
    when: [spec.controller=ingress.k8s.aws/alb]
    makes:
      - {group: networking.k8s.io, kind: IngressClass, name: (default), state: ready,
        when: ["metadata.annotations[ingressclass.kubernetes.io/is-default-class]"]}
