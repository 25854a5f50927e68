// Where something can come about in two ways, a fault in one of them is not the whole story.

import { expect, it } from 'vitest';
import { app, CRD, check, hook, QUEUE, ROOT, wave, workload } from '../argocd/support.ts';
import { helmOnPath } from '../support/programs.ts';
import { checked, cluster, configMap, crd, kustomization, object, widget } from '../support/repos.ts';

it('doubts the settings of a Kustomization that two others write differently', async () => {
  const decryption = { provider: 'sops', secretRef: { name: 'age' } };
  const patches = [
    { target: { name: 'shop' }, patch: JSON.stringify([{ op: 'add', path: '/spec/decryption', value: decryption }]) },
  ];
  const severities = async (spec: object) =>
    (
      await cluster([kustomization('shop'), kustomization('apps', spec)], {
        'apps/shop.yaml': kustomization('shop'),
        'shop/keys.yaml': object('v1', 'Secret', 'default/keys', {
          data: { a: 'ENC[AES256_GCM,data:a]' },
          sops: { version: '3' },
        }),
      })
    ).findings.flatMap(({ rule, severity }) => (rule === 'missing-decryption' ? severity : []));
  expect(await severities({})).toEqual(['error']);
  expect(await severities({ patches })).toEqual(['warning']);
});

it.skipIf(!helmOnPath())("allows that an older Kustomize renders a chart in the patch's namespace", async () => {
  const severities = async (name: string) =>
    (
      await checked({
        'README.md': 'This runs our shop. '.repeat(10),
        'kustomization.yaml': 'namespace: default\nresources: [shop]\n',
        'shop/kustomization.yaml': 'namespace: shop\nhelmCharts: [{name: app}]\npatches: [{path: patch.yaml}]\n',
        'shop/patch.yaml': object('v1', 'ConfigMap', name),
        'shop/charts/app/Chart.yaml': 'apiVersion: v2\nname: app\nversion: 1.0.0\n',
        'shop/charts/app/values.yaml': '{}\n',
        'shop/charts/app/templates/map.yaml':
          'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: map\n  namespace: {{ .Release.Namespace }}\n',
      })
    ).findings.map(({ severity }) => severity);
  expect(await severities('map')).toEqual(['warning']);
  expect(await severities('other')).toEqual(['error']);
});

it('blames no wave for a cycle between two look-ups of kinds', async () => {
  const { findings } = await check({
    ...ROOT,
    'apps/all.yaml': [app('one'), app('two')],
    'one/all.yaml': [
      ...[-4, -3, -2, -1].map((number) => hook('PreSync', wave(number, configMap(`one/map${number}`)))),
      hook('PreSync', workload('Job', 'prepare')),
      CRD,
      widget('one/w'),
    ],
    'two/all.yaml': [crd('Widget'), QUEUE],
  });
  const causes = findings.filter(({ severity }) => severity === 'error').map(({ cause }) => cause);
  expect(causes).toEqual([expect.stringMatching(/^This is a cycle/)]);
});

it.each([
  ['{{.DIR}}/{{.cluster}}/shop/vars', 'warning'],
  ['{{.DIR}}/{{.cluster}}/other/vars', 'error'],
])('allows that a recipe which applies %s brings the variables', async (path, severity) => {
  const { findings } = await cluster(
    [
      kustomization('shop', { postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'settings' }] } }),
      kustomization('vars', { path: './shop/vars', dependsOn: [{ name: 'shop' }] }),
    ],
    {
      'shop/kustomization.yaml': 'resources: []\n',
      'shop/vars/settings.yaml': configMap('flux-system/settings'),
      'Taskfile.yaml': `version: '3'\ntasks:\n  up:\n    cmds:\n      - kubectl apply -f ${path}\n`,
    },
  );
  expect(findings.map((finding) => finding.severity)).toEqual([severity]);
});
