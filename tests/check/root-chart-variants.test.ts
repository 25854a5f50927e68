import { expect, it } from 'vitest';
import { helmOnPath } from '../support/programs.ts';
import { checked, configMap, entries, namespace } from '../support/repos.ts';

const helm = helmOnPath();

const application = (name: string, path: string) => `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: { name: "${name}", namespace: argocd }
spec:
  project: default
  source: { repoURL: "https://git.example.test/acme/fleet", path: "${path}" }
  destination: { server: "https://kubernetes.default.svc", namespace: argocd }
  syncPolicy: { automated: {} }
`;
const chart = (template: string, values = '{}\n') => ({
  'root/Chart.yaml': 'apiVersion: v2\nname: root\nversion: 1.0.0\n',
  'root/values.yaml': values,
  'root/templates/app.yaml': template,
  'sites/paris/all.yaml': [namespace('paris'), configMap('paris/settings')],
  'sites/rome/all.yaml': namespace('rome'),
  'sites/base/all.yaml': namespace('base'),
});
const byFolder = {
  ...chart(application('{{ .Values.app.name }}', '{{ .Values.app.folder }}')),
  'config/shared.yaml': 'app: { name: apps }\n',
  'config/paris.yaml': 'app: { folder: sites/paris }\n',
  'config/rome.yaml': 'app: { folder: sites/rome }\n',
};

it.skipIf(!helm)('renders a root chart with the values files that a page passes', async () => {
  const page = 'helm upgrade --install root ./root \\\n  -f config/shared.yaml -f config/rome.yaml\n';
  const { clusters } = await checked({ ...byFolder, 'README.md': page });
  expect(clusters).toMatchObject([{ entry: 'root', unitNames: ['Application argocd/apps'] }]);
});

it.skipIf(!helm)('finds a cluster for each file that fits a variable', async () => {
  const script = 'helm install root root -f config/shared.yaml -f "config/$1.yaml"\n';
  const { clusters } = await checked({ ...byFolder, 'install.sh': script });
  expect(entries(clusters)).toEqual(['root#paris', 'root#rome']);
});

it.skipIf(!helm)('does not split a chart that is installed twice with other Applications', async () => {
  const { clusters } = await checked({
    ...byFolder,
    'config/rome.yaml': 'app: { name: more, folder: sites/rome }\n',
    'README.md': ['paris', 'rome']
      .map((name) => `helm install ${name} root -f config/shared.yaml -f config/${name}.yaml\n`)
      .join(''),
  });
  expect(entries(clusters)).toEqual(['root']);
});

it.skipIf(!helm)('finds a cluster for each folder that a value picks', async () => {
  const { clusters } = await checked(
    chart(application('apps', 'sites/{{ .Values.clusterName }}'), 'clusterName: rome\n'),
  );
  expect(entries(clusters).sort()).toEqual(['root#paris', 'root#rome']);
});

it.skipIf(!helm)('finds an environment that most of the apps have a folder for', async () => {
  const template = ['sites', 'shop', 'wiki'].map((name) => application(name, `${name}/{{ .Values.env }}`));
  const { clusters } = await checked({
    ...chart(template.join('---\n'), 'env: rome\n'),
    'shop/rome/all.yaml': namespace('shop'),
    'shop/paris/all.yaml': namespace('shop'),
    'wiki/rome/all.yaml': namespace('wiki'),
    'wiki/scripts/all.yaml': namespace('wiki'),
  });
  expect(entries(clusters)).toEqual(['root#rome', 'root#paris']);
});

it.skipIf(!helm)('finds a cluster for each environment that the values list', async () => {
  const template = application('apps', '{{ (index .Values.environments .Values.env).folder }}');
  const values = 'env: one\nenvironments:\n  one: { folder: sites/paris }\n  two: { folder: sites/rome }\n';
  expect(entries((await checked(chart(template, values))).clusters)).toEqual(['root#one', 'root#two']);
});

it.skipIf(!helm)('takes a value that picks no environment as it is', async () => {
  const { clusters } = await checked(chart(application('apps', 'sites/{{ .Values.app }}'), 'app: rome\n'));
  expect(entries(clusters)).toEqual(['root']);
});

it.skipIf(!helm)('does not make a cluster of each platform', async () => {
  const { clusters } = await checked({
    ...chart(application('apps', 'on/{{ .Values.cluster }}'), 'cluster: eks\n'),
    'on/eks/all.yaml': namespace('shop'),
    'on/gke/all.yaml': namespace('shop'),
  });
  expect(entries(clusters)).toEqual(['root']);
});

it.skipIf(!helm)('keeps the clusters of a chart that the config names, with no guess', async () => {
  const { clusters } = await checked({
    ...chart(application('apps', 'sites/{{ .Values.site }}'), 'site: rome\n'),
    'coldstart.toml': 'cluster = [{ entry = "root", engine = "argocd" }]\n',
  });
  expect(entries(clusters)).toEqual(['root#rome', 'root#paris']);
  expect(JSON.stringify(clusters)).not.toContain('is taken to be installed');
});

const releases = (...names: string[]) =>
  `releases:\n${names.map((name) => `  - { name: ${name}, chart: "oci://charts.example.test/${name}" }\n`).join('')}`;

it.each([
  ['shop', ['helmfile.yaml']],
  ['argocd', []],
])('lists a helmfile of %s beside a root as %j', async (name, passedOver) => {
  const result = await checked({
    'root.yaml': application('root', 'apps'),
    'apps/rome.yaml': application('rome', 'rome'),
    'rome/all.yaml': namespace('rome'),
    'helmfile.yaml': releases(name, 'wiki', 'mail'),
  });
  expect(entries(result.passedOver)).toEqual(passedOver);
});

it.each([
  ['', ['tools/helmfile.yaml']],
  ['helmfile -f tools/helmfile.yaml sync', []],
])('with the page %j, passes over %j below a helmfile of several clusters', async (page, passedOver) => {
  const result = await checked({
    'helmfile.yaml': `environments: { dev: {}, prod: {} }\n---\n${releases('shop')}`,
    'tools/helmfile.yaml': releases('wiki'),
    'README.md': page,
  });
  expect(entries(result.passedOver)).toEqual(passedOver);
});

it('reads the releases of a state that requires an environment variable', async () => {
  const head = `environments:
  default:
    values:
      - {{ required "set it" (env "VALUES") | quote }}
{{- if env "EXTRA" }}
      - extra: true
{{- end }}
`;
  const { clusters } = await checked({ 'helmfile.yaml.gotmpl': `${head}---\n${releases('{{ .Values.name }}x')}` });
  expect(clusters).toMatchObject([{ units: 1 }]);
});
