version: 0.30.0
cluster:
  name: production
instance:
  distribution:
    version: 2.7.x
  sync:
    kind: GitRepository
    url: https://git.example.com/platform
    ref: refs/heads/main
    path: clusters/production
  kustomize:
    patches:
      - target:
          kind: Deployment
          name: (kustomize-controller|helm-controller)
        patch: |
          - op: add
            path: /spec/template/spec/containers/0/args/-
            value: --concurrent=10
