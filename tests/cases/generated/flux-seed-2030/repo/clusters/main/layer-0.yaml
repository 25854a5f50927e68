apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: layer-0
  namespace: flux-system
spec:
  interval: 10m
  retryInterval: 30s
  path: ./layer-0
  prune: true
  sourceRef:
    kind: GitRepository
    name: flux-system
