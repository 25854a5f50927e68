apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: layer-1
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-wave: '1'
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform/fleet.git
    targetRevision: main
    path: layer-1
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  syncPolicy:
    automated:
      prune: true
    retry:
      limit: 2
    syncOptions:
      - CreateNamespace=true
