import { GATEWAY_API, namespaced, type Platform, RANCHER, RANCHER_RUNTIMES } from './platform.ts';

// https://docs.k3s.io/installation/packaged-components
export const k3s: Platform = {
  // Its controllers write as `NAME@NODE`, and the rest under the name of the program.
  // https://github.com/k3s-io/k3s/blob/master/pkg/util/client.go
  // https://github.com/k3s-io/k3s/tree/master/pkg/server
  signs: { managers: /^(k3s(-.*)?|(deploy|helm-controller)@.*)$/ },
  crds: {
    ...RANCHER,
    ...GATEWAY_API,
    'traefik.io': namespaced(
      'v1alpha1',
      `IngressRoute IngressRouteTCP IngressRouteUDP Middleware MiddlewareTCP ServersTransport
      ServersTransportTCP TLSOption TLSStore TraefikService`,
    ),
  },
  storageClasses: { '*local-path': 'rancher.io/local-path' },
  ingressClasses: ['traefik'],
  installers: ['get.k3s.io', 'k3sup install'],
  runtimeClasses: [...RANCHER_RUNTIMES, 'lunatic', 'slight', 'spin', 'wasmedge', 'wasmer', 'wasmtime', 'wws'],
  // RKE2 serves these too, and has little that k3s lacks.
  telltale: /^(helm|k3s)\.cattle\.io$/,
  ownGroups: /(^|\.)traefik\.(io|containo\.us)$|^gateway\.networking\.k8s\.io$/,
};
