import { describe, expect, it } from 'vitest';
import { checked, cluster, configMap, type Files, kustomization, object, release, secret } from '../support/repos.ts';

const source = object('source.toolkit.fluxcd.io/v1', 'GitRepository', 'flux-system/flux-system', {
  spec: { interval: '1m', url: 'https://git.example.test/acme/fleet' },
});
const synced = (folder: string, spec = {}) => ({
  [`${folder}/flux-system/gotk-sync.yaml`]: [source, kustomization('flux-system', { path: `./${folder}`, ...spec })],
});
const shop = { 'clusters/main/shop.yaml': configMap('default/shop') };
const entries = async (files: Files) => (await checked(files)).clusters.map(({ entry }) => entry);
const severities = async (files: Files, id: string) =>
  (await checked(files)).findings.filter(({ rule }) => rule === id).map(({ severity }) => severity);
const bootstrap = (path: string) => ({ 'up.sh': `flux bootstrap github --owner=acme \\\n  --path=${path}\n` });

describe('a bootstrapped folder that holds only Flux', () => {
  const real = { ...synced('clusters/main'), ...shop };

  it.each(['cluster/main', 'main', 'k8s/clusters/main'])('is passed over at %s', async (folder) => {
    expect(await entries({ ...real, ...synced(folder) })).toEqual(['clusters/main']);
  });

  it.each(['clusters/next', 'eu/main'])('is a cluster at %s', async (folder) => {
    expect(await entries({ ...real, ...synced(folder) })).toEqual(['clusters/main', folder]);
  });

  it('is a cluster if a command bootstraps it', async () => {
    expect(await entries({ ...real, ...synced('main'), ...bootstrap('main') })).toEqual(['clusters/main', 'main']);
  });
});

describe('a sync file whose path does not exist', () => {
  const moved = { ...synced('clusters/main', { path: './control/clusters/main' }), ...shop };

  it.each(['./clusters/main/', '"clusters/$NAME"', 'clusters/<name>'])('is rewritten by --path=%s', async (path) => {
    const files = { ...moved, ...bootstrap(path) };
    expect(await entries(files)).toEqual(['clusters/main']);
    expect(await severities(files, 'wrong-path')).toEqual(['warning']);
  });

  it.each(['./clusters/CLUSTER_NAME', './cluster/main', './old/dev'])('stands for its folder with %s', async (path) => {
    const files = { ...synced('clusters/main', { path }), ...shop };
    expect(await entries(files)).toEqual(['clusters/main']);
    expect(await severities(files, 'wrong-path')).toEqual(['warning']);
  });

  it('is an error if a command applies it as it is, and none bootstraps', async () => {
    const files = { ...moved, 'start.sh': 'kubectl apply -f clusters/main/flux-system/gotk-sync.yaml\n' };
    expect(await entries(files)).toEqual(['clusters/main']);
    expect(await severities(files, 'wrong-path')).toEqual(['error']);
    expect(await severities({ ...files, ...bootstrap('$FOLDER') }, 'wrong-path')).toEqual(['warning']);
  });

  it('gives a cluster for each copy', async () => {
    const files = { ...moved, ...synced('clusters/edge', { path: './control/clusters/main' }) };
    expect(await entries(files)).toEqual(['clusters/edge', 'clusters/main']);
    expect(await severities(files, 'wrong-path')).toEqual(['warning', 'warning']);
  });

  it.each([
    ['./fleet/shop', ['warning']],
    ['./shop', []],
  ])('starts where the path %s of its Kustomization exists', async (path, expected) => {
    const files = {
      ...synced('fleet/clusters/main', { path: './clusters/main' }),
      'fleet/clusters/main/shop.yaml': kustomization('shop', { path }),
      'fleet/shop/all.yaml': configMap('default/shop'),
    };
    expect(await entries(files)).toEqual(['fleet/clusters/main']);
    expect(await severities(files, 'wrong-path')).toEqual(expected);
  });

  it('is passed over in a folder that holds another cluster', async () => {
    const files = { ...synced('clusters', { path: './gone' }), ...synced('clusters/main'), ...shop };
    expect(await entries(files)).toEqual(['clusters/main']);
  });
});

