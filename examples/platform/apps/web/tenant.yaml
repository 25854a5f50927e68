apiVersion: platform.example.com/v1
kind: Tenant
metadata:
  name: shop
spec:
  contact: shop@example.com
  budget: 200
