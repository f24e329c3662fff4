---
apiVersion: jaegertracing.io/v1
kind: Jaeger
metadata: {name: listeners}
spec:
  agent: {strategy: DaemonSet}
  allInOne:
    metricsStorage: {type: prometheus}
    options:
      log-level: debug
      log-encoding: console
      admin.http.host-port: ":15000"
      collector:
        grpc-server: &grpc {host-port: ":15001", max-message-size: 8000000, max-connection-age: 1m, max-connection-age-grace: 5s}
        grpc.tls: &server
          cert: /tls/cert
          key: /tls/key
          client-ca: /tls/ca
          cipher-suites: [TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256, TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384]
          min-version: 1.2
          max-version: 1.3
          reload-interval: 1h
        http-server: {host-port: ":15002", idle-timeout: 1m, read-timeout: 5s, read-header-timeout: 2s}
        http.tls: *server
        otlp.enabled: true
        otlp.grpc: {<<: *grpc, host-port: ":15003", tls: *server}
        otlp.http: {host-port: ":15004", tls: *server, cors: &cors {allowed-origins: "*", allowed-headers: "a,b"}}
        zipkin: {host-port: ":15005", tls: *server, cors: *cors}
      query:
        http-server.host-port: ":15006"
        grpc-server.host-port: ":15007"
        http.tls: *server
        grpc.tls: *server
        base-path: /a$b
        bearer-token-propagation: true
        enable-tracing: true
        static-files: /ui
        log-static-assets-access: true
        max-clock-skew-adjustment: 1s
        additional-headers: ["A: 1", "A: 2"]
      prometheus:
        server-url: http://prometheus:9090
        token-file: /token
        connect-timeout: 5s
        token-override-from-context: false
        query: {namespace: spans, duration-unit: s, normalize-calls: true, normalize-duration: true, extra-query-params: a=b}
        tls: {ca: /tls/ca, cert: /tls/cert, key: /tls/key, server-name: prometheus, skip-host-verify: true}
      sampling: {strategies-reload-interval: 1m, default-sampling-probability: 0.000001}
  volumes: [{name: badger, emptyDir: {}}]
  volumeMounts: [{name: badger, mountPath: /badger}]
  storage:
    type: badger
    options:
      badger:
        ephemeral: false
        directory-key: /badger/k
        directory-value: /badger/v
        span-store-ttl: 1h
        consistency: true
        read-only: false
        maintenance-interval: 1m
        metrics-update-interval: 1m
