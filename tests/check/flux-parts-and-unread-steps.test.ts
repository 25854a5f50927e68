import { describe, expect, it } from 'vitest';
import {
  checked,
  cluster,
  configMap,
  type Files,
  kustomization,
  namespace,
  object,
  release,
} from '../support/repos.ts';

const entries = async (files: Files) => (await checked(files)).clusters.map(({ entry }) => entry);
const errorsOf = ({ brief }: { brief: string[] }) => brief.filter((each) => each.startsWith('error'));
const source = (name: string) =>
  object('source.toolkit.fluxcd.io/v1', 'GitRepository', `flux-system/${name}`, {
    spec: { interval: '1m', url: `https://git.example.test/acme/${name}` },
  });

describe('a provider that comes too late', () => {
  const issuer = object('cert-manager.io/v1', 'ClusterIssuer', 'own', { spec: { selfSigned: {} } });
  const root = [
    issuer,
    ...release('default/cert-manager', 'cert-manager', '1.17.1', { values: { crds: { enabled: true } } }),
  ];
  const hook = 'args: [apply, -f, "https://example.test/cert-manager/crds.yaml"]';

  it.each<[string, string, number]>([
    ['hack/bootstrap.nu', 'def add [name] { ^helm upgrade --install $name }\nadd cert-manager\n', 0],
    ['setup.ts', 'for (const name of ["cert-manager"])\n  run(["helm", "install", name]);\n', 0],
    ['hack/bootstrap.nu', 'def add [name] { ^helm upgrade --install $name }\nadd podinfo\n', 1],
    ['hack/bootstrap.nu', '# helm install\nprint cert-manager\n', 1],
    ['README.md', '## 2. Install cert-manager\n', 0],
    ['README.md', '2. **Ingress & cert-manager setup:**\n', 0],
    ['README.md', '2. Flux takes care of it: the cert-manager setup\n', 1],
    ['README.md', '## Installed: cert-manager\n', 1],
  ])('with %s of %j gives %i errors', async (path, text, count) => {
    expect(errorsOf(await cluster(root, { [path]: text }))).toHaveLength(count);
  });

  it('may be downloaded by a hook of a helmfile that cannot be rendered', async () => {
    const text = `{{ requiredEnv "SITE" }}\nreleases: []\nhooks:\n  - command: kubectl\n    ${hook}\n`;
    expect(errorsOf(await cluster(root, { 'bootstrap/helmfile.yaml.gotmpl': text }))).toEqual([]);
  });

  it('may be installed by a playbook before a helmfile runs', async () => {
    const repositories = [
      { name: 'jetstack', url: 'https://charts.jetstack.io' },
      { name: 'prom', url: 'https://prometheus-community.github.io/helm-charts' },
    ];
    const values = [{ prometheus: { servicemonitor: { enabled: true } } }];
    const releases = [
      { name: 'certs', namespace: 'default', chart: 'jetstack/cert-manager', version: 'v1.17.1', values },
      {
        name: 'metrics',
        namespace: 'default',
        chart: 'prom/kube-prometheus-stack',
        version: '70.0.0',
        needs: ['certs'],
      },
    ];
    const files = { 'helmfile.yaml': { repositories, releases } };
    const tasks = '- name: Add\n  command: helm install metrics prom/kube-prometheus-stack\n';
    expect(errorsOf(await checked(files))).toHaveLength(1);
    expect(errorsOf(await checked({ ...files, 'roles/base/tasks/main.yml': tasks }))).toEqual([]);
  });
});

it('doubts a guessed root that holds both a base and the overlay that it applies', async () => {
  const result = await checked({
    'shop/sync.yaml': kustomization('shop', { path: './shop/overlays/live' }),
    'shop/base/kustomization.yaml': { resources: ['all.yaml'] },
    'shop/base/all.yaml': namespace('shop'),
    'shop/overlays/live/kustomization.yaml': { resources: ['../../base'] },
  });
  expect(result.brief.join()).toContain('warning build-error');
});

it('finds a cluster for each value of the variable in a sync path', async () => {
  const files = {
    'shared/instance.yaml': object('fluxcd.controlplane.io/v1', 'FluxInstance', 'flux-system/flux', {
      spec: { sync: { kind: 'GitRepository', url: 'https://git.example.test/acme/fleet', path: `roots/\${SITE}` } },
    }),
    'defaults.env': 'SITE=north\n',
    'other.env': 'SITE=gone\n',
    'roots/north/all.yaml': configMap('default/one'),
    'roots/south/all.yaml': configMap('default/settings', { SITE: 'south' }),
  };
  expect(await entries(files)).toEqual(['roots/north', 'roots/south']);
});

it('takes no app for a root because its folder has the same name in its own repository', async () => {
  const app = (name: string) => ({
    [`${name}/kustomization.yaml`]: { resources: ['all.yaml'] },
    [`${name}/all.yaml`]: [
      source(name),
      kustomization(name, { targetNamespace: name, sourceRef: { kind: 'GitRepository', name } }),
    ],
  });
  const files = {
    '.git/HEAD': 'ref: refs/heads/main\n',
    '.git/objects/keep': '',
    '.git/refs/keep': '',
    '.git/config': '[remote "origin"]\n\turl = https://git.example.test/acme/fleet\n',
    'kustomization.yaml': { resources: ['shop', 'blog'] },
    ...app('shop'),
    ...app('blog'),
  };
  expect(await entries(files)).toEqual(['.']);
});

it('joins the components of one environment, unless they share a release', async () => {
  const part = (folder: string, name: string) => ({
    [`parts/${folder}/production/all.yaml`]: release(`default/${name}`, name, '1.0.0'),
    [`parts/${folder}/kustomization.yaml`]: { resources: [] },
  });
  expect(await entries({ ...part('a', 'shop'), ...part('b', 'blog') })).toEqual(['parts']);
  expect(await entries({ ...part('a', 'shop'), ...part('b', 'shop') })).toHaveLength(2);
});

it('passes over a bare bootstrap whose source a root elsewhere uses', async () => {
  const files = {
    'clusters/main/flux-system/gotk-sync.yaml': [
      source('flux-system'),
      kustomization('flux-system', { path: './clusters/main' }),
    ],
    'top/root.yaml': kustomization('top'),
  };
  expect(await entries(files)).toEqual(['top']);
});
