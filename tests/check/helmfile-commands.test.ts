import { describe, expect, it } from 'vitest';
import { checked, configMap, crd, type Files, widget } from '../support/repos.ts';

const clustersOf = async (files: Files) => (await checked(files)).clusters.map(({ entry }) => entry);
const state = (name: string, chart = './app') =>
  `releases:\n- {name: "${name}", namespace: default, chart: ${chart}}\n`;

describe('a Helmfile release that comes before its provider', () => {
  const severityWith = async (script: string, more: Files = {}) => {
    const { findings } = await checked({
      'helmfile.yaml': `${state('shop')}- {name: kinds, namespace: default, chart: ./kinds, needs: [shop]}\n`,
      'app/all.yaml': widget('one'),
      'kinds/all.yaml': crd('Widget'),
      'deploy.sh': script,
      ...more,
    });
    return findings.find(({ rule }) => rule === 'missing-kind')?.severity;
  };
  const PICKED = 'helmfile -l name=kinds sync\nhelmfile --selector name=shop apply\n';

  it.each([PICKED, 'helmfile -l name=kinds sync\nhelmfile sync\n'])('is a warning with %j', async (script) => {
    expect(await severityWith(script)).toBe('warning');
  });

  it.each([
    'helmfile sync\nhelmfile -l name=kinds sync\n',
    'helmfile -l name=NAME sync\nhelmfile sync\n',
    PICKED.replaceAll('helmfile', 'helmfile -f other.yaml'),
  ])('is an error with %j', async (script) => {
    expect(await severityWith(script)).toBe('error');
  });

  it('is an error if the config rules out steps by hand', async () => {
    expect(await severityWith(PICKED, { 'coldstart.toml': 'complete = true\n' })).toBe('error');
  });
});

it('finds a Helmfile environment under a condition, beside one that is declared plainly', async () => {
  const environments = 'environments:\n  dev: {}\n{{ if eq .Environment.Name "prod" }}\n  prod: {}\n{{ end }}\n';
  const files = { 'helmfile.yaml.gotmpl': `${environments}---\n${state('shop')}`, 'app/all.yaml': configMap('shop') };
  expect(await clustersOf(files)).toEqual(['helmfile.yaml.gotmpl#dev', 'helmfile.yaml.gotmpl#prod']);
});

describe('a Helmfile environment that is a bare name', () => {
  const files: Files = {
    'helmfile.yaml': `environments: {main: {}, cloud: {}}\n---\n${state('shop')}`,
    'app/all.yaml': configMap('shop'),
    'values/main/shop.yaml': 'size: 1\n',
    'values/cloud/.keep': '',
    'README.md': 'helmfile -e main sync\n',
  };

  it('is passed over beside one that is deployed and has files', async () => {
    expect(await clustersOf(files)).toEqual(['helmfile.yaml#main']);
  });

  it.each<Files>([
    { 'values/cloud/shop.yaml': 'size: 2\n' },
    { 'values/all.gotmpl': 'large: {{ eq .Environment.Name "cloud" }}\n' },
  ])('stays with %o', async (more) => {
    expect(await clustersOf({ ...files, ...more })).toContain('helmfile.yaml#cloud');
  });
});

describe('Helmfile environments that a script deploys in turn', () => {
  const repository = (release: string, between = ''): Files => ({
    'helmfile.yaml.gotmpl': `environments: {dev: {}, prod: {}}\n---\n${state(release)}`,
    'app/all.yaml': configMap('shop'),
    Makefile: `all:\n\thelmfile -e dev sync\n${between}\thelmfile -e prod sync\n`,
  });
  const OWN = 'shop-{{ .Environment.Name }}';

  it('share a cluster', async () => {
    const { clusters } = await checked(repository(OWN));
    expect(clusters.map(({ entry, units }) => [entry, units])).toEqual([['helmfile.yaml.gotmpl', 2]]);
  });

  it.each([repository('shop'), repository(OWN, '\tkubectx prod\n')])('stay apart in case %#', async (files) => {
    expect(await clustersOf(files)).toHaveLength(2);
  });
});

it('passes over the helmfile of an app that no environment includes', async () => {
  const apps = ['mail', 'shop', 'wiki'];
  const list = `helmfiles: [${apps.map((name) => `../../apps/${name}/helmfile.yaml`).join(', ')}]\n`;
  const files = Object.fromEntries(
    [...apps, 'chat'].flatMap((name) => [
      [`apps/${name}/helmfile.yaml`, state(name)],
      [`apps/${name}/app/all.yaml`, configMap(name)],
    ]),
  );
  expect(await clustersOf({ ...files, 'env/east/helmfile.yaml': list, 'env/west/helmfile.yaml': list })).toEqual([
    'env/east/helmfile.yaml',
    'env/west/helmfile.yaml',
  ]);
});
