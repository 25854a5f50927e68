import { annotationOf, namespaceOf } from '../../kube/object.ts';
import { isOpaque } from '../../kube/opaque.ts';
import type { Json } from '../../repo/json.ts';
import { listAt, textAt, valueAt } from '../../repo/json.ts';
import { controller, keysAt, type OperatorEntry, type ResourceEntry, secretStandIn, useObject } from '../entry.ts';
import type { FindPitfall } from '../types.ts';

const SKIP_CHECK = 'cnpg.io/skipEmptyWalArchiveCheck';

/** The archive of a Barman store or plugin, as one text. */
function archiveOf(store: Json | undefined, plugin: Json | undefined, name: string): string | undefined {
  const place =
    textAt(store, 'destinationPath')?.replace(/\/$/, '') ?? textAt(plugin, 'parameters', 'barmanObjectName');
  const server = textAt(store, 'serverName') || textAt(plugin, 'parameters', 'serverName') || name;
  return place && !isOpaque(server) ? [textAt(store, 'endpointURL'), place, server].join(' ') : undefined;
}

// https://cloudnative-pg.io/documentation/current/recovery/#restoring-into-a-cluster-with-a-backup-section
const restoresFromOwnArchive: FindPitfall = (cluster) => {
  const { spec, metadata } = cluster;
  const source = textAt(spec, 'bootstrap', 'recovery', 'source');
  const external = listAt(spec, 'externalClusters').find((each) => textAt(each, 'name') === source);
  if (!source || !external || annotationOf(cluster, SKIP_CHECK)) return undefined;
  const archiver = listAt(spec, 'plugins').find(
    (each) => valueAt(each, 'isWALArchiver') === true && valueAt(each, 'enabled') !== false,
  );
  const written = archiveOf(valueAt(spec, 'backup', 'barmanObjectStore'), archiver, metadata.name);
  const read = archiveOf(valueAt(external, 'barmanObjectStore'), valueAt(external, 'plugin'), source);
  if (!written || written !== read) return undefined;
  return {
    problem: 'may never be restored: it archives to the place that it recovers from',
    path: ['spec', 'bootstrap', 'recovery', 'source'],
    label: 'this is also where it writes',
    cause: 'CloudNativePG starts a new cluster only on an empty archive, so as not to overwrite the old one.',
    clusterError: 'WAL archive check failed: Expected empty archive',
    symptom: /Expected empty archive|barman-cloud-check-wal-archive/,
    help: 'before a rebuild, give the archive that it writes a new serverName, and keep the old name under externalClusters',
  };
};

const ARCHIVE_FIELDS = ['destinationPath', 'serverName', 'endpointURL'].flatMap((field) =>
  ['spec.backup', 'spec.externalClusters.*'].map((holder) => `${holder}.barmanObjectStore.${field}`),
);
const PLUGIN_FIELDS = ['isWALArchiver', 'enabled', 'parameters.barmanObjectName', 'parameters.serverName'].flatMap(
  (field) => ['spec.plugins.*', 'spec.externalClusters.*.plugin'].map((holder) => `${holder}.${field}`),
);

// https://cloudnative-pg.io/documentation/current/applications/
const postgresCluster: ResourceEntry = {
  holdsData: true,
  argoHealthSince: 301,
  reads: (cluster) => [
    'spec.enableSuperuserAccess',
    'spec.superuserSecret',
    'spec.bootstrap.*.secret',
    // The essence drops the annotation, so a cluster that has it keeps nothing that could be held against it.
    ...(textAt(cluster.spec, 'bootstrap', 'recovery', 'source') && !annotationOf(cluster, SKIP_CHECK)
      ? ['spec.bootstrap.recovery.source', 'spec.externalClusters.*.name', ...ARCHIVE_FIELDS, ...PLUGIN_FIELDS]
      : []),
  ],
  pitfall: restoresFromOwnArchive,
  reconcile(resource) {
    const { spec, metadata } = resource;
    const hasOwnSecret = keysAt(spec, 'bootstrap').some((method) => valueAt(spec, 'bootstrap', method, 'secret'));
    const hasSuperuser = valueAt(spec, 'enableSuperuserAccess') === true && !valueAt(spec, 'superuserSecret');
    const suffixes = [
      'ca',
      'server',
      'replication',
      ...(hasOwnSecret ? [] : ['app']),
      ...(hasSuperuser ? ['superuser'] : []),
    ];
    return {
      creates: suffixes.flatMap((suffix) => secretStandIn(`${metadata.name}-${suffix}`, namespaceOf(resource))),
    };
  },
};

// https://cloudnative-pg.io/documentation/current/cloudnative-pg.v1/
const partOfCluster: ResourceEntry = {
  reads: ['spec.cluster.name'],
  reconcile: (resource) => ({
    uses: useObject(resource, ['spec', 'cluster', 'name'], resource.apiVersion, 'Cluster', namespaceOf(resource)),
  }),
};

export const cloudnativePg: OperatorEntry = {
  charts: [
    {
      name: 'cloudnative-pg',
      source: 'https://github.com/cloudnative-pg/charts/tree/main/charts/cloudnative-pg',
      switches: ['crds.create', 'webhook.mutating.create', 'webhook.validating.create', 'monitoring.podMonitorEnabled'],
      follows: {
        'webhook.mutating.failurePolicy': 'Fail',
        'webhook.validating.failurePolicy': 'Fail',
        'service.name': '',
      },
      doubtful: ['config.clusterWide'],
    },
  ],
  controllers: [controller('cloudnative-pg', 'cloudnative-pg/cloudnative-pg', 'postgresql.cnpg.io')],
  resources: {
    'postgresql.cnpg.io/Cluster': postgresCluster,
    'postgresql.cnpg.io/Database': partOfCluster,
    'postgresql.cnpg.io/Pooler': partOfCluster,
    'postgresql.cnpg.io/ScheduledBackup': {
      ...partOfCluster,
      backup: { of: { kind: 'Cluster', path: ['spec', 'cluster', 'name'] } },
    },
  },
  restoringFields: [
    ['bootstrap', 'recovery'],
    ['bootstrap', 'pg_basebackup'],
    ['bootstrap', 'initdb', 'import'],
  ],
};
