namespace: flux-system
resources:
  - sync.yaml
configMapGenerator:
  - name: settings
    literals: [DOMAIN=example.com]
    options: {disableNameSuffixHash: true}
patches:
  - target: {kind: Kustomization}
    patch: |
      apiVersion: kustomize.toolkit.fluxcd.io/v1
      kind: Kustomization
      metadata:
        name: any
      spec:
        retryInterval: 1m
