import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { analyse } from '../../src/check/analyse.ts';
import { openBase } from '../../src/check/base.ts';
import { resultOf } from '../../src/check/check.ts';
import { toYaml } from '../../src/repo/yaml.ts';
import { coldstart, type RunOptions } from '../support/cli.ts';
import { helmOnPath } from '../support/programs.ts';
import { folderWith, writeFiles } from '../support/scratch.ts';

export const hasHelm = !!helmOnPath();

export type Files = Record<string, string>;

export const yaml = (...objects: object[]) => objects.map(toYaml).join('---\n');
export const read = (root: string, path: string) => readFileSync(join(root, path), 'utf8');
export const cli = (root: string, args: string[], options?: RunOptions) => coldstart(args, { cwd: root, ...options });

export const SIZE = { type: 'object', properties: { size: { type: 'integer' } } };

export function crd(
  kind: string,
  { group = 'example.com', spec = SIZE as object, versions = ['v1'], annotations = {} } = {},
) {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: 'object', properties: { spec } } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}`, ...(Object.keys(annotations).length > 0 && { annotations }) },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind, plural },
      versions: versions.map((name, index) => ({ name, served: true, storage: index === 0, schema })),
    },
  };
}

export const KEEP = { 'helm.sh/resource-policy': 'keep' };

export const object = (apiVersion: string, kind: string, name: string, rest = {}, metadata = {}) => ({
  apiVersion,
  kind,
  metadata: { name, namespace: 'default', ...metadata },
  ...rest,
});

export const widget = (apiVersion = 'example.com/v1', spec: object = { size: 3 }) =>
  object(apiVersion, 'Widget', 'main', { spec });

/** A chart whose `templated` CRDs are behind the value crds.enabled. */
export function chart(
  { templated = [] as object[], folder = [] as object[], version = '1.0.0' },
  at = 'chart/',
): Files {
  const files = {
    'Chart.yaml': yaml({ apiVersion: 'v2', name: 'widgets', version }),
    'values.yaml': 'crds:\n  enabled: true\n',
    'templates/settings.yaml': yaml({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: '{{ .Release.Name }}' } }),
    'templates/crds.yaml': `{{- if .Values.crds.enabled }}\n${yaml(...templated)}{{- end }}\n`,
    ...(folder.length > 0 && { 'crds/all.yaml': yaml(...folder) }),
  };
  return Object.fromEntries(Object.entries(files).map(([path, text]) => [at + path, text]));
}

const SOURCE = { kind: 'GitRepository', name: 'flux-system' };
const IN_FLUX = { namespace: 'flux-system' };

export const kustomization = (name: string, spec = {}) =>
  object(
    'kustomize.toolkit.fluxcd.io/v1',
    'Kustomization',
    name,
    { spec: { interval: '10m', path: `./${name}`, prune: true, wait: true, sourceRef: SOURCE, ...spec } },
    IN_FLUX,
  );

export const after = (...names: string[]) => ({ dependsOn: names.map((name) => ({ name })) });

export const helmRelease = (spec = {}, name = 'widgets') =>
  object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', name, {
    spec: { interval: '10m', chart: { spec: { chart: './chart', sourceRef: { ...SOURCE, ...IN_FLUX } } }, ...spec },
  });

export const OFF = { values: { crds: { enabled: false } } };

export const FLUX: Files = {
  'coldstart.toml': '[[cluster]]\nentry = "cluster"\nengine = "flux"\nversion = "2.8"\n',
  'cluster/flux-system/gotk-sync.yaml': yaml(
    object(
      'source.toolkit.fluxcd.io/v1',
      'GitRepository',
      'flux-system',
      { spec: { interval: '1m', url: 'https://git.invalid/fleet' } },
      IN_FLUX,
    ),
    kustomization('flux-system', { path: './cluster', wait: false }),
  ),
};

/** An operator's release, and a Widget that waits for it. */
export const fluxRepo = (release = {}, files: Files = {}): Files => ({
  ...FLUX,
  'cluster/layers.yaml': yaml(kustomization('operator'), kustomization('apps', after('operator'))),
  'operator/release.yaml': yaml(helmRelease(release)),
  'apps/widget.yaml': yaml(widget()),
  ...files,
});

export const git = (root: string, ...args: string[]) =>
  execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], {
    cwd: root,
    encoding: 'utf8',
  });

export function commit(root: string) {
  git(root, 'add', '-A');
  git(root, 'commit', '-qm', 'change');
}

/** `null` deletes a file. */
export function edit(root: string, files: Record<string, string | null>) {
  for (const [path, text] of Object.entries(files)) {
    if (text === null) rmSync(join(root, path));
    else writeFiles(root, { [path]: text });
  }
}

/** A Git repository with `files` committed, and `changes` in its work tree. */
export function repository(files: Files, changes: Record<string, string | null> = {}) {
  const root = folderWith(files);
  git(root, 'init', '-q', '-b', 'main');
  commit(root);
  edit(root, changes);
  return root;
}

export async function findingsIn(root: string) {
  return resultOf(await analyse({ root, offline: true })).findings;
}

export async function findingsSinceHead(root: string) {
  const options = { root, offline: true };
  const base = await openBase('HEAD', options);
  return base.onlyNew(resultOf(await analyse({ ...options, ...base.options }))).findings;
}

export const brief = (findings: readonly { severity: string; rule: string }[]) =>
  findings.map(({ severity, rule }) => `${severity} ${rule}`);
