apiVersion: v2
name: layer-1
version: 1.0.0
