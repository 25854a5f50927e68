apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: layer-2
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-wave: '1'
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform/fleet.git
    targetRevision: main
    path: layer-2
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  syncPolicy:
    automated:
      prune: true
    retry:
      limit: -1
    syncOptions:
      - CreateNamespace=true
