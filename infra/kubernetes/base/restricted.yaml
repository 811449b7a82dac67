# What the restricted Pod Security level asks of every pod. Each has one container.
- op: add
  path: /spec/template/spec/securityContext
  value:
    runAsNonRoot: true
    runAsUser: 10001
    runAsGroup: 10001
    fsGroup: 10001
    fsGroupChangePolicy: OnRootMismatch
    seccompProfile: {type: RuntimeDefault}
- op: add
  path: /spec/template/spec/containers/0/securityContext
  value:
    allowPrivilegeEscalation: false
    capabilities: {drop: [ALL]}
- op: add
  path: /spec/template/spec/automountServiceAccountToken
  value: false
# Otherwise a service named mlflow sets MLFLOW_PORT to a URL, which MLflow reads as its port.
- op: add
  path: /spec/template/spec/enableServiceLinks
  value: false
# A Kubeflow Profile turns Istio's sidecars on. They would break the restricted level, and refuse our own callers.
- op: add
  path: /spec/template/metadata/labels/sidecar.istio.io~1inject
  value: "false"
