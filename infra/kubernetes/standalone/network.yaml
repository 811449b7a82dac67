apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tasks-in-kubeflow
  namespace: mavex
spec:
  podSelector:
    matchExpressions: [{key: app, operator: In, values: [mlflow, s3, redis]}]
  ingress:
    - ports: [{port: 5000}, {port: 8333}, {port: 6379}]
      from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: kubeflow}
          podSelector:
            matchLabels: {mavex/role: task}
