// What a repository with no config leaves open, and so gives no error and no further cluster.

import { describe, expect, it } from 'vitest';
import {
  checked,
  configMap,
  crd,
  deployment,
  entries,
  type Files,
  kustomization,
  namespace,
  object,
  release,
  SYNC_FILE,
  widget,
} from '../support/repos.ts';

const URL = 'https://git.example.test/acme/fleet';
const LIST = 'resources: [all.yaml]\n';
const errorsIn = async (files: Files) => (await checked(files)).brief.filter((each) => each.startsWith('error'));
const each = (names: string, files: (name: string) => Files): Files =>
  Object.assign({}, ...names.split(' ').map(files));
const app = (name: string, folder = name): Files => ({
  [`${folder}/kustomization.yaml`]: LIST,
  [`${folder}/all.yaml`]: [namespace(name), deployment(`${name}/main`)],
});
const application = (name: string, path: string, into = 'argocd') =>
  object('argoproj.io/v1alpha1', 'Application', `argocd/${name}`, {
    spec: {
      project: 'default',
      source: { repoURL: URL, path },
      destination: { server: 'https://kubernetes.default.svc', namespace: into },
      syncPolicy: { automated: {} },
    },
  });
const pool = object('metallb.io/v1beta1', 'IPAddressPool', 'default/lan', { spec: { addresses: ['10.0.0.0/28'] } });

describe('hearsay', () => {
  const absent = { ...SYNC_FILE, 'clusters/main/pool.yaml': pool };
  const late = { ...absent, 'clusters/main/metallb.yaml': release('default/metallb', 'metallb', '0.14.9') };
  const install = 'Then run `helm install metallb metallb/metallb`.\n';
  const claim = '## Prerequisites\n\n- MetalLB\n';

  it.each([
    ['a list of prerequisites', absent, 'README.md', claim],
    ['a page of steps', late, 'docs/02-network.md', install],
    ['a sentence on Terraform', late, 'README.md', 'Terraform makes the nodes and installs MetalLB.\n'],
    ['a list of what Ansible installs', late, 'README.md', '1. Run Ansible. It installs:\n\n   - k3s\n   - MetalLB\n'],
    ['a pipeline', late, '.github/workflows/up.yaml', 'run: helm upgrade --install metallb metallb/metallb\n'],
  ])('in %s makes a warning that names it', async (_, files, path, text) => {
    expect(await errorsIn(files)).toHaveLength(1);
    const { findings } = await checked({ ...files, [path]: text });
    expect(findings).toMatchObject([{ severity: 'warning', doubt: expect.stringContaining(path) }]);
  });

  it.each([
    ['a mere claim beside a provider', { 'README.md': claim }],
    ['what the engine installs', { 'README.md': 'Terraform installs Flux, which brings:\n\n- MetalLB\n' }],
    ['the step after a list', { 'README.md': '1. Ansible installs:\n   - k3s\n2. Wait for MetalLB\n' }],
    ['a record of a decision', { 'docs/adr/0001.md': install }],
    ['a line of data', { 'keys.txt': `helm install a ${'metallb|'.repeat(40)}\n` }],
    ['a complete cluster', { 'docs/02-network.md': install, 'coldstart.toml': 'complete = true\n' }],
  ])('does not count for %s', async (_, more) => {
    expect(await errorsIn({ ...late, ...more })).toHaveLength(1);
  });

  it('counts a page that applies the file of a CRD by itself, but not one that applies it along with its objects', async () => {
    const files = { 'shop/crd.yaml': crd('Widget'), 'shop/widget.yaml': widget('default/one') };
    const page = 'kubectl apply -f shop\n';
    expect(await errorsIn({ ...files, 'README.md': page })).toHaveLength(1);
    const { findings } = await checked({ ...files, 'README.md': `kubectl create -f shop/crd.yaml\n${page}` });
    expect(findings).toMatchObject([{ severity: 'warning', doubt: expect.stringContaining('README.md:1') }]);
  });

  it.each([
    ['', 0],
    [' --disable traefik', 1],
  ])('counts the Traefik of a k3s that is installed with `server%s`', async (flags, errors) => {
    const files = {
      ...SYNC_FILE,
      'clusters/main/traefik.yaml': release('default/traefik', 'traefik', '34.4.1'),
      'clusters/main/auth.yaml': object('traefik.io/v1alpha1', 'Middleware', 'default/auth', { spec: {} }),
      'README.md': `curl -sfL https://get.k3s.io | sh -s - server${flags}\n`,
    };
    expect(await errorsIn(files)).toHaveLength(errors);
  });

  it('knows what a platform comes with', async () => {
    const files = {
      ...SYNC_FILE,
      'clusters/main/all.yaml': object('gateway.networking.k8s.io/v1', 'HTTPRoute', 'default/a'),
    };
    expect(await errorsIn(files)).toHaveLength(1);
    expect(await errorsIn({ ...files, 'README.md': 'My k3s cluster.\n' })).toEqual([]);
  });
});

