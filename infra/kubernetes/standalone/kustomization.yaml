# For a standalone Kubeflow Pipelines, which runs every task in its own namespace. Apply it beside `base` or `gpu`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [network.yaml]
configMapGenerator:
  - name: mavex
    namespace: kubeflow
    options:
      disableNameSuffixHash: true
    literals: # as in `base`
      - MAVEX_STORE=s3://mavex/store
      - MAVEX_MLFLOW=http://mlflow.mavex:5000
      - MAVEX_REDIS=redis://redis.mavex:6379/0
      - AWS_ENDPOINT_URL=http://s3.mavex:8333
      - AWS_REGION=us-east-1
      - MLFLOW_TRACKING_USERNAME=admin
