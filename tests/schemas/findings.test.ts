import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { builtInViolations } from '../../src/kube/schema/built-in/index.ts';
import { inspect, secretValuesIn } from '../../src/kube/schema/inspect.ts';
import { serverErrorOf } from '../../src/kube/schema/server-error.ts';
import { coldstart } from '../support/cli.ts';
import { cluster, configMap, crd, deployment, kustomization, object } from '../support/repos.ts';

const flux = (objects: object[], files = {}) => cluster([kustomization('app')], { 'app/all.yaml': objects, ...files });
const widgets = (spec: object) => {
  const schema = { openAPIV3Schema: { type: 'object', properties: { spec: { type: 'object', ...spec } } } };
  return crd('Widget', { versions: [{ name: 'v1', served: true, storage: true, schema }] });
};
const widget = (spec: object) => object('example.com/v1', 'Widget', 'default/one', { spec });
const SIZED = widgets({ required: ['size'], properties: { size: { type: 'integer' } } });
const service = (name: string) =>
  object('v1', 'Service', `default/${name}`, { spec: { type: 'NodePort', ports: [{ port: 80, nodePort: 30080 }] } });
const WEBHOOK = object('admissionregistration.k8s.io/v1', 'MutatingWebhookConfiguration', 'fill', {
  webhooks: [
    {
      name: 'fill.example.com',
      sideEffects: 'None',
      admissionReviewVersions: ['v1'],
      clientConfig: { url: 'https://fill.example.com' },
      rules: [{ apiGroups: ['example.com'], apiVersions: ['*'], operations: ['CREATE'], resources: ['widgets'] }],
    },
  ],
});

describe('under Flux', () => {
  it.each([
    ['a required field', [SIZED, widget({})], ['error invalid-object Widget/one Kustomization/app']],
    [
      'one that a webhook may fill',
      [SIZED, WEBHOOK, widget({})],
      ['warning invalid-object Widget/one Kustomization/app'],
    ],
    [
      'a redacted value',
      [SIZED, widget({ size: 'REDACTED' })],
      ['warning invalid-object Widget/one Kustomization/app'],
    ],
    ['a placeholder', [SIZED, widget({ size: '<size>' })], ['warning invalid-object Widget/one Kustomization/app']],
    [
      'a misspelled Pod Security level',
      [
        {
          ...object('v1', 'Namespace', 'a'),
          metadata: { name: 'a', labels: { 'pod-security.kubernetes.io/warn': 'Baseline' } },
        },
      ],
      ['error invalid-object Namespace/a Kustomization/app'],
    ],
    [
      'a local volume on no node',
      [
        object('v1', 'PersistentVolume', 'a', {
          spec: { capacity: { storage: '1Gi' }, accessModes: ['ReadWriteOnce'], local: { path: '/a' } },
        }),
      ],
      ['warning invalid-object PersistentVolume/a Kustomization/app'],
    ],
    ['an encrypted value', [SIZED, widget({ size: 'ENC[secret]' })], []],
    [
      'a field that is dropped',
      [deployment('default/web', { nodeSelecter: {} })],
      ['warning dropped-field Deployment/web Kustomization/app'],
    ],
    [
      'one node port twice',
      [service('a'), service('b')],
      ['error invalid-object Service/b Service/a Kustomization/app'],
    ],
  ])('%s', async (_, objects, expected) => {
    expect((await flux(objects)).brief).toEqual(expected);
  });

  const named = (name: string) => object('v1', 'Service', `default/${name}`, { spec: { ports: [{ port: 80 }] } });

  it.each([
    ['web.api', 'error'],
    ['2048-game', 'warning'],
  ])('a Service named %s gets the words of the server', async (name, severity) => {
    const clusterError = expect.stringContaining(`Invalid value: "${name}": a DNS-1035 label must`);
    expect((await flux([named(name)])).findings).toMatchObject([{ severity, clusterError }]);
  });

  it('fix corrects a spelling and adds quotes', async () => {
    const { root, findings } = await flux([SIZED, widget({ sise: 1 }), configMap('default/ports', { web: 8080 })]);
    expect(findings.map(({ help }) => help).sort()).toEqual(['did you mean size?', 'put the value in quotes']);
    expect((await coldstart(['fix', '--offline', '--write', '--fresh'], { cwd: root })).status).toBe(0);
    expect(readFileSync(join(root, 'app/all.yaml'), 'utf8')).toMatch(/ size: 1\n.* web: ["']8080["']/s);
  });
});

it('words a repeated value as the server does', () => {
  const volumes = ['a', 'b', 'b'].map((name) => ({ name, emptyDir: {} }));
  const volumeMounts = ['a', 'b'].map((name) => ({ name, mountPath: '/data' }));
  const web = deployment('default/web', { volumes }, { volumeMounts });
  const errors = builtInViolations(web)
    .filter(({ type }) => type === 'invalid')
    .map((each) => serverErrorOf(web, each, 'lenient').split('template.spec.')[1]);
  expect(errors.sort()).toEqual([
    'containers[0].volumeMounts[1].mountPath: Invalid value: "/data": must be unique',
    'volumes[2].name: Duplicate value: "b"',
  ]);
});

it("keeps no Secret's value of a chart, nor what looks like one", () => {
  const secret = object('v1', 'Secret', 'login', { data: { word: btoa('sesame') } });
  const resource = widget({ greeting: 'sesame', password: 'plain', generated: 'a8F3kQ92xL', mode: 'Fast' });
  const kept = JSON.stringify(inspect(resource, [], secretValuesIn([secret])));
  expect(kept).toContain('Fast');
  expect(kept).not.toMatch(/sesame|plain|a8F3/);
});