describe('a folder for kubectl', () => {
  const folder = { 'ops/a.yaml': crd('Widget'), 'ops/b.yaml': widget('default/w'), 'ops/values.yaml': 'size: 1\n' };

  it('is applied whole only where something says so', async () => {
    expect(await errorsIn(folder)).toEqual([]);
    expect(await errorsIn({ ...folder, 'README.md': '    kubectl apply -f ops/\n' })).toHaveLength(2);
  });

  it('may be put in order by kapp', async () => {
    const files = { 'ops/kustomization.yaml': LIST, 'ops/all.yaml': [crd('Widget'), widget('default/w')] };
    expect(await errorsIn(files)).toHaveLength(1);
    expect(await errorsIn({ ...files, 'up.sh': 'kustomize build ops | kapp deploy -a ops -f -\n' })).toEqual([]);
  });

  it('may be synced by the engine that the README names', async () => {
    const files = { 'kustomization.yaml': LIST, 'all.yaml': configMap('shop/settings') };
    expect(await errorsIn(files)).toHaveLength(1);
    expect(await errorsIn({ ...files, 'README.md': 'Managed by Argo CD.\n' })).toEqual([]);
  });

  it.each([
    ['git-crypt', '\0GITCRYPT\0\x01\x02'],
    ['age', '-----BEGIN AGE ENCRYPTED FILE-----\nYWdl\n-----END AGE ENCRYPTED FILE-----\n'],
    ['transcrypt', `${btoa('Salted__12345678 and so on')}\n`],
  ])('leaves a file that %s has encrypted unseen', async (program, text) => {
    const { findings, clusters } = await checked({ 'kustomization.yaml': LIST, 'all.yaml': text });
    expect([findings, clusters[0]?.unseen[0]?.why]).toEqual([[], expect.stringContaining(program)]);
  });
});

it("takes a README's word for an old Kubernetes, but not for the oldest that works", async () => {
  const files = { ...SYNC_FILE, 'clusters/main/all.yaml': object('extensions/v1beta1', 'Ingress', 'default/web') };
  expect(await errorsIn({ ...files, 'README.md': 'Runs on Kubernetes 1.17.\n' })).toEqual([]);
  expect(await errorsIn({ ...files, 'README.md': 'Needs Kubernetes 1.17+\n' })).toHaveLength(1);
});

it('takes a repository with only old versions of a kind for an old one', async () => {
  const old = ['a', 'b', 'c'].map((name) => object('extensions/v1beta1', 'Ingress', `default/${name}`));
  expect(await errorsIn({ ...SYNC_FILE, 'clusters/main/all.yaml': old })).toEqual([]);
});

it('applies a hand-made root with the Kustomization beside it that it depends on', async () => {
  const root = kustomization('cluster', { path: './main', dependsOn: [{ name: 'first' }] });
  const source = object('source.toolkit.fluxcd.io/v1', 'GitRepository', 'flux-system/flux-system', {
    spec: { url: URL, interval: '1m' },
  });
  expect(await errorsIn({ ...app('first'), 'main/config/all.yaml': [source, root, kustomization('first')] })).toEqual(
    [],
  );
});

