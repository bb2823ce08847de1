version: 1
name: ingress-nginx
controller: {images: [ingress-nginx/controller, ingress-nginx/controller-chroot, nginx-ingress-controller]}
kinds:
  - group: networking.k8s.io
    kinds: [IngressClass]
    when: [spec.controller=k8s.io/*nginx*]
    makes:
      - {group: networking.k8s.io, kind: IngressClass, name: (default), state: ready,
        when: ["metadata.annotations[ingressclass.kubernetes.io/is-default-class]"]}
