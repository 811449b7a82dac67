# Needs the secrets `mavex`, `mavex-postgres` and `mavex-tls`; docs/cluster.md makes them.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: mavex
resources:
  - namespace.yaml
  - s3.yaml
  - postgres.yaml
  - redis.yaml
  - mlflow.yaml
  - reconciler.yaml
  - triton.yaml
  - network.yaml
configMapGenerator:
  - name: mavex
    options:
      disableNameSuffixHash: true # the compiled pipeline reads it by name
    literals:
      - MAVEX_STORE=s3://mavex/store
      - MAVEX_MLFLOW=http://mlflow.mavex:5000
      - MAVEX_REDIS=redis://redis.mavex:6379/0
      - AWS_ENDPOINT_URL=http://s3.mavex:8333
      - AWS_REGION=us-east-1
      - MLFLOW_TRACKING_USERNAME=admin
patches:
  - path: restricted.yaml
    target:
      kind: Deployment|StatefulSet|Job