it('takes a branch beside the main line for another source', async () => {
  const rendered = application('shop', 'rendered');
  Object.assign((rendered as { spec?: { source: object } }).spec?.source ?? {}, { targetRevision: 'rendered' });
  const { brief, clusters } = await checked({ ...app('a'), 'apps/all.yaml': [rendered, application('a', 'a')] });
  expect([brief, clusters[0]?.unseen.length]).toEqual([[], 1]);
});

it.each<[string, (name: string) => Files]>([
  [
    'unlisted in the folders that they sync',
    (name) => ({ ...app(name), [`${name}/app.yaml`]: application(name, name) }),
  ],
  ['in a hidden folder', (name) => ({ ...app(name), [`.argocd/${name}.yaml`]: application(name, name) })],
  [
    'below the kustomization that one of them syncs',
    (name) => ({ ...app(name), [`a/apps/${name}.yaml`]: application(name, name) }),
  ],
])('finds all the Applications %s', async (_, files) => {
  const { clusters } = await checked({ ...each('a b c', files), 'd/app.yaml': application('d', 'd/none') });
  expect(clusters).toMatchObject([{ engine: 'argocd', units: 4 }]);
});

it('applies a root with the files that are kept out of Git', async () => {
  const files = {
    ...app('a'),
    '.gitignore': '.env\n',
    'argocd/kustomization.yaml': `${LIST}secretGenerator: [{ name: token, envs: [.env] }]\n`,
    'argocd/all.yaml': application('a', 'a'),
  };
  expect(await errorsIn({ ...files, '.gitignore': '' })).toHaveLength(1);
  expect(await errorsIn(files)).toEqual([]);
});

it('takes a network plugin that is written as manifests for installed', async () => {
  const definition = { ...crd('Pool', { group: 'cilium.io' }), metadata: { name: 'pools.cilium.io' } };
  const root = [object('cilium.io/v1', 'Pool', 'default/lan'), kustomization('crds')];
  const files = { ...SYNC_FILE, 'clusters/main/all.yaml': root, 'crds/all.yaml': definition };
  const agent = { ...deployment('kube-system/cilium'), kind: 'DaemonSet' };
  expect(await errorsIn(files)).toHaveLength(1);
  expect(await errorsIn({ ...files, 'clusters/main/cilium.yaml': agent })).toEqual([]);
});

it("gives no error for a network plugin's kind that nothing provides", async () => {
  const policy = object('cilium.io/v2', 'CiliumNetworkPolicy', 'default/deny');
  expect(await errorsIn({ ...SYNC_FILE, 'clusters/main/all.yaml': policy })).toEqual([]);
});

it('knows the kinds of a network plugin that the catalogue lacks', async () => {
  const peer = object('projectcalico.org/v3', 'BGPPeer', 'router', { spec: { asNumber: 64512 } });
  const { findings } = await checked({ ...SYNC_FILE, 'clusters/main/peer.yaml': peer });
  expect(findings).toMatchObject([{ severity: 'warning', doubt: expect.stringContaining('network plugin') }]);
});

it.each([
  ['/Users/sam/code/fleet/crds/widgets.yaml', 0],
  ['~/fleet/crds/widgets.yaml', 0],
  ['~/.cache/crds/widgets.yaml', 1],
  ['~/Downloads/widgets.yaml', 1],
])("reads %s in a bootstrap, if it is in the author's own checkout", async (path, unseen) => {
  const { clusters } = await checked({
    ...SYNC_FILE,
    'clusters/main/widget.yaml': widget('default/one'),
    'crds/widgets.yaml': crd('Widget'),
    'widgets.yaml': crd('Widget'),
    'bootstrap.sh': `kubectl apply -f ${path}\nflux bootstrap git --path=clusters/main\n`,
  });
  expect(clusters[0].unseen).toHaveLength(unseen);
});

it('allows that a remote base has the CRDs of the operator beside it', async () => {
  const operator = deployment('default/crossplane', {}, { image: 'crossplane/crossplane:v1.19.0' });
  const provider = object('pkg.crossplane.io/v1', 'Provider', 'aws');
  const files = (more: string) => ({
    ...SYNC_FILE,
    'clusters/main/crossplane/kustomization.yaml': `resources: [all.yaml${more}]\n`,
    'clusters/main/crossplane/all.yaml': [operator, provider],
  });
  expect(await errorsIn(files(''))).toHaveLength(1);
  expect(await errorsIn(files(', https://git.example.test/crossplane/crossplane//cluster'))).toEqual([]);
});

