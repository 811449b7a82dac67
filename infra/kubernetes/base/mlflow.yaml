apiVersion: v1
kind: Service
metadata:
  name: mlflow
spec:
  selector: {app: mlflow}
  ports: [{name: http, port: 5000}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: mlflow
spec:
  selector:
    matchLabels: {app: mlflow}
  template:
    metadata:
      labels: {app: mlflow}
    spec:
      containers:
        - name: mlflow
          image: mavex-python:0.1.0
          command:
            - mlflow
            - server
            - --app-name=basic-auth
            - --host=0.0.0.0
            - --workers=2
            - --backend-store-uri=postgresql+psycopg2://mlflow@postgres/mlflow
            - --artifacts-destination=s3://mavex/mlflow
            # MLflow answers 403 to any other host name. The last two are for `kubectl port-forward`.
            - --allowed-hosts=mlflow.mavex:5000,localhost:*,127.0.0.1:*
          envFrom: [{configMapRef: {name: mavex}}, {secretRef: {name: mavex}}]
          env:
            - {name: MLFLOW_SERVER_ENABLE_JOB_EXECUTION, value: "false"}
            - name: MLFLOW_AUTH_ADMIN_PASSWORD
              valueFrom: {secretKeyRef: {name: mavex, key: MLFLOW_TRACKING_PASSWORD}}
            - name: MLFLOW_FLASK_SERVER_SECRET_KEY
              valueFrom: {secretKeyRef: {name: mavex-postgres, key: mlflow-session-key}}
            - name: PGPASSWORD
              valueFrom: {secretKeyRef: {name: mavex-postgres, key: password}}
          readinessProbe:
            httpGet: {path: /health, port: 5000}
          resources:
            requests: {cpu: 500m, memory: 1Gi}
