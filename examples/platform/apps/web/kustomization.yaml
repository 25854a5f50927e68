resources:
  - ../base
  - secrets.yaml
  - tenant.yaml
patches:
  - path: production.yaml
images:
  - {name: example.com/web, newTag: 1.4.2}
labels:
  - pairs: {team: shop}
configMapGenerator:
  - name: web
    literals: [GREETING=hello]