it("does not take an issuer's controller for the maker of another issuer", async () => {
  const issuerRef = { kind: 'ClusterIssuer', name: 'public' };
  const { brief } = await checked({
    ...SYNC_FILE,
    'coldstart.toml': 'preinstalled = { charts = ["cert-manager"] }\n',
    'clusters/main/all.yaml': [
      object('cert-manager.io/v1', 'ClusterIssuer', 'letsencrypt', { spec: { selfSigned: {} } }),
      object('cert-manager.io/v1', 'Certificate', 'default/shop', { spec: { secretName: 'shop', issuerRef } }),
    ],
  });
  expect(brief).toEqual(['warning missing-object Certificate/shop']);
});

it("does not take any of Bitnami's charts for the provider of SealedSecret", async () => {
  const chart = { spec: { chart: 'minio', version: '1.0.0', sourceRef: { kind: 'HelmRepository', name: 'bitnami' } } };
  const [minio = {}] = release('default/minio', 'minio', '1.0.0', { chart });
  const [, bitnami = {}] = release('default/any', 'bitnami', '1.0.0');
  const sealed = object('bitnami.com/v1alpha1', 'SealedSecret', 'default/keys');
  const { findings } = await checked({ ...SYNC_FILE, 'clusters/main/all.yaml': [minio, bitnami, sealed] });
  expect(findings.flatMap(({ related = [] }) => related).filter(({ label }) => label.includes('CRD'))).toEqual([]);
});

it('finds the Applications below a root that does not recurse', async () => {
  const files = { ...app('a'), 'root.yaml': application('root', 'apps'), 'apps/team/a.yaml': application('a', 'a') };
  expect((await checked(files)).clusters).toMatchObject([{ units: 2 }]);
});

it('applies the build that installs Argo CD as a whole', async () => {
  const install = 'https://raw.githubusercontent.com/argoproj/argo-cd/v3.1.0/manifests/install.yaml';
  const { findings } = await checked({
    'argocd/kustomization.yaml': `resources: [${install}, all.yaml]\n`,
    'argocd/all.yaml': [application('argocd', 'argocd'), application('crds', 'crds'), widget('argocd/w')],
    'crds/all.yaml': crd('Widget'),
  });
  expect(findings.filter(({ message }) => message.includes('never'))).toEqual([]);
});

it('finds a cluster that is laid out otherwise than the bootstrapped one', async () => {
  const { clusters } = await checked({
    'clusters/a/flux/flux-system/gotk-sync.yaml': kustomization('flux-system', { path: './clusters/a/flux' }),
    'clusters/b/start.yaml': kustomization('b', { path: './clusters/b/flux' }),
    'clusters/b/flux/all.yaml': namespace('b'),
  });
  expect(entries(clusters)).toEqual(['clusters/a/flux', 'clusters/b']);
});

