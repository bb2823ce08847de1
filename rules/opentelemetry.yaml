version: 1
name: OpenTelemetry operator
controller: {images: [opentelemetry-operator]}
kinds:
  - group: opentelemetry.io
    kinds: [OpenTelemetryCollector]
    health: {since: v3.1.0}
    makes: [{kind: Service, name: "{metadata.name}-collector", state: serving}]
