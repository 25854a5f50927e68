apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: layer-2
  namespace: flux-system
spec:
  interval: 10m
  chart:
    spec:
      chart: ./charts/layer-2
      sourceRef:
        kind: GitRepository
        name: flux-system