describe('one cluster', () => {
  const state = (name: string, more = '') => `${more}releases:\n- name: ${name}\n  chart: acme/${name}\n`;
  const chart = { 'utils/db/Chart.yaml': 'apiVersion: v2\nname: db\nversion: 1.0.0\n' };
  const instance = object('fluxcd.controlplane.io/v1', 'FluxInstance', 'flux-system/flux', {
    spec: { sync: { kind: 'GitRepository', url: URL, path: 'cluster/dev' } },
  });

  it.each<[string, Files, string]>([
    [
      'apps whose objects have the same names',
      each('a b', (name) => ({ ...app(name), [`${name}/all.yaml`]: deployment(`${name}/main`) })),
      '. kubectl',
    ],
    ['apps and a vendored chart', { ...each('a b c', app), ...chart }, '. kubectl'],
    ['apps and a copy of one', { ...each('a b c d', app), ...app('a', 'spare') }, '. kubectl'],
    ['apps and a trial of Argo CD', { ...each('a b c d e f', app), 'argo/a.yaml': application('a', 'a') }, '. kubectl'],
    [
      'folders of releases',
      each('a b c d', (name) => ({
        [`apps/${name}/kustomization.yaml`]: LIST,
        [`apps/${name}/all.yaml`]: release(`default/${name}`, name, '1.0.0'),
        'apps/kustomization.yaml': 'resources: []\n',
      })),
      'apps flux',
    ],
    [
      'states of which one has an environment',
      {
        'helm/a/helmfile.yaml': state('a'),
        'helm/b/helmfile.yaml': state('b', 'environments: { one: {}, two: {} }\n---\n'),
      },
      'helm#one helmfile,helm#two helmfile',
    ],
    [
      'environments in their own namespaces',
      each('dev prod', (name) => ({
        ...app(name, `site/${name}`),
        [`apps/${name}/shop.yaml`]: application(name, `site/${name}`, name),
      })),
      'apps argocd',
    ],
    [
      'a mistyped sync path and its folder',
      { 'clusters/dev/all.yaml': [instance, kustomization('self', { path: './clusters/dev' })] },
      'clusters/dev flux',
    ],
    ['a state and one below it', { 'helmfile.yaml': state('a'), 'b/helmfile.yaml': state('b') }, '. helmfile'],
    [
      'a root and a list of its children',
      {
        ...app('a'),
        'kustomization.yaml': 'resources: [argocd/apps/a.yaml]\n',
        'argocd/apps/a.yaml': application('a', 'a'),
        'argocd/root.yaml': application('root', 'argocd/apps'),
      },
      'argocd argocd',
    ],
    ['a state and one beside it', { 'helmfile.yaml': state('a'), 'helmfile-crds.yaml': state('b') }, '. helmfile'],
    [
      'charts, a kustomization and a loose folder',
      {
        ...each('a b c d', (name) => ({
          [`charts/${name}/Chart.yaml`]: `{ apiVersion: v2, name: ${name}, version: 1.0.0 }`,
          [`charts/${name}/templates/all.yaml`]: configMap(name),
        })),
        ...app('e'),
        'misc/all.yaml': namespace('misc'),
      },
      'charts helm',
    ],
    [
      'a root of Flux and a stray Application',
      { ...app('a'), 'flux/a.yaml': kustomization('a'), 'misc/b.yaml': application('b', 'a') },
      'flux flux',
    ],
    [
      'a root of Argo CD and releases that it may sync',
      {
        ...app('a'),
        'root.yaml': application('root', 'apps'),
        'apps/a.yaml': application('a', 'a'),
        'db/all.yaml': release('default/db', 'db', '1.0.0'),
      },
      '. argocd',
    ],
    [
      'a sync file and the template of one',
      {
        ...SYNC_FILE,
        'clusters/main/all.yaml': namespace('a'),
        'tmpl/gotk-sync.yaml': kustomization('flux-system', { path: './cluster/base' }),
      },
      'clusters/main flux',
    ],
    [
      'apps and the overlays of one',
      { ...each('a b c d e f g', app), ...app('h', 'h/overlays/nfs'), ...app('h', 'h/overlays/ceph') },
      '. kubectl',
    ],
    [
      'a helmfile and the states left below it',
      { 'helmfile.yaml': state('a'), 'releases/00-a.yaml': state('a'), 'releases/01-b.yaml': state('b') },
      'helmfile.yaml helmfile',
    ],
    [
      'two folders of releases',
      each('a b', (name) => ({ [`${name}/all.yaml`]: release(`default/${name}`, name, '1.0.0') })),
      '. flux',
    ],
    [
      'two folders of the same release',
      each('a b', (name) => ({ [`${name}/all.yaml`]: release('default/shop', 'shop', '1.0.0') })),
      'a flux,b flux',
    ],
    [
      'a root and the chart of Applications that it syncs',
      {
        ...app('shop'),
        'root/root.yaml': application('root', 'main'),
        'main/Chart.yaml': 'apiVersion: v2\nname: main\nversion: 1.0.0\n',
        'main/templates/shop.yaml': application('shop', 'shop'),
      },
      'root argocd',
    ],
    ['a helmfile.gotmpl', { 'helmfile.gotmpl': state('a') }, 'helmfile.gotmpl helmfile'],
  ])('holds %s', async (_, files, expected) => {
    const { clusters } = await checked(files);
    expect(clusters.map(({ entry, engine }) => `${entry} ${engine}`).join()).toBe(expected);
  });

  it('is not made of environments that deploy to the same namespace', async () => {
    const files = each('dev prod', (name) => ({
      ...app('shop', `site/${name}`),
      [`apps/${name}/shop.yaml`]: application(name, `site/${name}`, 'shop'),
    }));
    expect(entries((await checked(files)).clusters)).toEqual(['apps/dev', 'apps/prod']);
  });
});

