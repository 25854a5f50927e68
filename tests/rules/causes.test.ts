import { describe, expect, it } from 'vitest';
import { app, argo, CRD, check, QUEUE, ROOT } from '../argocd/support.ts';
import { cluster, configMap, crd, kustomization, object, release, widget } from '../support/repos.ts';

type Files = Parameters<typeof check>[0];

async function errorsIn(objects: object[]) {
  const { findings } = await cluster([kustomization('app')], { 'app/all.yaml': objects });
  return findings.filter(({ severity }) => severity === 'error');
}

describe('a need beside unseen things', () => {
  const subscription = object('operators.coreos.com/v1alpha1', 'Subscription', 'default/widget-operator');

  it('is linked to the chart that bears its name, and not to one that could provide anything', async () => {
    const [error] = await errorsIn([
      ...release('default/platform', 'platform', '1.0.0'),
      ...release('default/widgets', 'widget-operator', '1.0.0'),
      widget('default/one'),
    ]);
    expect(error?.cause).toContain('so HelmRelease default/widgets is never created');
  });

  it('is not linked to a chart that has the kind in the middle of its name', async () => {
    const [error] = await errorsIn([
      ...release('default/descheduler', 'descheduler', '1.0.0'),
      object('example.com/v1', 'Schedule', 'default/nightly'),
    ]);
    expect(error?.message).toContain('nothing provides kind Schedule');
  });

  it('names no provider of a namespace that nothing is named after', async () => {
    const [error] = await errorsIn([...release('default/platform', 'platform', '1.0.0'), configMap('shop/settings')]);
    expect(error?.cause).toBe('Nothing that we can see provides it, and what we cannot see comes too late.');
    expect(error?.help).toBe('add a Namespace shop to Kustomization flux-system/app');
  });

  it('points to a chart whose namespace is named after the kind', async () => {
    const [error] = await errorsIn([
      object('v1', 'Namespace', 'widget'),
      ...release('widget/connect', 'connect', '1.0.0'),
      widget('default/one'),
    ]);
    expect(error?.cause).toContain('HelmRelease widget/connect, whose chart we cannot see, may have the CRD');
  });

  it('says that the provider lacks its own kind', async () => {
    const errors = await errorsIn([subscription, widget('default/one')]);
    expect(errors.find(({ message }) => message.includes('Widget'))?.cause).toMatch(
      /^Subscription default\/widget-operator may bring it.* the kind Subscription either/,
    );
  });

  it('says that the chart leaves its CRDs out', async () => {
    const [error] = await errorsIn([
      ...release('default/cert-manager', 'cert-manager', '1.0.0'),
      object('cert-manager.io/v1', 'ClusterIssuer', 'main'),
    ]);
    expect(error?.help).toMatch(/^\(1\) set installCRDs: true/);
  });

  it('is not linked to the name of a branch', async () => {
    const source = { repoURL: 'https://git.test/other.git', targetRevision: 'queue-fix' };
    const { findings } = await check({ ...ROOT, 'apps/all.yaml': [app('shop', { source }), QUEUE] } as Files);
    expect(findings[0]?.message).toMatch(/nothing .*provides kind Queue/);
  });
});

it('says that a release lives in the namespace that it would create', async () => {
  const [error] = await errorsIn(
    release('shop/web', 'web', '1.0.0', { targetNamespace: 'shop', install: { createNamespace: true } }),
  );
  expect(error?.cause).toContain('HelmRelease shop/web lives in the namespace that it would create');
});

it('blames the path of a chart that is not there', async () => {
  const sourceRef = { kind: 'GitRepository', name: 'flux-system', namespace: 'flux-system' };
  const [error] = await errorsIn(release('default/web', 'web', '', { chart: { spec: { chart: './web', sourceRef } } }));
  expect(error?.label).toBe('there is no chart at this path');
});

it('reads the pages in .github/docs for what is applied by hand', async () => {
  const variables = { postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'variables' }] } };
  const { findings } = await cluster([kustomization('app', variables)], {
    'app/variables.yaml': configMap('flux-system/variables'),
    '.github/docs/setup.md': '```sh\nkubectl apply -f app/variables.yaml\n```\n',
  });
  expect(findings.map(({ severity }) => severity)).toEqual(['warning']);
});

describe('a cycle', () => {
  it('is closed where one unit waits for its own object', async () => {
    const { findings } = await check({
      'bootstrap/root.yaml': app('root', { project: 'own', source: { path: 'apps' } }),
      'apps/all.yaml': [
        argo('AppProject', 'own', { sourceRepos: ['*'], destinations: [{ server: '*', namespace: '*' }] }),
        app('shop'),
      ],
      'shop/all.yaml': configMap('shop/settings'),
    } as Files);
    expect(findings.map(({ cause }) => cause).join()).toContain('only afterwards, from Application argocd/root itself');
  });

  it('ends where it returns to the unit that cannot look its kinds up', async () => {
    const spec = {
      template: {
        spec: { serviceAccountName: 'setup', restartPolicy: 'Never', containers: [{ name: 'a', image: 'a' }] },
      },
    };
    const metadata = { annotations: { 'argocd.argoproj.io/hook': 'PreSync' } };
    const hooks = [
      object('batch/v1', 'Job', 'setup', { metadata, spec }),
      object('v1', 'ServiceAccount', 'setup', { metadata }),
    ];
    const { findings } = await check({
      ...ROOT,
      'apps/all.yaml': [app('one'), app('two')],
      'one/all.yaml': [CRD, widget('a'), ...hooks],
      'two/all.yaml': [crd('Widget'), QUEUE, ...hooks],
    } as Files);
    expect(findings[0]?.cause).toMatch(/^This is a cycle: [^;]+; [^;]+$/);
  });
});
