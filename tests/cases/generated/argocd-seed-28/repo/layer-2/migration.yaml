apiVersion: batch/v1
kind: Job
metadata:
  name: migration
  namespace: shop
  annotations:
    argocd.argoproj.io/sync-wave: '1'
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: migrate
          image: registry.example.com/migrate:1
          envFrom:
            - configMapRef:
                name: settings
