apiVersion: batch/v1
kind: Job
metadata:
  name: migration
  namespace: shop
  annotations:
    helm.sh/hook: pre-install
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
