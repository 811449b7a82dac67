apiVersion: v1
kind: Service
metadata:
  name: triton
spec:
  # A client spreads its calls over the addresses that this name has.
  clusterIP: None
  selector: {app: triton}
  ports: [{name: grpc, port: 8001}, {name: metrics, port: 8002}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: triton
spec:
  selector:
    matchLabels: {app: triton}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {app: triton}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8002"}
    spec:
      terminationGracePeriodSeconds: 90
      containers:
        - name: triton
          image: mavex-triton:0.1.0
          ports: [{name: grpc, containerPort: 8001}, {name: metrics, containerPort: 8002}]
          envFrom: [{configMapRef: {name: mavex}}, {secretRef: {name: mavex}}]
          env: [{name: MLFLOW_TRACKING_PASSWORD, value: ""}] # a server never asks the registry
          # The port opens once the models have come from the store, and have answered a real question.
          startupProbe:
            httpGet: {path: /ready, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 6
            failureThreshold: 240
          readinessProbe:
            httpGet: {path: /ready, port: metrics}
            timeoutSeconds: 6
          livenessProbe:
            httpGet: {path: /ready, port: metrics}
            timeoutSeconds: 6
            failureThreshold: 9 # longer than it takes to restart its own processes
          lifecycle:
            # Time for callers to learn that it is going, and for its queue to empty.
            preStop:
              exec: {command: [sleep, "60"]}
          resources:
            requests: {cpu: "2", memory: 6Gi, ephemeral-storage: 20Gi}
            # For two releases that share no model, during a switch.
            limits: {memory: 12Gi}
          volumeMounts:
            - {name: scratch, mountPath: /scratch}
            - {name: shm, mountPath: /dev/shm}
            - {name: tls, mountPath: /tls, readOnly: true}
      volumes:
        - {name: scratch, emptyDir: {}}
        # Requests reach the Python backend through shared memory, of which a container gets 64 MB.
        - {name: shm, emptyDir: {medium: Memory, sizeLimit: 1Gi}}
        - {name: tls, secret: {secretName: mavex-tls, defaultMode: 0440}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: triton
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: triton}
  minReplicas: 2
  maxReplicas: 8
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 70}
  behavior:
    # Loading a release is a minute of full load, and no reason to grow.
    scaleUp: {stabilizationWindowSeconds: 120}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: triton
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: triton}