describe('a file name under patches', () => {
  const old = (name: string): Files => ({
    ...app(name),
    [`${name}/kustomization.yaml`]: `${LIST}patches: [all.yaml]\n`,
  });
  const pin = (version: string): Files => ({ 'hack.sh': `KUSTOMIZE_VERSION=${version}\n` });
  const argo = { 'notes.md': 'github.com/argoproj/argo-cd/manifests/base?ref=v2.1.3' };

  it.each([
    ['an oversight', old('a'), 'error'],
    ['an old Kustomize', { ...old('a'), ...pin('4.5.7') }, 'warning'],
    ['an old Argo CD', { ...old('a'), ...argo }, 'warning'],
    ['an old pin beside a new one', { ...old('a'), ...argo, ...pin('5.4.1') }, 'error'],
    ['a habit', each('a b c', old), 'warning'],
    ['a habit that the pinned Kustomize refuses', { ...each('a b c', old), ...pin('5.4.1') }, 'error'],
  ])('with %s', async (_, files, severity) => {
    const { findings } = await checked(files);
    expect(findings.find(({ rule }) => rule === 'build-error')?.severity).toBe(severity);
  });
});

describe('bases for others', () => {
  const VARS = `vars:
  - name: HOME
    objref: { apiVersion: v1, kind: Namespace, name: a }
    fieldref: { fieldPath: metadata.labels.team }
`;
  const broken = { ...app('b'), 'a/kustomization.yaml': LIST };

  it('may leave the field of a var to whoever includes them, unless the config names them', async () => {
    const files = { ...app('a'), 'a/kustomization.yaml': LIST + VARS };
    expect(await errorsIn(files)).toEqual([]);
    expect(await errorsIn({ ...files, 'coldstart.toml': 'cluster = [{ entry = "a" }]' })).toHaveLength(1);
  });

  it('give no error where the README offers them as such', async () => {
    expect(await errorsIn(broken)).toHaveLength(1);
    expect(await errorsIn({ ...broken, 'README.md': '# A collection of Kustomize bases' })).toEqual([]);
  });
});

describe('a helmfile', () => {
  const RELEASES = 'releases: [{ name: a, chart: ./a, namespace: a }]\n';
  const within = (name: string): Files => ({
    ...app('a'),
    'helmfile.yaml': `environments: { ${name}: {} }\n---\n${RELEASES}`,
  });

  it('has the kustomizations beside it listed, but for those that it installs', async () => {
    const { clusters, passedOver } = await checked({ 'helmfile.yaml': RELEASES, ...app('a'), ...app('b') });
    expect([entries(clusters), entries(passedOver)]).toEqual([['helmfile.yaml'], ['b']]);
  });

  it('is checked in its only environment, unless that is for tests', async () => {
    expect(entries((await checked(within('local'))).clusters)).toEqual(['helmfile.yaml#local']);
    expect(entries((await checked(within('_shared: {}, local'))).clusters)).toEqual(['helmfile.yaml#local']);
    expect(entries((await checked(within('ci'))).clusters)).toEqual(['helmfile.yaml']);
  });
});

