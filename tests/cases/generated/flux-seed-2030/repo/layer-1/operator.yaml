apiVersion: apps/v1
kind: Deployment
metadata:
  name: operator
  namespace: default
spec:
  selector:
    matchLabels:
      app: operator
  template:
    metadata:
      labels:
        app: operator
    spec:
      containers:
        - name: operator
          image: registry.example.com/operator:1
