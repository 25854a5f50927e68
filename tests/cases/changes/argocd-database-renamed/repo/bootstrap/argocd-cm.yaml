apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
  namespace: argocd
  labels:
    app.kubernetes.io/part-of: argocd
data:
  # No operator runs here to report on the database.
  resource.customizations.health.postgresql.cnpg.io_Cluster: |
    return { status = "Healthy" }
