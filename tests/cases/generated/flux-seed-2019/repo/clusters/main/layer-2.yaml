apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: layer-2
  namespace: flux-system
spec:
  interval: 10m
  retryInterval: 30s
  path: ./layer-2
  prune: true
  sourceRef:
    kind: GitRepository
    name: flux-system
  wait: true
  dependsOn:
    - name: layer-1
