helmDefaults:
  wait: true
environments:
  default: {}
templates:
  flux:
    namespace: flux-system
    chart: oci://ghcr.io/controlplaneio-fluxcd/charts/{{ .Release.Name }}
    needs: [kube-system/cilium]
