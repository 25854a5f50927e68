import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { analyse } from '../../src/check/analyse.ts';
import { resultOf } from '../../src/check/check.ts';
import { type FixOptions, fix } from '../../src/fix/fix.ts';
import { writeFiles } from '../../src/fix/write.ts';
import { helmOnPath } from '../support/programs.ts';
import { folderWith } from '../support/scratch.ts';

helmOnPath();

export const git = (cwd: string, ...args: string[]) =>
  execFileSync(
    'git',
    ['-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false', ...args],
    { cwd, encoding: 'utf8', stdio: 'pipe' },
  );

export function commit(root: string) {
  git(root, 'init', '--quiet');
  git(root, 'add', '--all');
  git(root, 'commit', '--quiet', '--allow-empty', '--message', 'step');
}

/** Commits, and pushes to a bare repository that stands for the cluster's source. */
export function publish(root: string, branch = 'main') {
  commit(root);
  if (!git(root, 'remote')) {
    const origin = folderWith();
    git(origin, 'init', '--quiet', '--bare');
    git(root, 'remote', 'add', 'origin', origin);
  }
  git(root, 'push', '--quiet', 'origin', `HEAD:refs/heads/${branch}`);
}

export const read = (root: string, path: string) => readFileSync(join(root, path), 'utf8');
export const analysed = (root: string) => analyse({ root, offline: true });
export const checked = async (root: string) => resultOf(await analysed(root));
export const verdicts = async (root: string) => (await checked(root)).clusters.map(({ verdict }) => verdict).join();

export async function repair(root: string, options: FixOptions = {}) {
  const result = await fix({ root, offline: true, ...options });
  writeFiles(root, result.files);
  return result;
}

export async function unitOf(root: string, name: string, cluster = 0) {
  const unit = (await analysed(root)).clusters[cluster]?.model.units.find(
    ({ ref }) => ref?.name === name && ref.kind === 'Kustomization',
  );
  return {
    spec: unit?.manifest?.object.spec as Record<string, unknown>,
    objects: unit?.manifests.map(({ object }) => object) ?? [],
  };
}

export const yaml = (...documents: object[]) =>
  documents.map((each) => stringify(each, { aliasDuplicateObjects: false })).join('---\n');
export const object = (apiVersion: string, kind: string, name: string, namespace?: string, rest: object = {}) => ({
  apiVersion,
  kind,
  metadata: { name, namespace },
  ...rest,
});
export const listing = (resources: string[], rest: object = {}) =>
  yaml({ apiVersion: 'kustomize.config.k8s.io/v1beta1', kind: 'Kustomization', resources, ...rest });
export const after = (...names: string[]) => ({ dependsOn: names.map((name) => ({ name })) });

export const kustomization = (name: string, path: string, spec: object = {}) =>
  object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', name, 'flux-system', {
    spec: {
      interval: '10m',
      path: `./${path}`,
      prune: true,
      sourceRef: { kind: 'GitRepository', name: 'flux-system' },
      ...spec,
    },
  });

export const bootstrap = (entry: string) => ({
  [`${entry}/flux-system/kustomization.yaml`.replace('./', '')]: listing(['gotk-sync.yaml']),
  [`${entry}/flux-system/gotk-sync.yaml`.replace('./', '')]: yaml(
    object('source.toolkit.fluxcd.io/v1', 'GitRepository', 'flux-system', 'flux-system', {
      spec: { interval: '1m', url: 'https://git.example.com/fleet.git', ref: { branch: 'main' } },
    }),
    kustomization('flux-system', entry),
  ),
});

/** A chart that the catalogue knows, with its Namespace and repository. */
export const operator = (chart: string, version: string, url: string, namespace: string, spec: object = {}) =>
  yaml(
    object('v1', 'Namespace', namespace),
    object('source.toolkit.fluxcd.io/v1', 'HelmRepository', chart, namespace, { spec: { interval: '1h', url } }),
    object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', chart, namespace, {
      spec: {
        interval: '1h',
        chart: { spec: { chart, version, sourceRef: { kind: 'HelmRepository', name: chart } } },
        ...spec,
      },
    }),
  );

export const POSTGRES = operator('cloudnative-pg', '0.23.0', 'https://cloudnative-pg.github.io/charts', 'database');
export const SECRETS = operator('external-secrets', '2.9.0', 'https://charts.external-secrets.io', 'secrets');
export const database = (name = 'main') =>
  object('postgresql.cnpg.io/v1', 'Cluster', name, 'database', { spec: { instances: 1 } });

/** The Kustomization `infra` applies a release together with an object of its chart. */
export const deadlocked = (spec: object = {}) => ({
  ...bootstrap('clusters/prod'),
  'clusters/prod/infra.yaml': yaml(kustomization('infra', 'infra', spec)),
  'infra/kustomization.yaml': listing(['operator.yaml', 'cluster.yaml']),
  'infra/operator.yaml': POSTGRES,
  'infra/cluster.yaml': yaml(database()),
});
