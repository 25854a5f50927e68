apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations:
    example.com/on-call: "true"
spec:
  replicas: 3
  template:
    spec:
      containers:
        - name: web
          resources:
            requests: {cpu: 250m, memory: 256Mi}
