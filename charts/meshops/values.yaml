image:
  # Build the Dockerfile, push the image to your registry, and name it here.
  repository: meshops
  # The default is the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  # Names of Secrets.
  pullSecrets: []

# One leads, and the rest stand by.
replicas: 2
leaseDuration: 15s
interval: 30s
logLevel: info
# Where people reach the status page. Alerts and notifications then link to it.
pageUrl: ""

source:
  # kubernetes (the resources in the release's namespace), git or configMap.
  type: kubernetes
  # The name of a ConfigMap with a key for each manifest file.
  configMap: ""
  git:
    url: ""
    ref: ""
    path: ""
    username: ""
    # A Secret with the key `token`.
    tokenSecret: ""
    # A Secret with the keys `identity` and `known_hosts`.
    sshSecret: ""
    # A Secret with the key `allowed_signers`. Only commits signed by those SSH keys are accepted.
    signersSecret: ""

# The hub, for a Project that declares no Mesh.
url: ""
# Serves only the Meshes with these labels, such as region=eu.
meshSelector: ""
# As --var.
vars: {}

# The chart makes no Secret. These name ones that exist.
secrets:
  # Each key of these Secrets can be used in a manifest as { secret: KEY }, by the controller and by the workers.
  existing: []
  # A Secret with the key `age.key`, for { age: ... } values.
  ageKeySecret: ""
  # A Secret with the key `url`, where changes of state are posted.
  notifySecret: ""
  # A Secret with the key `token`. It turns on the status page, with that password.
  pageTokenSecret: ""

webhook:
  # A Secret with the key `secret`. It turns on POST /webhook.
  secret: ""
  ingress:
    enabled: false
    className: ""
    host: ""
    tlsSecret: ""
    annotations: {}

# For the controller. Workers also get those that say how the source is read, such as --var and --gpg-keys.
extraArgs: []
resources:
  requests: { cpu: 50m, memory: 256Mi }
  limits: { memory: 1Gi }

# Each item is a Deployment of one beacon that runs Mappings. It has the controller's source and variables.
#   - name: meshops-worker   # as in the spec.workers of a Connection or a Mesh
#     secrets: []            # as secrets.existing, for this worker alone: the passwords of its databases
#     mesh: ""               # serves only this Mesh. Without it, every Mesh that names the worker
#     url: ""                # joins this hub with no source, and so can open no database itself
#     username: ""           # with either url: signs in with the key `password` of passwordSecret
#     passwordSecret: ""
#     joinSecret: ""         # a Secret with the key `secret`, for a hub that admits beacons by one
#     filesClaim: ""         # a PersistentVolumeClaim at /files, for Mappings' files and SQLite databases
#     modules: {}            # a volume with its modules, such as { configMap: { name: meshops-modules } }
#     extraArgs: []
#     resources: {}
workers: []

# For every pod.
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  fsGroup: 1000
  seccompProfile: { type: RuntimeDefault }

serviceAccount:
  annotations: {}

monitoring:
  # These two need the Prometheus Operator's CRDs. The labels are those that your Prometheus selects by.
  # With workers, serviceMonitor also makes a PodMonitor for them.
  serviceMonitor: { enabled: false, interval: 30s, labels: {} }
  alerts: { enabled: false, labels: {} }
  # A ConfigMap for Grafana's dashboard sidecar.
  dashboard: { enabled: false, labels: { grafana_dashboard: "1" } }

networkPolicy:
  enabled: false
  # The peers that may reach metrics and the webhook, such as Prometheus and the ingress controller.
  from: []
  # Egress rules. With none, egress is not limited. They must allow DNS, the API server, the hubs, git,
  # and the workers' databases.
  egress: []
