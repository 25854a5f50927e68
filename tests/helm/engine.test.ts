import { describe, expect, it } from 'vitest';
import { coldstart } from '../support/cli.ts';
import { program } from '../support/programs.ts';
import { folderWith } from '../support/scratch.ts';
import { chart, check, core, crd, hook, pod, webhook, widget, yaml } from './fixtures.ts';

const pinned = (version: string) => ({ 'coldstart.toml': `[[cluster]]\nentry = "app"\nversion = "${version}"\n` });

describe.skipIf(!program('helm4'))('a chart', () => {
  it('races its own crds/ under Helm 4, and may with no version', async () => {
    const files = chart('app', { crds: [crd()], templates: [widget()] });
    expect((await check({ ...files, ...pinned('3.19') })).outline).toEqual(['clean']);
    expect((await check({ ...files, ...pinned('4.2') })).outline).toEqual(['gives-up', 'warning missing-kind']);
    const { outline, findings } = await check(files);
    expect(outline).toEqual(['unknown', 'warning missing-kind']);
    expect(findings[0]?.help).toContain('--wait');
  });

  it('is told to move a templated CRD to crds/, with care for a running cluster', async () => {
    const { findings } = await check(chart('app', { templates: [crd(), widget()] }));
    expect(findings.map(({ help }) => help)).toEqual([
      expect.stringMatching(/resource-policy: keep.*\(2\) move the CRD.*holds no data.*\(2\) make the Widget/),
    ]);
  });

  it('races a templated CRD with a post-install hook', async () => {
    const { outline, findings } = await check(chart('app', { templates: [crd(), hook('post-install', widget())] }));
    expect(outline).toEqual(['gives-up', 'warning missing-kind']);
    expect(findings[0]?.clusterError).toContain('failed post-install');
  });

  it("is told to change an early hook's phase", async () => {
    const account = core('ServiceAccount', 'app');
    const { outline, findings } = await check(chart('app', { templates: [account, hook('pre-install', pod('app'))] }));
    expect(outline).toEqual(['gives-up', 'error early-hook']);
    expect(findings[0]?.help).toContain('post-install');
    expect((await check(chart('app', { templates: [account, hook('post-install', pod('app'))] }))).outline).toEqual([
      'clean',
    ]);
  });

  it('has no early hook for a volume that no container mounts', async () => {
    const using = async (volumeMounts: object[]) => {
      const containers = [{ name: 'main', image: 'example.com/main', volumeMounts }];
      const volumes = [{ name: 'settings', configMap: { name: 'settings' } }];
      const migrate = { ...core('Pod', 'migrate'), spec: { restartPolicy: 'Never', containers, volumes } };
      const templates = [core('ConfigMap', 'settings'), hook('pre-install', migrate)];
      return (await check(chart('app', { templates }))).outline;
    };
    expect(await using([{ name: 'settings', mountPath: '/settings' }])).toEqual(['gives-up', 'error early-hook']);
    expect((await using([])).join()).not.toContain('error');
  });

  it('meets its own webhook', async () => {
    const files = chart('app', { crds: [crd()], templates: [...webhook('x', 'default'), widget()] });
    expect((await check({ ...files, ...pinned('3') })).outline).toEqual(['gives-up', 'warning webhook-not-ready']);
  });

  it('takes -f, --set and -n, with --set last', async () => {
    const files = {
      ...chart('app', {
        templates: [core('ConfigMap', 'c', 'shop'), `{{ if .Values.on }}\n${yaml(widget())}{{ end }}`],
      }),
      'on.yaml': '"on": true\n',
    };
    expect((await check(files, 'app')).outline).toEqual(['stuck', 'error missing-namespace']);
    expect((await check(files, 'app', '-n', 'shop', '-f', 'on.yaml')).outline).toEqual(['stuck', 'error missing-kind']);
    expect((await check(files, 'app/Chart.yaml', '-n', 'shop', '--set', 'on=false', '-f', 'on.yaml')).outline).toEqual([
      'clean',
    ]);
  });

  it('that needs values fails only when it is named', async () => {
    const files = chart('app', { templates: ['{{ required "give a host" .Values.host }}'] });
    expect((await check(files)).outline).toEqual(['unknown']);
    expect((await check(files, 'app')).outline).toEqual(['stuck', 'error build-error']);
  });

  it('is not guessed inside another chart', async () => {
    const templates = [core('ConfigMap', 'a')];
    const { clusters } = await check({
      ...chart('app', { templates }),
      ...chart('app/charts/part', { templates: [core('Secret', 'a')] }),
    });
    expect(clusters.map(({ entry, engine }) => `${engine} ${entry}`)).toEqual(['helm app']);
  });

  it('refuses a values file that is not a map', async () => {
    const cwd = folderWith({ ...chart('app', {}), 'list.yaml': '- a\n' });
    const { status, stderr } = await coldstart(['check', '--offline', '--root', '.', 'app', '-f', 'list.yaml'], {
      cwd,
    });
    expect([status, stderr]).toEqual([2, 'error: list.yaml does not hold a map of values\n']);
  });
});
