import { describe, expect, it } from 'vitest';
import { checked, crd, kustomization, object, widget } from '../support/repos.ts';

describe('a Flux root that is applied by hand', () => {
  const root = kustomization('flux-system', { path: './clusters/main' });
  const source = object('source.toolkit.fluxcd.io/v1', 'GitRepository', 'flux-system/flux-system', {
    spec: { interval: '1m', url: 'https://git.example.test/acme/fleet' },
  });
  const rest = { 'clusters/main/widget.yaml': widget('default/one'), 'kinds/crd.yaml': crd('Widget') };

  it('brings the Kustomizations of its file with it', async () => {
    const { findings } = await checked({ ...rest, 'clusters/main/sync.yaml': [source, root, kustomization('kinds')] });
    expect(findings.filter(({ severity }) => severity === 'error')).toEqual([]);
  });

  it('does not bring those of another file', async () => {
    const files = { 'clusters/main/sync.yaml': [source, root], 'clusters/main/kinds.yaml': kustomization('kinds') };
    expect((await checked({ ...rest, ...files })).verdict).toBe('stuck');
  });
});

describe('helmfile', () => {
  const state = (environments: string[], release: string): string =>
    `environments:\n${environments.map((name) => `  ${name}: {}\n`).join('')}---\nreleases:\n- name: ${release}\n  chart: oci://charts.example.test/${release}\n`;

  it.each(['- path: ', '- '])('follows a templated path after "%s" in a file without .gotmpl', async (item) => {
    const { clusters } = await checked({
      'helmfile.yaml': `environments:\n  east: {}\n  west: {}\n---\nhelmfiles:\n${item}parts/{{ .Environment.Name }}/helmfile.yaml\n`,
      'parts/east/helmfile.yaml': state(['east'], 'shop'),
      'parts/west/helmfile.yaml': state(['west'], 'shop'),
    });
    expect(clusters.map(({ entry, units }) => [entry, units])).toEqual([
      ['helmfile.yaml#east', 1],
      ['helmfile.yaml#west', 1],
    ]);
  });

  it('joins the layers in one folder, where one knows fewer environments', async () => {
    const { clusters } = await checked({
      'deploy/helmfile.yaml': state(['east', 'west'], 'shop'),
      'deploy/helmfile-clusters.yaml': state(['east'], 'ingress'),
    });
    expect(clusters.map(({ entry, units }) => [entry, units])).toEqual([
      ['deploy#east', 2],
      ['deploy#west', 1],
    ]);
  });
});
