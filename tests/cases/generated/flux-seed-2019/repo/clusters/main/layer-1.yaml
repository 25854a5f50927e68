apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: layer-1
  namespace: flux-system
spec:
  interval: 10m
  retryInterval: 30s
  path: ./layer-1
  prune: true
  sourceRef:
    kind: GitRepository
    name: flux-system
