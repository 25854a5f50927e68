apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata:
  name: bjw-s
spec:
  url: https://bjw-s-labs.github.io/helm-charts
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: status-values
data:
  values.yaml: |
    service:
      status:
        controller: status
        ports:
          http: {port: 8080}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: status
spec:
  interval: 1h
  chart:
    spec:
      chart: app-template
      version: 4.1.1
      sourceRef: {kind: HelmRepository, name: bjw-s}
  valuesFrom:
    - {kind: ConfigMap, name: status-values}
  values:
    controllers:
      status:
        containers:
          page:
            image: {repository: example.com/status, tag: 2.0.1}
            envFrom:
              - secretRef: {name: database}
