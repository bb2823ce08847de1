version: 1
name: Linkerd
controller: {images: [linkerd/controller], args: [proxy-injector]}
injector:
  namespace: ["annotations[linkerd.io/inject]=enabled|ingress"]
  pod: ["metadata.annotations[linkerd.io/inject]=enabled|ingress"]
  unless-namespace: ["annotations.~=*linkerd.io/proxy-enable-native-sidecar"]
  unless-pod: ["metadata.annotations[linkerd.io/inject]=disabled", spec.hostNetwork,
    "metadata.annotations.~=*linkerd.io/proxy-enable-native-sidecar"]
  native-since: 2.20.0
  native-word: nativeSidecar
  advice: "Give its pods the annotation `linkerd.io/inject: disabled`, or turn on native sidecars."
