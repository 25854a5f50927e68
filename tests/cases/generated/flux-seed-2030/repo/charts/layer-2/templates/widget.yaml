apiVersion: widgets.example.com/v1
kind: Widget
metadata:
  name: main
  namespace: shop
spec:
  size: 1
