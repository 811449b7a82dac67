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
                image: mavex-triton:0.1.0-gpu
                env: [{name: MAVEX_NEEDS_GPU, value: "1"}]
                resources:
                  limits: {nvidia.com/gpu: 1}
