# With S3 storage of your own, leave this file out and change AWS_ENDPOINT_URL.
apiVersion: v1
kind: Service
metadata:
  name: s3
spec:
  selector: {app: s3}
  ports: [{name: s3, port: 8333}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: s3
spec:
  serviceName: s3
  selector:
    matchLabels: {app: s3}
  template:
    metadata:
      labels: {app: s3}
    spec:
      containers:
        - name: s3
          image: chrislusf/seaweedfs:4.18
          # Only the S3 port checks keys, so the others stay on loopback.
          args: [server, -s3, -dir=/data, -ip=127.0.0.1, -ip.bind=127.0.0.1, -s3.ip.bind=0.0.0.0, -s3.port.iceberg=0, -volume.max=0, -master.volumeSizeLimitMB=1024]
          env:
            - name: AWS_ACCESS_KEY_ID
              valueFrom: {secretKeyRef: {name: mavex, key: AWS_ACCESS_KEY_ID}}
            - name: AWS_SECRET_ACCESS_KEY
              valueFrom: {secretKeyRef: {name: mavex, key: AWS_SECRET_ACCESS_KEY}}
          readinessProbe:
            tcpSocket: {port: 8333}
          resources:
            requests: {cpu: 500m, memory: 1Gi}
          volumeMounts: [{name: data, mountPath: /data}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 100Gi}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: bucket
spec:
  backoffLimit: 10
  ttlSecondsAfterFinished: 600
  template:
    metadata:
      labels: {mavex/role: task}
    spec:
      restartPolicy: OnFailure
      containers:
        - name: bucket
          image: mavex-python:0.1.0
          command: [python, -c, "from mavex.storage.s3 import connect; s3 = connect(); s3.bucket_exists('mavex') or s3.make_bucket('mavex')"]
          envFrom: [{configMapRef: {name: mavex}}, {secretRef: {name: mavex}}]
