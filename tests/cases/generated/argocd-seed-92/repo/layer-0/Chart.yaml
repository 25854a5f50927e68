apiVersion: v2
name: layer-0
version: 1.0.0
