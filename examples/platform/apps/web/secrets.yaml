apiVersion: external-secrets.io/v1
kind: SecretStore
metadata:
  name: vault
spec:
  provider:
    vault:
      server: https://vault.example.com
      auth:
        kubernetes:
          mountPath: production
          role: web
          serviceAccountRef: {name: web}
---
apiVersion: external-secrets.io/v1
kind: ExternalSecret
metadata:
  name: database
spec:
  secretStoreRef: {kind: SecretStore, name: vault}
  data:
    - secretKey: PASSWORD
      remoteRef: {key: shop/database}
