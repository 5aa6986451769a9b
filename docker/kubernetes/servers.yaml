apiVersion: v1
kind: Service
metadata:
  name: brainyard
spec:
  selector: {app: brainyard}
  ports:
    - {name: game, port: 7400, targetPort: game}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: brainyard
spec:
  # The autoscaler sets the number of replicas.
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app: brainyard}
  template:
    metadata:
      labels: {app: brainyard}
    spec:
      # The Service's variables would start with BRAINYARD_, like settings.
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 90
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: brainyard}
      containers:
        - name: brainyard
          image: brainyard
          ports:
            - {name: game, containerPort: 7400}
            - {name: admin, containerPort: 7401}
          env:
            - name: POD_IP
              valueFrom:
                fieldRef: {fieldPath: status.podIP}
            # The brackets suit an IPv4 address too.
            - {name: BRAINYARD_ADVERTISE, value: "[$(POD_IP)]:7400"}
            - {name: BRAINYARD_STATE, value: "redis://brainyard-redis"}
            - {name: BRAINYARD_REDIS_PASSWORD_FILE, value: /run/brainyard/redis.password}
            - {name: BRAINYARD_TOKEN_FILE, value: /run/brainyard/game.token}
            - {name: BRAINYARD_ADMIN_TOKEN_FILE, value: /run/brainyard/admin.token}
            - {name: BRAINYARD_ADMIN_READ_TOKEN_FILE, value: /run/brainyard/metrics.token}
            - {name: BRAINYARD_LINGER, value: "0"}
            - {name: BRAINYARD_THREADS, value: "2"}
          resources:
            requests: {cpu: "2", memory: 2Gi}
            limits: {memory: 2Gi}
          startupProbe:
            httpGet: {path: /readyz, port: admin}
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /readyz, port: admin}
            periodSeconds: 2
            failureThreshold: 2
          # Not /healthz, which fails during a drain.
          livenessProbe:
            tcpSocket: {port: admin}
            periodSeconds: 10
          lifecycle:
            preStop:
              exec:
                command: [brainyard, ctl, drain]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: secrets, mountPath: /run/brainyard, readOnly: true}
      volumes:
        - name: secrets
          secret: {secretName: brainyard}
