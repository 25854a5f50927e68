import { expect, it } from 'vitest';
import { helmOnPath } from '../support/programs.ts';
import { checked, configMap, entries, kustomization, namespace, object } from '../support/repos.ts';

const app = { 'app/all.yaml': [namespace('shop'), configMap('shop/settings')] };
const application = (name: string, target = name) =>
  object('argoproj.io/v1alpha1', 'Application', `argocd/${name}`, {
    spec: {
      project: 'default',
      source: { repoURL: 'https://git.example.test/acme/other', path: `charts/${name}` },
      destination: { server: 'https://kubernetes.default.svc', namespace: target },
    },
  });
const wrapped = {
  ...app,
  'clusters/prod/app.yaml': kustomization('app'),
  'clusters/ci/prod.yaml': kustomization('prod', { path: './clusters/prod' }),
};

it('checks the cluster that a folder for tests wraps', async () => {
  const result = await checked({ ...wrapped, 'clusters/prod/flux-system/ns.yaml': namespace('flux-system') });
  expect([entries(result.clusters), entries(result.passedOver)]).toEqual([['clusters/prod'], ['clusters/ci']]);
});

it('checks both if neither has a Flux of its own', async () => {
  expect(entries((await checked(wrapped)).clusters)).toEqual(['clusters/ci', 'clusters/prod']);
});

it('joins the layers of each environment despite the variants of a loose Application', async () => {
  const layers = ['shop', 'mesh'].flatMap((name) =>
    ['prod', 'qa'].map((stage) => [`${name}/${stage}/all.yaml`, [application(name), application(`${name}-db`)]]),
  );
  const result = await checked({
    ...Object.fromEntries(layers),
    'wiki/small.yaml': application('wiki'),
    'wiki/large.yaml': application('wiki'),
  });
  expect(entries(result.clusters)).toEqual(['.#prod', '.#qa']);
  expect(entries(result.passedOver)).toEqual(['wiki/large.yaml', 'wiki/small.yaml']);
});

it.skipIf(!helmOnPath()).each([
  ['-f root/values-$STAGE.yaml -f root/values-first.yaml', ['root/values-dev.yaml']],
  ['-f root/values-dev.yaml -f root/values-first.yaml', ['root/values-dev.yaml']],
  ['-f root/values.yaml -f root/values-first.yaml', ['root/values-dev.yaml', 'root/values-first.yaml']],
])('tells the environments from helm install %s', async (flags, clusters) => {
  const result = await checked({
    'root/Chart.yaml': 'apiVersion: v2\nname: root\nversion: 1.0.0\n',
    'root/values.yaml': 'target: none\n',
    'root/values-dev.yaml': 'target: dev\n',
    'root/values-first.yaml': 'target: first\n',
    'root/templates/shop.yaml': application('shop', 'shop-{{ .Values.target }}'),
    'up.sh': `helm install root ./root ${flags}\n`,
  });
  expect(entries(result.clusters)).toEqual(clusters);
});
