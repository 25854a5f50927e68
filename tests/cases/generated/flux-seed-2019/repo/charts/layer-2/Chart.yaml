apiVersion: v2
name: layer-2
version: 1.0.0
