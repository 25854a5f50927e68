import { describe, expect, it } from 'vitest';
import { helmOnPath } from '../support/programs.ts';
import { checked, configMap, deployment, entries, type Files } from '../support/repos.ts';

const found = async (files: Files) => {
  const { clusters, passedOver } = await checked(files);
  return [entries(clusters), entries(passedOver)];
};
const each = (names: string[], files: (name: string) => Files): Files => Object.assign({}, ...names.map(files));
const app = (folder: string, name: string) => ({
  [`${folder}/kustomization.yaml`]: { resources: ['all.yaml'] },
  [`${folder}/all.yaml`]: deployment(`default/${name}`),
});
const apps = (...names: string[]) => each(names, (name) => app(`apps/${name}`, name));
const chart = (name: string) => ({
  [`charts/${name}/Chart.yaml`]: { apiVersion: 'v2', name, version: '1.0.0' },
  [`charts/${name}/templates/map.yaml`]: configMap(`default/${name}`),
});

describe('names that start like an environment', () => {
  it.each([[['dev-tools', 'live-stream', 'stage-manager']], [['dev-wiki', 'live-scores', 'mail', 'shop']]])(
    'are apps in %s',
    async (names) => expect(await found(apps(...names))).toEqual([['apps'], []]),
  );

  it.each([[['dev-lab', 'prod-metal']], [['dev-shop', 'live-shop']], [['dev-local', 'live-aws']]])(
    'are environments in %s',
    async (names) => expect((await found(apps(...names, 'mail', 'dns')))[0]).toHaveLength(2),
  );

  it.skipIf(!helmOnPath())('are apps among charts', async () => {
    expect(await found(each(['dev-wiki', 'mail', 'shop'], chart))).toEqual([['charts'], []]);
  });
});

describe('plain files named after environments', () => {
  const files = (...names: string[]) => each(names, (name) => ({ [`k8s/${name}.yaml`]: deployment('default/shop') }));

  it('are a cluster each', async () => {
    expect(await found(files('prod', 'staging'))).toEqual([['k8s/prod.yaml', 'k8s/staging.yaml'], []]);
  });

  it('share the other files', async () => {
    const { clusters } = await checked({ ...files('shop-dev', 'shop-prod'), 'k8s/map.yaml': configMap('default/map') });
    expect(entries(clusters)).toEqual(['k8s#dev', 'k8s#prod']);
    expect(JSON.stringify(clusters[0])).toContain('k8s/map.yaml');
    expect(JSON.stringify(clusters[0])).not.toContain('shop-prod');
  });

  it('are one cluster if they have no workloads, or a command applies the folder', async () => {
    const maps = each(['prod', 'staging'], (name) => ({ [`k8s/${name}.yaml`]: configMap(`default/${name}`) }));
    expect(await found(maps)).toEqual([['k8s'], []]);
    expect(await found({ ...files('prod', 'staging'), 'up.sh': 'kubectl apply -f k8s\n' })).toEqual([['k8s'], []]);
  });
});

it('passes over a base that nothing lists, unless a command applies it', async () => {
  const files = each(['base', 'dev', 'prod'], (name) => app(`overlays/${name}`, 'shop'));
  expect(await found(files)).toEqual([['overlays/dev', 'overlays/prod'], ['overlays/base']]);
  expect((await found({ ...files, 'up.sh': 'kubectl apply -k overlays/base\n' }))[0]).toContain('overlays/base');
});

it.skipIf(!helmOnPath())('makes no second cluster of what a script applies along with a chart', async () => {
  const script = 'helm upgrade --install shop ./charts/shop\nkubectl apply -k extras\n';
  expect(await found({ ...chart('shop'), ...app('extras', 'cache'), 'up.sh': script })).toEqual([
    ['charts/shop'],
    ['extras'],
  ]);
});