describe('Flux roots that a script applies', () => {
  const roots = {
    'common/root.yaml': kustomization('common', { path: './common' }),
    'common/all.yaml': namespace('shop'),
    'extra/root.yaml': kustomization('extra', { path: './extra' }),
    'extra/all.yaml': configMap('shop/settings'),
  };
  const applying = (...names: string[]) => names.map((name) => `kubectl apply -f ../${name}/root.yaml\n`).join('');
  const unitsIn = async (files: Files) =>
    (await checked({ ...roots, ...files })).clusters.map(({ entry, units }) => `${entry} ${units}`);

  it('are one cluster if they always come together', async () => {
    expect(await unitsIn({ 'bin/up.sh': applying('common', 'extra') })).toEqual(['common 2']);
  });

  it('are two if one also comes alone', async () => {
    const scripts = { 'bin/dev.sh': applying('common'), 'bin/prod.sh': applying('common', 'extra') };
    expect(await unitsIn(scripts)).toEqual(['common 1', 'extra 2']);
  });

  it('stay apart if the script chooses between them', async () => {
    const script = `if [ "$1" ]; then\n${applying('common')}else\n${applying('extra')}fi\n`;
    expect(await unitsIn({ 'bin/up.sh': script })).toEqual(['common 1', 'extra 1']);
  });
});

describe('what is kept elsewhere', () => {
  it.each([
    ['A private companion repo holds the OpenTofu code.', 0],
    ['## 전제 조건\n\n- 대상 NS 존재 (`shop`)', 0],
    ['Another repo holds the source of the shop.', 1],
  ])('may be a namespace, by the words: %s', async (text, count) => {
    const files = { ...SYNC_FILE, 'clusters/main/all.yaml': configMap('shop/settings'), 'README.md': text };
    expect(await errorsIn(files)).toHaveLength(count);
  });

  it('may be the defaults of a chart that makes Applications', async () => {
    const values = (repo: string) => ({
      'root/kustomization.yaml': `helmCharts:\n- name: argocd-apps\n  repo: ${repo}\n  valuesFile: values.yaml\n`,
      'root/values.yaml': `applications: { shop: { project: default, destination: { name: in-cluster }, source: { repoURL: "${URL}" } } }`,
    });
    expect(await errorsIn(values('https://charts.example.test'))).toEqual([]);
    expect(await errorsIn(values('https://argoproj.github.io/argo-helm'))).toHaveLength(1);
  });

  it('may be the values of a root chart that lies beside other Applications', async () => {
    const source = { repoURL: '{{ .Values.url }}', path: 'shop' };
    const { spec } = application('root', 'shop');
    const template = JSON.stringify({ ...application('root', 'shop'), spec: { ...spec, source } });
    const files = {
      ...app('shop'),
      'apps/shop.yaml': application('shop', 'shop'),
      'setup/chart/Chart.yaml': 'apiVersion: v2\nname: root\nversion: 1.0.0\n',
      'setup/chart/values.yaml': 'url:\n',
      'setup/chart/templates/root.yaml': template,
    };
    expect(await errorsIn(files)).toEqual([]);
  });

  it("may be the owner's chart, which bears a well-known name", async () => {
    const from = (url: string) => {
      const [own, source] = release('default/certs', 'cert-manager', '1.16.1');
      return {
        ...SYNC_FILE,
        'clusters/main/all.yaml': [
          kustomization('certs', { path: './certs', wait: true }),
          kustomization('shop', { path: './shop', dependsOn: [{ name: 'certs' }] }),
        ],
        'certs/all.yaml': [own, { ...source, spec: { url } }],
        'shop/all.yaml': object('cert-manager.io/v1', 'Issuer', 'default/own', { spec: { selfSigned: {} } }),
      };
    };
    expect(await errorsIn(from('https://acme.example.test/charts'))).toEqual([]);
    expect(await errorsIn(from('https://charts.jetstack.io'))).toHaveLength(1);
  });

  it('may be a kind that comes too late here', async () => {
    const late = { ...SYNC_FILE, 'clusters/main/all.yaml': [pool, ...release('default/metallb', 'metallb', '0.14.9')] };
    expect(await errorsIn({ ...late, 'README.md': 'A companion repo holds the bootstrap.' })).toEqual([]);
    expect(await errorsIn(late)).toHaveLength(1);
  });

  it('is the platform, under Applications that install no operator', async () => {
    const monitor = object('monitoring.coreos.com/v1', 'ServiceMonitor', 'default/shop');
    const layer = (...objects: object[]) => ({
      'root.yaml': application('root', 'apps'),
      'apps/shop.yaml': application('shop', 'shop'),
      'shop/all.yaml': objects,
    });
    expect(await errorsIn(layer(pool, monitor))).toEqual([]);
    expect(await errorsIn({ ...layer(pool, monitor), 'coldstart.toml': 'complete = true\n' })).toHaveLength(2);
    expect(await errorsIn(layer(pool))).toHaveLength(1);
  });

  it('may be the root, which a script writes out', async () => {
    const files = (name: string) => ({
      'root.yaml': application('root', 'apps'),
      'apps/shop.yaml': application('shop', 'shop'),
      'shop/kustomization.yaml': LIST,
      'up.sh': `cat <<EOF | kubectl apply -f -\nkind: Application\nmetadata:\n  name: ${name}\nEOF\n`,
    });
    expect(await errorsIn(files('root'))).toEqual([]);
    expect(await errorsIn(files('other'))).toHaveLength(1);
  });

  it('may be the step that resumes a suspended unit', async () => {
    const files = (name: string) => ({
      ...SYNC_FILE,
      ...app('shop'),
      ...app('db'),
      'clusters/main/all.yaml': [
        kustomization('db', { path: './db', suspend: true }),
        kustomization('shop', { path: './shop', dependsOn: [{ name: 'db' }] }),
      ],
      'README.md': `Then run \`flux resume kustomization ${name}\`.`,
    });
    expect(await errorsIn(files('db'))).toEqual([]);
    expect(await errorsIn(files('shop'))).toHaveLength(1);
  });

  const team = (name: string, path: string, source = 'team') =>
    kustomization(name, { path, sourceRef: { kind: 'GitRepository', name: source } });

  it("is the source flux-system, in a team's repository that has none of its paths", async () => {
    const files = (source: string) => ({
      ...app('shop'),
      'deploy/all.yaml': [team('shop', './shop'), team('db', './utils/db', source)],
    });
    expect(await errorsIn(files('flux-system'))).toEqual([]);
    expect(await errorsIn(files('team'))).toHaveLength(1);
  });

  it('is the root of each environment, whose app folders are one cluster', async () => {
    const files = each('a b c d', (name) => ({
      ...app(name, `bases/${name}`),
      ...each('prod test', (where) => ({ [`manifests/${where}/${name}/app.yaml`]: team(name, `./bases/${name}`) })),
    }));
    expect(entries((await checked(files)).clusters)).toEqual(['manifests/prod', 'manifests/test']);
  });
});

