import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { why } from '../../src/index.ts';
import { coldstart } from '../support/cli.ts';
import { checked, cluster, type Files, kustomization, namespace, repoWith } from '../support/repos.ts';

const CERTS = `resource "helm_release" "certs" {
  name       = "cert-manager"
  repository = "https://charts.jetstack.io"
  chart      = "cert-manager"
  version    = "v1.17.2"
  values     = [yamlencode({ crds = { enabled = true } })]
}
`;
const ISSUER = { apiVersion: 'cert-manager.io/v1', kind: 'ClusterIssuer', metadata: { name: 'self' } };
const lines = (more: string) => (more ? `  ${more}\n` : '');
const issuer = (more = '') =>
  `resource "kubectl_manifest" "issuer" {\n  yaml_body = file("k8s/issuer.yaml")\n${lines(more)}}\n`;
const PLANNED = 'resource "kubernetes_manifest" "issuer" {\n  manifest = yamldecode(file("k8s/issuer.yaml"))\n}\n';
const files = (text: string, more: Files = {}) => ({ 'main.tf': text, 'k8s/issuer.yaml': ISSUER, ...more });
const MODULE = {
  'certs/main.tf': `${CERTS}output "name" { value = helm_release.certs.name }\noutput "other" { value = 1 }`,
};
const CALL = 'module "certs" { source = "./certs" }\n';

describe('the order of resources', () => {
  it.each([
    ['nothing', CERTS + issuer(), 'gives-up'],
    ['a reference', CERTS + issuer('override_namespace = helm_release.certs.name'), 'clean'],
    [
      'a resource of another provider',
      `${CERTS}resource "time_sleep" "a" { depends_on = [helm_release.certs] }\n${issuer('depends_on = [time_sleep.a]')}`,
      'clean',
    ],
    ['the wrong depends_on', CERTS.replace('{', '{\n  depends_on = [kubectl_manifest.issuer]') + issuer(), 'stuck'],
  ])('follows from %s', async (_, text, verdict) => expect((await checked(files(text))).verdict).toBe(verdict));

  it.each([
    ['depends_on = [module.certs]', 'clean'],
    ['override_namespace = module.certs.name', 'clean'],
    ['override_namespace = module.certs.other', 'gives-up'],
  ])('across modules follows from %s', async (line, verdict) =>
    expect((await checked(files(CALL + issuer(line), MODULE))).verdict).toBe(verdict),
  );

  it('is read from the JSON syntax too', async () => {
    const json = (depends_on: string[]) => ({
      'more.tf.json': JSON.stringify({
        variable: { folder: { type: 'string', default: 'k8s' } },
        resource: { kubectl_manifest: { issuer: { yaml_body: '${file("${var.folder}/issuer.yaml")}', depends_on } } },
      }),
    });
    expect((await checked(files(CERTS, json([])))).verdict).toBe('gives-up');
    expect((await checked(files(CERTS, json(['helm_release.certs'])))).verdict).toBe('clean');
  });
});

it.each([
  ['true', 'clean'],
  ['"true"', 'clean'],
  ['false', 'stuck'],
  ['"false"', 'stuck'],
])('reads create_namespace = %s as Terraform does', async (value, verdict) => {
  const text = CERTS.replace('{', `{\n  namespace = "certs"\n  create_namespace = ${value}`);
  const config = '[[cluster]]\nentry = "."\nengine = "terraform"\n';
  expect((await checked({ 'main.tf': text, 'coldstart.toml': config })).verdict).toBe(verdict);
});

describe('a kind that is looked up while planning', () => {
  it('is no error where the README applies a part first', async () => {
    expect((await checked(files(CERTS + PLANNED))).brief).toEqual(['error missing-kind ClusterIssuer/self']);
    const readme = { 'README.md': 'Run `terraform apply -target=helm_release.certs` first.' };
    expect((await checked(files(CERTS + PLANNED, readme))).brief).toEqual(['warning missing-kind ClusterIssuer/self']);
  });

  it('is no error where another root module may provide it', async () => {
    const { findings } = await checked(files(PLANNED, { 'first/main.tf': CERTS }));
    expect(findings.map(({ severity }) => severity)).toEqual(['warning']);
  });
});

