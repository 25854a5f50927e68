apiVersion: widgets.example.com/v1
kind: Widget
metadata:
  name: main
  namespace: shop
  annotations:
    argocd.argoproj.io/sync-options: SkipDryRunOnMissingResource=true
spec:
  size: 1
