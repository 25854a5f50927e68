apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata:
  name: backups
  namespace: kube-system
spec:
  interval: 1h
  url: oci://registry.example.com/charts/backups
  ref: {tag: 2.0.0}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: backups
  namespace: kube-system
spec:
  interval: 1h
  chartRef: {kind: OCIRepository, name: backups}