it('takes many Applications that install no operator for a layer on a platform', async () => {
  const apps = (names: string): Files => ({
    ...each(names, (name) => ({ ...app(name), [`.apps/${name}.yaml`]: application(name, name) })),
    '.apps/root.yaml': application('root', '.apps'),
    'a/all.yaml': widget('default/w'),
  });
  expect(await errorsIn(apps('a b'))).toHaveLength(1);
  expect(await errorsIn(apps('a b c d e f g h'))).toEqual([]);
});

it.each([
  ['flux bootstrap github --owner acme', 'v2', 0],
  ['flux bootstrap github --version v2.2.3', 'v2', 1],
  ['flux bootstrap github --owner acme', 'v2alpha9', 1],
])('allows that `%s` brings a Flux with HelmRelease %s', async (command, version, count) => {
  const files = {
    ...SYNC_FILE,
    'clusters/main/flux-system/gotk-components.yaml': '# Flux Version: v2.2.3\n',
    'clusters/main/all.yaml': object(`helm.toolkit.fluxcd.io/${version}`, 'HelmRelease', 'default/shop', {
      spec: {
        interval: '1m',
        suspend: true,
        chart: {
          spec: { chart: 'shop', sourceRef: { kind: 'GitRepository', name: 'flux-system', namespace: 'flux-system' } },
        },
      },
    }),
    'up.sh': `${command}\n`,
  };
  expect((await errorsIn(files)).filter((each) => each.includes('missing-kind'))).toHaveLength(count);
});
