apiVersion: example.com/v1
kind: Widget
metadata:
  name: main
  namespace: default
spec: {size: 1}