describe('the clusters', () => {
  it('leave out a folder that Terraform applies, and keep the others', async () => {
    const { clusters } = await checked(files(CERTS + issuer(), { 'other/namespace.yaml': namespace('other') }));
    expect(clusters.map(({ engine, entry }) => `${engine} ${entry}`)).toEqual(['terraform .', 'kubectl other']);
  });

  it('are those of the engine that Terraform precedes, which judges it only if it is listed', async () => {
    const repo = { 'tofu/main.tf': CERTS + PLANNED, 'tofu/k8s/issuer.yaml': ISSUER, 'apps/a.yaml': namespace('a') };
    const detected = await checked({ ...repo, 'clusters/main/root.yaml': kustomization('apps') });
    expect([detected.clusters.map(({ engine }) => engine), detected.brief]).toEqual([['flux'], []]);
    const config = '[[cluster]]\nentry = "clusters/main"\nbootstrap = ["tofu"]\n';
    const listed = await cluster([kustomization('apps')], { ...repo, 'coldstart.toml': config });
    expect(listed.brief).toEqual(['error missing-kind ClusterIssuer/self']);
  });
});

describe('fix', () => {
  const fixed = async (text: string, more?: Files) => {
    const cwd = repoWith(files(text, more));
    await coldstart(['fix', '--write', '--offline'], { cwd });
    return readFileSync(join(cwd, 'main.tf'), 'utf8');
  };
  const OTHER = 'resource "time_sleep" "a" {}\n';

  it.each([
    ['', '\n  depends_on = [helm_release.certs]'],
    ['depends_on = [time_sleep.a] # why', '  depends_on = [helm_release.certs, time_sleep.a] # why'],
    ['depends_on = [\n    time_sleep.a,\n  ]', '  depends_on = [\n    helm_release.certs,\n    time_sleep.a,\n  ]'],
  ])('adds to %j', async (before, after) =>
    expect(await fixed(CERTS + OTHER + issuer(before))).toBe(
      CERTS + OTHER + issuer().replace(/\}\n$/, `${after}\n}\n`),
    ),
  );

  it('names the module that holds the provider', async () =>
    expect(await fixed(CALL + issuer(), MODULE)).toContain('depends_on = [module.certs]'));

  it('makes a release wait for its webhook', async () => {
    const text = CERTS.replace('{', '{\n  wait = false') + issuer('depends_on = [helm_release.certs]');
    expect(await fixed(text)).toBe(text.replace('wait = false', 'wait = true'));
  });

  it('leaves a look-up while planning alone', async () => expect(await fixed(CERTS + PLANNED)).toBe(CERTS + PLANNED));
});

it("why knows the kubectl provider's error", async () => {
  const root = repoWith(files(CERTS + issuer()));
  const text =
    "│ Error: self failed to create kubernetes rest client for update of resource: resource [cert-manager.io/v1/ClusterIssuer] isn't valid for cluster, check the APIVersion and Kind fields are valid";
  expect(JSON.stringify(await why(text, { root, offline: true }))).toContain('"rule":"missing-kind"');
});

it('takes a kustomization at an address for a remote base', async () => {
  const text = `data "kustomization_build" "crds" { path = "https://git.invalid/team/crds//base?ref=v1" }
resource "kustomization_resource" "crds" {
  for_each = data.kustomization_build.crds.ids
  manifest = data.kustomization_build.crds.manifests[each.value]
}
`;
  const { clusters } = await checked(files(text + CERTS));
  expect(clusters[0]?.unseen).toContainEqual({ what: 'https://git.invalid/team/crds//base?ref=v1', why: 'offline' });
});
