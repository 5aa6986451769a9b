# One Redis on a volume. To use your own, leave this out and change BRAINYARD_STATE.
apiVersion: v1
kind: Service
metadata:
  name: brainyard-redis
spec:
  selector: {app: brainyard-redis}
  ports:
    - {name: redis, port: 6379}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: brainyard-redis
spec:
  serviceName: brainyard-redis
  replicas: 1
  selector:
    matchLabels: {app: brainyard-redis}
  template:
    metadata:
      labels: {app: brainyard-redis}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        fsGroup: 999
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: redis
          image: redis:7.2
          command: [bash, -c, 'exec redis-server /etc/redis/redis.conf - <<<"requirepass $REDISCLI_AUTH"']
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: {name: brainyard, key: redis.password}
          ports:
            - {name: redis, containerPort: 6379}
          resources:
            requests: {cpu: "1", memory: 2Gi}
            # Twice the maxmemory of redis.conf.
            limits: {memory: 2Gi}
          readinessProbe:
            exec:
              command: [sh, -c, redis-cli ping | grep -q PONG]
            periodSeconds: 2
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: settings, mountPath: /etc/redis}
      volumes:
        - name: settings
          configMap: {name: brainyard-redis}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
