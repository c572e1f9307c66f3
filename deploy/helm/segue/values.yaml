# These defaults make a trial. values-production.yaml shows what to change for real use.

# Build it from deploy/Containerfile, and push it where your nodes can pull it.
image:
  repository: segue
  # The chart's appVersion if empty.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# Prefix of short links.
baseUrl: http://127.0.0.1:8080/
# CIDRs of the ingress controller or load balancer, whose X-Forwarded-For counts.
trustedProxies: []
logFormat: json
# How long a pod serves on after SIGTERM, while its endpoint is withdrawn.
drainSeconds: 10
# "[::]" in an IPv6 cluster.
listenHost: 0.0.0.0

# No value holds a secret. Each `secret` names a Secret in the release's namespace.
# Without one, these two are drawn at the first install, and kept.
adminKey: {secret: "", key: admin-key}
idgenToken: {secret: "", key: idgen-token}

mysql:
  # Holds mysql-url. Needs trial.enabled=false.
  secret: ""
  # Each program can have an account of its own.
  keys: {migrate: mysql-url, idgen: mysql-url, writer: mysql-url, redirect: mysql-url}
  # For ?tls=verify with a private authority.
  ca: {secret: "", key: ca.crt}
  # One MariaDB pod, with no replica and no backup.
  trial:
    enabled: true
    image: mariadb:10.11
    storage: 8Gi
    storageClass: ""
    resources:
      requests: {cpu: 100m, memory: 512Mi}
      limits: {memory: 1Gi}

redis:
  # Holds redis-url. Needs trial.enabled=false.
  secret: ""
  key: redis-url
  # For rediss:// with a private authority.
  ca: {secret: "", key: ca.crt}
  trial:
    enabled: true
    image: redis:7.2
    maxMemory: 128mb
    resources:
      requests: {cpu: 50m, memory: 64Mi}
      limits: {memory: 256Mi}

# For every pod but the trial stores'. On OpenShift, set runAsUser and runAsGroup to null.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile: {type: RuntimeDefault}
# Each service's pods spread over these node labels, where they can.
spreadOver: [kubernetes.io/hostname, topology.kubernetes.io/zone]

# The three services also take these, in Kubernetes' own forms: env, volumes, volumeMounts,
# podAnnotations, podLabels, nodeSelector, tolerations, affinity and priorityClassName.
redirect:
  replicas: 2
  # Flags without their dashes. Give a secret one, such as counter-urls, through `env`.
  settings:
    # Without a CPU limit, the default would be a thread for each of the node's CPUs.
    threads: 2
  resources:
    requests: {cpu: 250m, memory: 256Mi}
    limits: {memory: 512Mi}
  service: {type: ClusterIP, annotations: {}}
  disruptionBudget: {enabled: true, maxUnavailable: 1}
  autoscaling: {enabled: false, minReplicas: 2, maxReplicas: 10, cpuPercent: 70}

writer:
  replicas: 2
  settings: {}
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 1Gi}
  service: {type: ClusterIP, annotations: {}}
  disruptionBudget: {enabled: true, maxUnavailable: 1}
  autoscaling: {enabled: false, minReplicas: 2, maxReplicas: 6, cpuPercent: 70}

idgen:
  replicas: 2
  settings: {}
  resources:
    requests: {cpu: 20m, memory: 32Mi}
    limits: {memory: 256Mi}
  service: {type: ClusterIP, annotations: {}}
  disruptionBudget: {enabled: true, maxUnavailable: 1}
  autoscaling: {enabled: false, minReplicas: 2, maxReplicas: 3, cpuPercent: 70}

# Takes the same extras as a service.
migrate:
  # How long each try waits for MySQL.
  wait: 5m
  resources:
    requests: {cpu: 20m, memory: 32Mi}
    limits: {memory: 128Mi}

ingress:
  # For the host and path of baseUrl.
  redirect:
    enabled: false
    className: ""
    tlsSecret: ""
    annotations:
      # A Location can be 8,192 bytes, and a forwarded query longer still.
      nginx.ingress.kubernetes.io/proxy-buffer-size: 64k
      nginx.ingress.kubernetes.io/proxy-busy-buffers-size: 64k
  # The JSON API and the console.
  writer:
    enabled: false
    host: ""
    className: ""
    tlsSecret: ""
    annotations:
      nginx.ingress.kubernetes.io/proxy-body-size: 16m

# Anyone may reach redirect. Only writers reach idgen, and only Segue the trial stores.
networkPolicy:
  enabled: true
  # Who may call the writer, as NetworkPolicy peers. The default is this namespace.
  writerFrom:
    - podSelector: {}
  # Who may read /metrics.
  metricsFrom:
    - namespaceSelector: {}
  # Egress rules for your MySQL and Redis. With any, Segue reaches only those, DNS and itself.
  egress: []

# For the Prometheus Operator.
monitoring:
  serviceMonitor: {enabled: false, interval: 30s}
  # Makes a PrometheusRule: --set-file monitoring.rules=deploy/monitoring/alerts.yml
  rules: ""
  # Those by which your Prometheus selects both.
  labels: {}
