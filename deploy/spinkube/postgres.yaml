# One Postgres, with no standby and no backups. To use a managed one, leave this file out.
apiVersion: v1
kind: Service
metadata:
  name: recado-postgres
spec:
  selector: { app: recado-postgres }
  ports:
    - port: 5432
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: recado-postgres
spec:
  serviceName: recado-postgres
  replicas: 1
  selector:
    matchLabels: { app: recado-postgres }
  template:
    metadata:
      labels: { app: recado-postgres }
    spec:
      automountServiceAccountToken: false
      containers:
        - name: postgres
          image: postgres:15
          args: [-c, max_connections=200, -c, idle_session_timeout=1min]
          env:
            - name: POSTGRES_USER
              value: recado
            - name: POSTGRES_PASSWORD
              valueFrom:
                secretKeyRef: { name: recado, key: postgres_password }
            - name: PGDATA
              value: /var/lib/postgresql/data/cluster
          readinessProbe:
            exec:
              command: [pg_isready, --host, 127.0.0.1, --username, recado]
          volumeMounts:
            - name: data
              mountPath: /var/lib/postgresql/data
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 20Gi }
