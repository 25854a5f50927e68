import { expect, it } from 'vitest';
import { helmOnPath } from '../support/programs.ts';
import { checked, entries, namespace } from '../support/repos.ts';

const URL = 'https://git.example.test/acme/fleet';
const application = (name: string, path: string) => `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: { name: "${name}", namespace: argocd }
spec:
  project: default
  source: { repoURL: "${URL}", path: "${path}" }
  destination: { server: "https://kubernetes.default.svc", namespace: default }
  syncPolicy: { automated: {} }
`;
const deployment = (name: string) => `apiVersion: apps/v1
kind: Deployment
metadata: { name: ${name} }
spec:
  selector: { matchLabels: { app: ${name} } }
  template:
    metadata: { labels: { app: ${name} } }
    spec: { containers: [{ name: main, image: ${name} }] }
`;
const APPS = ['shop', 'mail', 'wiki'];
const overlays = (...names: string[]) =>
  Object.fromEntries(
    APPS.flatMap((app) =>
      names.flatMap((name) => [
        [`apps/${app}/overlays/${name}/kustomization.yaml`, 'resources: [all.yaml]\n'],
        [`apps/${app}/overlays/${name}/all.yaml`, deployment(app)],
      ]),
    ),
  );
const plain = Object.fromEntries(APPS.map((app) => [`apps/${app}/all.yaml`, deployment(app)]));

it('takes test for a cluster if it is made like the folders beside it', async () => {
  const role = (name: string) =>
    Object.fromEntries(APPS.map((app) => [`roles/${name}/${app}.yaml`, application(app, `apps/${app}`)]));
  const roles = { ...plain, ...role('edge'), ...role('hub') };
  expect(entries((await checked({ ...roles, ...role('test') })).clusters)).toContain('roles/test');
  const fixture = await checked({ ...roles, 'roles/test/one.yaml': application('one', 'apps/shop') });
  expect(entries(fixture.clusters)).toEqual(['roles/edge', 'roles/hub']);
});

it.skipIf(!helmOnPath())('follows a path through the clone that a script makes', async () => {
  const { clusters } = await checked({
    ...plain,
    'root/Chart.yaml': 'apiVersion: v2\nname: root\nversion: 1.0.0\n',
    'root/values.yaml': 'app: shop\n',
    'root/values-dev.yaml': 'app: mail\n',
    'root/templates/app.yaml': application('app', 'apps/{{ .Values.app }}'),
    'install.sh': `git clone ${URL}.git\nhelm install root fleet/root\n`,
  });
  expect(entries(clusters)).toEqual(['root', 'root/values-dev.yaml']);
});

it('looks past a folder called ignore, to what the README says a set watches', async () => {
  const { clusters } = await checked({
    ...overlays('dev', 'prod'),
    'ignore/disk.yaml': application('disk', 'ignore/disk'),
    'README.md': 'On every cluster, an ApplicationSet scans this repository.\n',
  });
  expect(clusters).toMatchObject(['apps#dev', 'apps#prod'].map((entry) => ({ entry, engine: 'argocd' })));
});

it('takes a template of Applications as a sign of Argo CD, if its path fits', async () => {
  const engineWith = async (path: string) => {
    const body = JSON.stringify({ spec: { source: { repoURL: URL, path }, destination: {} } });
    return (await checked({ ...plain, 'new-app.template.json': body })).clusters[0]?.engine;
  };
  expect([await engineWith('apps/APP_NAME'), await engineWith('other/APP_NAME')]).toEqual(['argocd', 'kubectl']);
});

it('assumes the Applications of production where loose ones cover only another overlay', async () => {
  const loose = Object.fromEntries(
    APPS.map((app) => [`apps/${app}/application.yaml`, application(app, `apps/${app}/overlays/dev`)]),
  );
  const { clusters } = await checked({ ...overlays('dev', 'prod', 'sandbox'), ...loose });
  expect(entries(clusters)).toEqual(['apps', 'apps#prod']);
});

const rooted = {
  ...plain,
  ...Object.fromEntries(APPS.map((app) => [`children/${app}.yaml`, application(app, `apps/${app}`)])),
  'start/dev/root.yaml': application('root', 'children'),
};
const broken = (path: string) => `${application('root', path)}stray\nwords\n`;

it.each([
  ['start/prod/root.yaml', { 'start/prod/root.yaml': broken('children') }],
  ['cloud/root.yaml', { 'cloud/root.yaml': broken('cloud'), 'cloud/all.yaml': APPS.map(deployment).join('---\n') }],
])('keeps the broken root %s as a cluster, with no error', async (path, files) => {
  const { clusters, findings } = await checked({ ...rooted, ...files });
  expect(entries(clusters)).toContain(path);
  expect(findings.filter(({ severity }) => severity === 'error')).toEqual([]);
});

it('lists a broken Application that rivals no root', async () => {
  const result = await checked({ ...rooted, 'extra/app.yaml': broken('extra'), 'extra/all.yaml': namespace('extra') });
  expect([result.clusters.length, entries(result.passedOver)]).toEqual([1, ['extra/app.yaml']]);
});
