apiVersion: v1
kind: ConfigMap
metadata:
  name: reports
  namespace: shop
