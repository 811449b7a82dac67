# Its rows are a cache of the knowledge index: the oldest may go, and a restart loses nothing but speed.
apiVersion: v1
kind: Service
metadata:
  name: redis
spec:
  selector: {app: redis}
  ports: [{name: redis, port: 6379}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: redis
spec:
  selector:
    matchLabels: {app: redis}
  template:
    metadata:
      labels: {app: redis}
    spec:
      containers:
        - name: redis
          image: redis:7.4.2-bookworm
          command: [sh, -c, 'printf "requirepass %s\n" "$PASSWORD" | exec redis-server --save "" --maxmemory 3gb --maxmemory-policy allkeys-lru -']
          env:
            - name: PASSWORD
              valueFrom: {secretKeyRef: {name: mavex, key: MAVEX_REDIS_PASSWORD}}
          readinessProbe:
            tcpSocket: {port: 6379}
          resources:
            requests: {cpu: 250m, memory: 4Gi}
            limits: {memory: 4Gi}
