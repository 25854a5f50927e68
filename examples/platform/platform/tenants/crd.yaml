apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tenants.platform.example.com
spec:
  group: platform.example.com
  scope: Namespaced
  names: {kind: Tenant, plural: tenants}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [contact]
              properties:
                contact: {type: string, pattern: '^[^@]+@[a-z.]+$'}
                tier: {type: string, enum: [free, paid], default: paid}
                budget: {type: integer, minimum: 0}
              x-kubernetes-validations:
                - rule: self.tier == 'paid' || !has(self.budget)
                  message: only a paid tenant has a budget
