# The timer that Spin lacks. A CronJob runs at most once a minute, which is too seldom for a cut-off turn.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: recado-tick
spec:
  replicas: 1
  selector:
    matchLabels: { app: recado-tick }
  template:
    metadata:
      labels: { app: recado-tick }
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 2
      containers:
        - name: tick
          image: curlimages/curl:8.11.1
          command:
            - sh
            - -c
            - |
              while sleep 1; do
                echo "X-Admin-Key: $ADMIN_KEY" | curl --silent --show-error --fail --max-time 30 \
                  --output /dev/null --header @- --request POST "$RECADO_URL/v1/admin/tick"
              done
          env:
            - name: RECADO_URL
              value: http://recado
            - name: ADMIN_KEY
              valueFrom:
                secretKeyRef: { name: recado, key: admin_key }
          resources:
            requests: { cpu: 10m, memory: 16Mi }
          securityContext:
            runAsNonRoot: true
            runAsUser: 65534
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
