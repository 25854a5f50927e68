apiVersion: v1
kind: ConfigMap
metadata:
  name: conf
data:
  a: b
---
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations:
    helm.sh/hook: pre-install
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
      - name: m
        image: example.com/m:1
        envFrom:
        - configMapRef:
            name: conf
