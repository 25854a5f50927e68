import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../files.ts';
import type { Site } from '../types.ts';
import { Api, SERVER } from './api.ts';
import type { Programs } from './programs.ts';
import { certificateFor } from './tls.ts';

const ETCD = 'http://127.0.0.1:2379';

export const kubeconfigOf = (cluster: object, user: object = {}): string =>
  JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': 'rig',
    clusters: [{ name: 'rig', cluster }],
    users: [{ name: 'rig', user }],
    contexts: [{ name: 'rig', context: { cluster: 'rig', user: 'rig', namespace: 'argocd' } }],
  });

/** Starts etcd on `data`, and an API server. */
export async function startApiServer(site: Site, programs: Programs, data: string): Promise<Api> {
  const [authority, key, token] = [join(site.prepared, 'ca.crt'), join(site.prepared, 'key'), randomUUID()];
  writeFiles(site.work, {
    'serving.crt': certificateFor(site.prepared, 'IP:127.0.0.1'),
    'tokens.csv': `${token},admin,1,system:masters\n`,
    kubeconfig: kubeconfigOf({ server: SERVER, 'certificate-authority': authority }, { token }),
  });
  programs.start('etcd', {
    'data-dir': data,
    'unsafe-no-fsync': true,
    'listen-client-urls': ETCD,
    'advertise-client-urls': ETCD,
    'listen-peer-urls': 'http://127.0.0.1:2380',
  });
  await programs.untilListening(2379);
  programs.start('kube-apiserver', {
    'etcd-servers': ETCD,
    'bind-address': '127.0.0.1',
    'advertise-address': '127.0.0.1',
    'endpoint-reconciler-type': 'none',
    // A Service's address is then on loopback, where the stand-in for its Pods can listen.
    'service-cluster-ip-range': '127.96.0.0/16',
    'tls-cert-file': 'serving.crt',
    'tls-private-key-file': key,
    'token-auth-file': 'tokens.csv',
    'authorization-mode': 'RBAC',
    'service-account-key-file': key,
    'service-account-signing-key-file': key,
    'service-account-issuer': 'https://localhost',
    'allow-privileged': true,
    'disable-admission-plugins': 'TaintNodesByCondition',
    'enable-priority-and-fairness': false,
    'watch-cache': false,
    'request-timeout': '10m',
    profiling: false,
  });
  const api = new Api(readFileSync(authority, 'utf8'), token);
  await programs.until(
    'the API server',
    async () => (await api.get('/readyz')) && api.get('/api/v1/namespaces/default'),
  );
  return api;
}

const ALWAYS =
  'deployment,replicaset,statefulset,daemonset,job,serviceaccount,namespace,garbagecollector,pvc-protection';

/** Each of these runs only for a repository that holds the word. */
const ON_DEMAND = {
  // Flux's own manifests hold a quota.
  FluxInstance: 'resourcequota',
  HorizontalPodAutoscaler: 'horizontalpodautoscaling',
  PersistentVolume: 'pv-protection',
  PodDisruptionBudget: 'disruption',
  ResourceQuota: 'resourcequota',
  serviceAccountName: 'clusterrole-aggregation',
  ttlSecondsAfterFinished: 'ttl-after-finished',
};

export async function startControllerManager(programs: Programs, api: Api, repositoryText: string): Promise<void> {
  const wanted = Object.entries(ON_DEMAND).filter(([word]) => repositoryText.includes(word));
  programs.start('kube-controller-manager', {
    kubeconfig: 'kubeconfig',
    'bind-address': '127.0.0.1',
    'secure-port': 0,
    'leader-elect': false,
    'kube-api-qps': 200,
    'kube-api-burst': 400,
    // By default a new autoscaler is first looked at after 15 seconds, when the run may be over.
    'horizontal-pod-autoscaler-sync-period': '2s',
    controllers: [ALWAYS, ...wanted.map(([, controller]) => controller)].join(),
  });
  await programs.until('the controller manager', () => api.get('/api/v1/namespaces/default/serviceaccounts/default'));
}
