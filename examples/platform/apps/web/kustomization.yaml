resources:
  - web.yaml
images:
  - {name: example.com/web, newTag: 1.4.2}
labels:
  - pairs: {team: shop}
configMapGenerator:
  - name: web
    literals: [GREETING=hello]
