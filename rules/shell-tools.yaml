version: 1
name: shell tools
tools:
  - wraps: true
    programs: [exec, env, command, timeout, time, nice, nohup, sudo, busybox, tini, dumb-init, entrypoint,
      entrypoint.sh, docker-entrypoint.sh, uid_entrypoint.sh]
  - programs: [nc, ncat, netcat, telnet]
    flags: [-w, -i, -p, -q, -s, --wait]
    commands: [{unless: [-l], connects: ["{1}"]}]
  - programs: [curl]
    images: [curl]
    flags: [-o, -w, -H, -X, -d, -u, -m, -A, -F, -T, --output, --write-out, --header, --request, --data, --data-raw,
      --data-binary, --user, --max-time, --connect-timeout, --retry, --retry-delay, --retry-max-time, --cacert, --url]
    commands: [{connects: ["{@}", "{--url}"]}]
  - programs: [wget]
    flags: [-O, -o, -T, -t, -U, -P, --header, --timeout, --tries, --post-data]
    commands: [{connects: ["{@}"]}]
  - programs: [nslookup, dig, host, ping]
    flags: [-c, -W, -w, -t]
    commands: [{resolves: ["{1}"]}]
  - programs: [getent]
    commands: [{words: [hosts|ahosts|ahostsv4], resolves: ["{1}"]}]
  - programs: [pg_isready, psql]
    flags: [-h, -p, -U, -d, -t, -c, -f, --host, --port, --username, --dbname]
    commands: [{connects: ["{-h|--host|$PGHOST}", "{-d|--dbname|1:address}"]}]
  - programs: [mysql, mysqladmin, mariadb, mariadb-admin, redis-cli, valkey-cli, mongo, mongosh, clickhouse-client]
    flags: [-h, -P, -u, -e, -a, --host, --port, --user, --eval]
    commands: [{connects: ["{-h|--host|$MYSQL_HOST}", "{-u|1:address}"]}]
  - programs: [kafka-topics, kafka-topics.sh, kafka-broker-api-versions, kafka-broker-api-versions.sh]
    flags: [--bootstrap-server]
    commands: [{connects: ["{--bootstrap-server}"]}]
  - programs: [grpc_health_probe, grpc-health-probe]
    flags: [-addr]
    commands: [{connects: ["{-addr|--addr}"]}]
  - programs: [wait-for-it, wait-for-it.sh, wait-for, wait-for.sh, wait-for-port]
    flags: [-h, -p, -t, --host, --port, --timeout]
    commands: [{insists: true, connects: ["{-h|--host|1}"]}]
  - programs: [dockerize]
    images: [dockerize]
    flags: [-wait, -timeout, -template]
    commands: [{insists: true, connects: ["{-wait}"]}]
  - programs: [wait4x]
    images: [wait4x]
    flags: [-t, -i, --timeout, --interval]
    commands: [{insists: true, connects: ["{2}"]}]
  - programs: [kubernetes-entrypoint]
    images: [kubernetes-entrypoint]
    commands:
      - insists: true
        needs:
          - {group: batch, kind: Job, name: "{$DEPENDENCY_JOBS[]:after-colon}", namespace: "{$DEPENDENCY_JOBS[]:before-colon}", state: ready}
          - {kind: Service, name: "{$DEPENDENCY_SERVICE[]:after-colon}", namespace: "{$DEPENDENCY_SERVICE[]:before-colon}", state: serving}
          - {group: apps, kind: DaemonSet, name: "{$DEPENDENCY_DAEMONSET[]:after-colon}",
            namespace: "{$DEPENDENCY_DAEMONSET[]:before-colon}", state: ready}
  - images: [docker-compose-wait]
    commands: [{insists: true, connects: ["{$WAIT_HOSTS[]}"]}]
  - programs: [etcdctl]
    flags: [--endpoints]
    commands: [{connects: ["{--endpoints|$ETCDCTL_ENDPOINTS}"]}]
  - programs: [cqlsh]
    flags: [-u, -p, -e, -f, -k]
    commands: [{connects: ["{1|$CQLSH_HOST}"]}]
  - programs: [mc]
    commands: [{words: [alias, set], connects: ["{2}"]}]
