apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: sales
spec:
  instances: 1
  storage:
    size: 1Gi
