resources:
  - web.yaml
  - rights.yaml
