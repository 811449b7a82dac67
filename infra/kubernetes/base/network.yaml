# Each service takes only the callers that it needs.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: triton
spec:
  podSelector:
    matchLabels: {app: triton}
  ingress:
    - ports: [{port: 8001}]
      from:
        - namespaceSelector:
            matchLabels: {mavex/callers: "true"}
    - ports: [{port: 8002}]
      from:
        - namespaceSelector:
            matchLabels: {mavex/monitoring: "true"}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: mlflow
spec:
  podSelector:
    matchLabels: {app: mlflow}
  ingress:
    - ports: [{port: 5000}]
      from:
        - podSelector:
            matchExpressions: [{key: app, operator: In, values: [reconciler]}]
        - podSelector:
            matchLabels: {mavex/role: task}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: s3
spec:
  podSelector:
    matchLabels: {app: s3}
  ingress:
    - ports: [{port: 8333}]
      from:
        - podSelector:
            matchExpressions: [{key: app, operator: In, values: [triton, mlflow, reconciler]}]
        - podSelector:
            matchLabels: {mavex/role: task}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: redis
spec:
  podSelector:
    matchLabels: {app: redis}
  ingress:
    - ports: [{port: 6379}]
      from:
        - podSelector:
            matchExpressions: [{key: app, operator: In, values: [triton, reconciler]}]
        - podSelector:
            matchLabels: {mavex/role: task}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: postgres
spec:
  podSelector:
    matchLabels: {app: postgres}
  ingress:
    - ports: [{port: 5432}]
      from:
        - podSelector:
            matchExpressions: [{key: app, operator: In, values: [mlflow]}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: reconciler
spec:
  podSelector:
    matchLabels: {app: reconciler}
  policyTypes: [Ingress]
