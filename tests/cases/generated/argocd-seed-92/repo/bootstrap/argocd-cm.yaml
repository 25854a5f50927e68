apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
  namespace: argocd
  labels:
    app.kubernetes.io/part-of: argocd
data:
  resource.customizations.health.argoproj.io_Application: |
    local health = { status = "Progressing" }
    if obj.status ~= nil and obj.status.health ~= nil then
      health.status = obj.status.health.status
    end
    return health
