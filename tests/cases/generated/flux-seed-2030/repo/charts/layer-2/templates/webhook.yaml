apiVersion: v1
kind: Service
metadata:
  name: operator
  namespace: default
spec:
  selector:
    app: operator
  ports:
    - port: 443
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: operator
webhooks:
  - name: webhook.widgets.example.com
    admissionReviewVersions:
      - v1
    sideEffects: None
    clientConfig:
      service:
        name: operator
        namespace: default
    rules:
      - apiGroups:
          - widgets.example.com
        apiVersions:
          - '*'
        operations:
          - CREATE
          - UPDATE
        resources:
          - '*'
