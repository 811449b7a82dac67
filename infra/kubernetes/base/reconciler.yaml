# Grants or refuses a `champion` alias that was moved in MLflow. It is also the place to run `mavex models`.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: reconciler
spec:
  selector:
    matchLabels: {app: reconciler}
  template:
    metadata:
      labels: {app: reconciler}
    spec:
      containers:
        - name: reconciler
          image: mavex-python:0.1.0
          command: [mavex, models, reconcile, --every=10]
          envFrom: [{configMapRef: {name: mavex}}, {secretRef: {name: mavex}}]
          resources:
            requests: {cpu: 100m, memory: 512Mi}
