# Serves on one GPU for each replica.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../base]
patches:
  - patch: |-
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: triton
      spec:
        template:
          spec:
            tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
            containers:
              - name: triton
                env: [{name: NVIDIA_DRIVER_CAPABILITIES, value: "compute,utility"}]
                resources:
                  limits: {nvidia.com/gpu: 1}
