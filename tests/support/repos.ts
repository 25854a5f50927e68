// Small repositories, written as objects.
import { check } from '../../src/index.ts';
import { toYaml } from '../../src/repo/yaml.ts';
import { folderWith } from './scratch.ts';

type Fields = Record<string, unknown>;
export type Files = Record<string, string | Uint8Array | object | object[]>;

/** `id` is `name` or `namespace/name`. */
export function object(apiVersion: string, kind: string, id: string, fields: Fields = {}) {
  const [name, namespace] = id.split('/').reverse();
  return { apiVersion, kind, ...fields, metadata: { name, namespace, ...(fields.metadata as Fields) } };
}

export const namespace = (name: string, metadata?: Fields) => object('v1', 'Namespace', name, { metadata });
export const configMap = (id: string, data: Fields = {}, metadata?: Fields) =>
  object('v1', 'ConfigMap', id, { data, metadata });
export const secret = (id: string, stringData: Fields = {}) => object('v1', 'Secret', id, { stringData });
export const widget = (id: string, version = 'v1') => object(`example.com/${version}`, 'Widget', id);

const ANY_SCHEMA = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };

export const crd = (kind: string, spec: Fields = {}) =>
  object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `${kind.toLowerCase()}s.example.com`, {
    spec: {
      group: 'example.com',
      scope: 'Namespaced',
      names: { kind, plural: `${kind.toLowerCase()}s` },
      versions: [{ name: 'v1', served: true, storage: true, schema: ANY_SCHEMA }],
      ...spec,
    },
  });

export function deployment(id: string, pod: Fields = {}, container: Fields = {}) {
  const labels = { app: id.split('/').at(-1) };
  const template = {
    metadata: { labels },
    spec: { containers: [{ name: 'main', image: 'example.com/app:1', ...container }], ...pod },
  };
  return object('apps/v1', 'Deployment', id, { spec: { selector: { matchLabels: labels }, template } });
}

/** A Flux Kustomization of the folder of the same name. */
export const kustomization = (name: string, spec: Fields = {}, metadata?: Fields) =>
  object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', `flux-system/${name}`, {
    metadata,
    spec: {
      interval: '10m',
      path: `./${name}`,
      prune: true,
      sourceRef: { kind: 'GitRepository', name: 'flux-system' },
      ...spec,
    },
  });

/** A HelmRelease with its repository. */
export const release = (id: string, chart: string, version: string, spec: Fields = {}) => [
  object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', id, {
    spec: {
      interval: '1h',
      chart: { spec: { chart, version, sourceRef: { kind: 'HelmRepository', name: chart } } },
      ...spec,
    },
  }),
  object('source.toolkit.fluxcd.io/v1', 'HelmRepository', id.replace(/[^/]+$/, chart), {
    spec: { url: `https://charts.example.com/${chart}` },
  }),
];

/** Names `clusters/main` as an entry, as the file does that bootstrap has not filled in yet. */
export const SYNC_FILE = { 'clusters/main/flux-system/gotk-sync.yaml': '' };

export const fluxVersion = (version: string) => ({
  'coldstart.toml': `[[cluster]]\nentry = "clusters/main"\nversion = "${version}"\n`,
});

export function repoWith(files: Files) {
  const text = (content: Files[string]) =>
    typeof content === 'string' || content instanceof Uint8Array
      ? content
      : [content].flat(2).map(toYaml).join('---\n');
  return folderWith({
    '.git/HEAD': '',
    ...Object.fromEntries(Object.entries(files).map(([path, content]) => [path, text(content)])),
  });
}

/** The result, with each finding also as `severity rule Kind/name...`. */
export async function checked(files: Files, paths: string[] = []) {
  const root = repoWith(files);
  const result = await check({ root, cwd: root, paths, offline: true });
  return {
    ...result,
    root,
    verdict: result.clusters.map(({ verdict }) => verdict).join(),
    prerequisites: result.clusters.flatMap(({ prerequisites }) =>
      prerequisites.map(({ kind, name }) => `${kind}/${name}`),
    ),
    brief: result.findings.map(({ severity, rule, objects }) =>
      [severity, rule, ...objects.map(({ kind, name }) => `${kind}/${name}`)].join(' '),
    ),
  };
}

/** A Flux cluster whose root applies `root`. The entry is named, so that nothing rests on a guess. */
export function cluster(root: object[], files: Files = {}) {
  const own = String(files['coldstart.toml'] ?? '');
  const config = /^(\[\[cluster|cluster =)/m.test(own) ? own : `${own}\n[[cluster]]\nentry = "clusters/main"\n`;
  return checked({ 'clusters/main/root.yaml': root, ...files, 'coldstart.toml': config });
}

/** The names of clusters, or of what was passed over. */
export const entries = (list: readonly { entry: string }[] = []) => list.map(({ entry }) => entry);
