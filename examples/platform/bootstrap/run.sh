#!/usr/bin/env bash
set -euo pipefail
here="$(dirname "$0")"

say() {
  echo "[bootstrap] $*" >&2
}

for namespace in flux-system monitoring; do
  if ! kubectl get namespace "$namespace" >/dev/null 2>&1; then
    say "creating $namespace"
    kubectl create namespace "$namespace" --dry-run=client -o yaml | kubectl apply -f -
  fi
done
helmfile --file "$here/helmfile.yaml.gotmpl" sync