it('finds the wrong path of a Kustomization that lacks its namespace too', async () => {
  const apps = object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', 'apps', {
    spec: { interval: '1m', prune: true, path: './gone', sourceRef: { kind: 'GitRepository', name: 'flux-system' } },
  });
  const { findings } = await checked({ ...synced('clusters/main'), 'clusters/main/apps.yaml': apps });
  expect(findings.map(({ rule }) => rule).sort()).toEqual(['missing-namespace', 'wrong-path']);
});

describe('Flux objects with no root', () => {
  const engines = async (files: Files) => (await checked(files)).clusters.map(({ engine }) => engine);
  const releases = { 'shop/release.yaml': release('default/shop', 'shop', '1.0.0') };
  const listed = { ...releases, 'kustomization.yaml': 'resources: [shop/release.yaml]\n' };

  it.each([
    ['kubectl apply -k .', 'kubectl'],
    ['kustomize build | sudo kubectl apply -f -', 'kubectl'],
    ['# kubectl apply -k .', 'flux'],
    ['kubectl apply -k .\nflux create kustomization all --path=.', 'flux'],
  ])('go with `%s` to %s', async (command, engine) => {
    expect(await engines({ ...listed, 'up.sh': `${command}\n` })).toEqual([engine]);
  });

  it('are not taken to install their own kind', async () => {
    const { findings } = await checked({ ...listed, 'up.sh': 'kubectl apply -k .\n' });
    expect(findings.map(({ message }) => message).join()).toMatch(/provides kinds? HelmRelease/);
  });

  it.each([
    ['shop/release.yaml', 'terraform'],
    ['other.yaml', 'flux'],
  ])('go beside a module that reads %s to %s', async (file, engine) => {
    const main = `resource "kubectl_manifest" "shop" {\n  yaml_body = file("\${path.module}/${file}")\n}\n`;
    expect(await engines({ ...releases, 'other.yaml': configMap('default/other'), 'main.tf': main })).toEqual([engine]);
  });
});

it('says that a release is for Flux 1, unless a command applies it', async () => {
  const files = { 'releases/shop.yaml': object('helm.fluxcd.io/v1', 'HelmRelease', 'default/shop') };
  const said = async (more: Files) => JSON.stringify((await checked({ ...files, ...more })).clusters);
  expect(await said({})).toContain('releases/shop.yaml is for Flux 1');
  expect(await said({ 'up.sh': 'kubectl apply -f releases\n' })).not.toContain('Flux 1');
});

it.each([
  ['traefik', 'warning'],
  ['envoy', 'error'],
])('takes the missing kind of a Gateway of class %s for a %s', async (gatewayClassName, severity) => {
  const gateway = object('gateway.networking.k8s.io/v1', 'Gateway', 'default/web', { spec: { gatewayClassName } });
  const files = { ...synced('clusters/main'), 'clusters/main/web.yaml': gateway };
  expect(await severities(files, 'missing-kind')).toEqual([severity]);
});

it("does not credit a webhook's chart with the kinds of its operator", async () => {
  const issuer = object('cert-manager.io/v1', 'ClusterIssuer', 'own', { spec: { selfSigned: {} } });
  const { findings } = await cluster([issuer, ...release('default/dns', 'cert-manager-webhook-acme', '1.0.0')]);
  expect(findings.find(({ rule }) => rule === 'missing-kind')?.message).toContain('provides kind ClusterIssuer');
});

it.each([
  ['kubectl apply -f clusters/main/settings.yaml', 'Secret flux-system/keys'],
  ['sops -d ./clusters/main/keys.yaml | kubectl apply -f -', 'ConfigMap flux-system/settings'],
])('leaves out of the error what `%s` applies', async (command, rest) => {
  const substituteFrom = [
    { kind: 'Secret', name: 'keys' },
    { kind: 'ConfigMap', name: 'settings' },
  ];
  const { findings } = await checked({
    ...synced('clusters/main', { postBuild: { substituteFrom } }),
    'clusters/main/keys.yaml': secret('flux-system/keys'),
    'clusters/main/settings.yaml': configMap('flux-system/settings'),
    'README.md': `1. First run\n   \`${command}\`\n`,
  });
  const errors = findings.filter(({ severity }) => severity === 'error').map(({ message }) => message);
  expect(errors).toEqual([expect.stringContaining(`it needs ${rest} first`)]);
});
