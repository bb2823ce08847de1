version: 1
name: sidecars
stop-words: [quitquitquit, QUITQUITQUIT, /shutdown, graceful_shutdown, agent/v1/quit, pkill, killall, "kill ", linkerd-await,
  scuttle, envoy-preflight, ENVOY_ADMIN_API, KUBEXIT_, KRUISE_TERMINATE_SIDECAR]
tools:
  - never-exits: true
    programs: [cloud-sql-proxy, cloud_sql_proxy, alloydb-auth-proxy, pgbouncer, proxysql, oauth2-proxy, daprd, otelcol,
      otelcol-contrib, redis-server]
    images: [cloud-sql-proxy, gce-proxy, alloydb-auth-proxy, pgbouncer, proxysql, oauth2-proxy, istio/proxyv2,
      opentelemetry-collector, opentelemetry-collector-contrib]
