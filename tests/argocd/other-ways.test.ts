import { describe, expect, test } from 'vitest';
import { annotated, app, argo, check, type Files, LOCAL, object, QUEUE, REPO, ROOT, SETTINGS } from './support.ts';

const errorsIn = async (files: Files) => (await check(files)).reported.filter((each) => each.startsWith('error'));
const broken = (name: string) => app(name, { source: { path: 'broken' } });
const BROKEN = { 'broken/kustomization.yaml': { resources: ['gone.yaml'] } };

test.each([
  ['(old) shop', []],
  ['shop [deprecated]', []],
  ['_draft', []],
  ['draft', ['error build-error']],
  ['shop (gold)', ['error build-error']],
])('an Application in the folder %s has the errors %j', async (folder, errors) => {
  const files = { 'apps/wiki/app.yaml': app('wiki'), 'wiki/settings.yaml': SETTINGS, ...BROKEN };
  expect(await errorsIn({ ...files, [`apps/${folder}/app.yaml`]: broken('shop') })).toEqual(errors);
});

test('a source that is not indented is called so', async () => {
  const spec = { project: 'default', source: null, repoURL: REPO, path: 'shop', destination: { server: LOCAL } };
  const { findings } = await check({ ...ROOT, 'apps/shop.yaml': argo('Application', 'shop', spec) });
  expect(findings[0]?.message).toContain('its repoURL is under spec, and belongs under spec.source');
});

test.each([
  ['apps/second.yaml', []],
  ['apps/first.yaml', ['error build-error']],
])('of two files with one Application, applying %s leaves the errors %j', async (path, errors) => {
  const files = { 'apps/first.yaml': broken('shop'), 'apps/second.yaml': app('shop'), 'apps/wiki.yaml': app('wiki') };
  const folders = { 'shop/settings.yaml': SETTINGS, 'wiki/settings.yaml': SETTINGS, ...BROKEN };
  expect(await errorsIn({ ...files, ...folders, Makefile: `shop:\n\tkubectl apply -f ${path}\n` })).toEqual(errors);
});

test.each([
  [['wiki', 'blog'], []],
  [['wiki'], ['error build-error']],
  [['wiki', 'blog', 'shop'], ['error build-error']],
])('where commands apply the files of %j, that of shop has the errors %j', async (names, errors) => {
  const files = { 'apps/shop.yaml': broken('shop'), 'apps/blog.yaml': app('blog'), 'apps/wiki.yaml': app('wiki') };
  const folders = { 'blog/settings.yaml': SETTINGS, 'wiki/settings.yaml': SETTINGS, ...BROKEN };
  const script = names.map((name) => `kubectl apply -f apps/${name}.yaml\n`).join('');
  expect(await errorsIn({ ...files, ...folders, 'up.sh': script })).toEqual(errors);
});

test.each([
  ['*', []],
  ['https://git.example.test/other', ['error project-forbids']],
])('a second copy of a project that permits %s leaves the errors %j', async (url, errors) => {
  const project = (sourceRepos: string[]) =>
    argo('AppProject', 'retail', {
      sourceRepos,
      destinations: [{ server: '*', namespace: '*' }],
      clusterResourceWhitelist: [{ group: '*', kind: '*' }],
    });
  const files = { ...ROOT, 'apps/shop.yaml': app('shop', { project: 'retail' }), 'shop/settings.yaml': SETTINGS };
  const projects = { 'bootstrap/project.yaml': project([]), 'apps/project.yaml': project([url]) };
  expect(await errorsIn({ ...files, ...projects })).toEqual(errors);
  const byHand = { 'setup/project.yaml': project([url]), 'README.md': 'kubectl apply -f setup/project.yaml\n' };
  expect(await errorsIn({ ...files, 'bootstrap/project.yaml': project([]), ...byHand })).toEqual(errors);
});

test.each([
  [{ 'cert-manager.io/cluster-issuer': 'public' }, []],
  [{}, ['error missing-kind']],
])('an issuer in an annotation is a second sign of a platform: %j', async (annotations, errors) => {
  const ingress = object('networking.k8s.io/v1', 'Ingress', 'shop', {
    spec: { defaultBackend: { service: { name: 'shop', port: { number: 80 } } } },
  });
  const files = { 'apps/shop.yaml': app('shop'), 'shop/all.yaml': [QUEUE, annotated(annotations, ingress)] };
  expect(await errorsIn({ ...ROOT, ...files })).toEqual(errors);
});

describe('a project that only its own Application makes', () => {
  const files = {
    'apps/projects.yaml': argo('Application', 'projects', {
      project: 'core',
      sources: [
        { repoURL: REPO, ref: 'own' },
        {
          repoURL: 'https://argoproj.github.io/argo-helm',
          chart: 'argocd-apps',
          targetRevision: '2.0.2',
          helm: { valueFiles: ['$own/values/projects.yaml'] },
        },
      ],
      destination: { server: LOCAL, namespace: 'argocd' },
      syncPolicy: { automated: {} },
    }),
    'values/projects.yaml': {
      projects: { core: { namespace: 'argocd', sourceRepos: ['*'], destinations: [{ server: '*', namespace: '*' }] } },
    },
  };
  const playbook = (path: string): Files => ({
    'setup/play.yaml': `- hosts: all\n  tasks:\n  - copy: {src: ${path}, dest: /tmp/v}\n  - helm:\n      chart_ref: argocd-apps\n`,
  });

  test.each([
    [playbook('../values/projects.yaml'), []],
    [{ 'main.tf': 'resource "helm_release" "apps" {\n  values = [file("values/projects.yaml")]\n}\n' }, []],
    [playbook('../values/other.yaml'), ['error endless-wait']],
  ])('is there if Helm is given its values first: %#', async (more, errors) => {
    expect(await errorsIn({ ...files, ...more })).toEqual(errors);
  });
});
