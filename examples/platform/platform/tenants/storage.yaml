apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: shared
provisioner: files.example.com
reclaimPolicy: Retain
