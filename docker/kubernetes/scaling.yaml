apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: brainyard
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: brainyard}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: brainyard
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: brainyard}
  minReplicas: 3
  maxReplicas: 30
  metrics:
    # The share of the workers' time that goes to ticks. adapter-values.yaml defines it.
    - type: Pods
      pods:
        metric: {name: brainyard_tick_load}
        target: {type: AverageValue, averageValue: 400m}
    # A tick that several workers share counts only once there, and reading requests not at all.
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 50}
  behavior:
    # Each pod that goes makes its games reconnect.
    scaleDown:
      stabilizationWindowSeconds: 900
      policies:
        - {type: Pods, value: 1, periodSeconds: 120}
