# Servers whose readiness depends on more than their own process.
version: 1
name: servers that are unready at first
tools:
  - programs: [cockroach]
    images: [cockroachdb/cockroach]
    probes: [{when: ["httpGet.path=/health?ready=1*"], needs-setup: CockroachDB}]
    commands: [{words: [init|start-single-node], sets-up: CockroachDB}]
  - programs: [garage]
    images: [dxflrs/garage]
    flags: [-c, --config, -h, --rpc-host, -s, --rpc-secret, --version]
    probes: [{when: [httpGet.path=/health], needs-setup: Garage}]
    commands: [{words: [layout, apply], sets-up: Garage}, {words: [server], when: [--single-node], sets-up: Garage}]
  - programs: [curl]
    commands: [{when: ["@=*/layout/apply|*/ApplyClusterLayout"], sets-up: Garage}]
  - programs: [vault, bao]
    images: [vault, openbao]
    probes:
      - {when: ["exec.command[]=vault status*|bao status*"], unless: ["exec.command[]=*;*|*exit*|*true*"], needs-setup: Vault}
      - {when: ["httpGet.path=/v1/sys/health*"], unless: ["httpGet.path=*uninitcode=2*"], needs-setup: Vault}
    commands: [{words: [operator, init], sets-up: Vault}]
  - programs: [redis-cli, valkey-cli]
    images: [redis, valkey]
    flags: [-h, -p, -a]
    probes: [{when: ["exec.command[]=*cluster_state:ok*"], needs-setup: the Redis cluster}]
    commands: [{words: [create], when: [--cluster], sets-up: the Redis cluster}]
  # It keeps trying to connect for longer than a probe waits.
  - images: [postgres-exporter, postgres_exporter]
    probes: [{when: [httpGet.path=/metrics], connects: ["{$DATA_SOURCE_NAME|$DATA_SOURCE_URI}"]}]
