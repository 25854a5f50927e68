#!/bin/sh
kubectl create namespace flux-system
helmfile --file bootstrap/helmfile.yaml.gotmpl sync
