apiVersion: v2
name: operator
version: 2.0.0
