import { describe, expect, it } from 'vitest';
import { helmOnPath } from '../support/programs.ts';
import { checked, type Files } from '../support/repos.ts';

const clustersOf = async (files: Files) => (await checked(files)).clusters.map(({ entry }) => entry);

describe('a Helmfile environment', () => {
  const repository = (name: string): Files => ({
    'helmfile.yaml': `environments:
  main: {values: [values/main.yaml]}
  ${name}: {values: [values/${name}.yaml]}
---
releases:
- {name: shop, namespace: default, chart: ./shop}
`,
    'shop/all.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: shop}\n',
    'values/main.yaml': 'size: 1\n',
    'deploy.sh': 'helmfile -e main sync\n',
  });

  it('is passed over if only its declaration is left', async () => {
    expect(await clustersOf(repository('lab'))).toEqual(['helmfile.yaml#main']);
  });

  it.each<[string, string, Files]>([
    ['a page deploys it', 'lab', { 'README.md': 'helmfile apply --environment=lab\n' }],
    ['a pipeline lists it', 'lab', { '.github/workflows/cd.yaml': 'matrix: {env: [main, lab]}\n' }],
    ['Git ignores the file', 'lab', { '.gitignore': 'lab.yaml\n' }],
    ['the file is misnamed', 'lab', { 'values/lab.yml': 'size: 1\n' }],
    ['no command names another', 'lab', { 'deploy.sh': 'helmfile -e "$1" sync\n' }],
    ['it is production', 'production', {}],
  ])('stays with a missing file if %s', async (_, name, files) => {
    expect(await clustersOf({ ...repository(name), ...files })).toContain(`helmfile.yaml#${name}`);
  });

  const rendered = {
    ...repository('export'),
    'values/export.yaml': 'size: 1\n',
    'export.sh': 'helmfile -e export template --output-dir out\n',
  };

  it('is passed over if a script only renders it', async () => {
    expect(await clustersOf(rendered)).toEqual(['helmfile.yaml#main']);
  });

  it.each<Files>([
    { 'export.sh': 'helmfile -e export template >out.yaml\nkubectl apply -f out.yaml\n' },
    { 'export.sh': 'helmfile -e export template\nhelmfile -e main template\n' },
    { 'any.sh': 'helmfile -e "$1" apply\n' },
  ])('stays if it may also be deployed: %o', async (files) => {
    expect(await clustersOf({ ...rendered, ...files })).toContain('helmfile.yaml#export');
  });
});

describe('a Terraform module', () => {
  const NAMESPACE = 'resource "kubernetes_namespace" "a" {\n  metadata {\n    name = "a"\n  }\n}\n';

  it('is no root among modules, unless it sets up a provider', async () => {
    const files = {
      'tf-modules/logs/main.tf': NAMESPACE,
      'tf-modules/site/main.tf': `provider "kubernetes" {}\n${NAMESPACE}`,
      'plain/main.tf': NAMESPACE,
    };
    expect((await clustersOf(files)).sort()).toEqual(['plain', 'tf-modules/site']);
  });

  it('is no root if it lacks its inputs beside a module that is called', async () => {
    const files = {
      'parts/logs/main.tf': `variable "size" {}\n${NAMESPACE}`,
      'parts/shop/main.tf': NAMESPACE,
      'site/main.tf': 'module "shop" {\n  source = "../parts/shop"\n}\n',
    };
    expect(await clustersOf(files)).toEqual(['site']);
  });
});

describe.skipIf(!helmOnPath())('a chart that Helm cannot install', () => {
  const CHART = {
    'apps/shop/Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
    'apps/shop/templates/all.yaml': `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: carts.shop.test}
spec:
  group: shop.test
  scope: Namespaced
  names: {kind: Cart, plural: carts}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
---
apiVersion: shop.test/v1
kind: Cart
metadata: {name: first}
`,
  };
  const application = (path: string): Files => ({
    'app.jsonnet': `{ apiVersion: 'argoproj.io/v1alpha1', spec: { source: { path: '${path}' } } }\n`,
  });

  it.each<[string | undefined, Files]>([
    [undefined, application('apps/shop')],
    [undefined, { 'README.md': 'Argo CD deploys these.\n' }],
    ['warning', { 'README.md': 'See also Argo CD.\n' }],
    ['error', application('apps/other')],
    ['error', { 'README.md': 'Use Argo CD, or:\n\nhelm install mail acme/mail\n' }],
  ])('gives the severity %s beside %o', async (severity, files) => {
    const { findings } = await checked({ ...CHART, ...files });
    expect(findings.find(({ rule }) => rule === 'missing-kind')?.severity).toBe(severity);
  });
});
