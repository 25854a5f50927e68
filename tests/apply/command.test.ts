import { once } from 'node:events';
import { symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { delimiter, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { hasApiServer } from '../support/api-server.ts';
import { CLI, coldstart } from '../support/cli.ts';
import { program } from '../support/programs.ts';
import { folderWith } from '../support/scratch.ts';
import { linesOf, useCluster } from './cluster.ts';
import { configMap, crd, custom, deployment, namespace, object, stream } from './objects.ts';

describe.skipIf(!hasApiServer)('coldstart apply', () => {
  const cluster = useCluster();
  const applyIn = (cwd: string, ...args: string[]) =>
    coldstart(['apply', ...args], { cwd, env: cluster.server.env, programs: ['helm4'] });
  const liveMap = (name: string, space = 'default') =>
    cluster.server.get(`/api/v1/namespaces/${space}/configmaps/${name}`);

  test("names the cluster and prints kubectl's lines", async () => {
    const text = 'tab\t delete\u007f next\u0085 é 🙂';
    const first = await cluster.apply([configMap('lines', undefined, { text })]);
    expect(linesOf(first.stderr)[0]).toBe(`Applying 1 object on context test (${cluster.server.url})`);
    expect(first.stdout).toBe('configmap/lines created\n');
    expect((await liveMap('lines')).data).toEqual({ text });
    expect((await cluster.apply([configMap('lines')], '--server-side=true', '--validate')).stdout).toBe(
      'configmap/lines configured\n',
    );
    const twice = [configMap('lines', 'default', { replaced: 'by the next' }), configMap('lines')];
    expect((await cluster.apply(twice, '--server-side')).stdout).toBe('configmap/lines unchanged\n');
  });

  test('reads folders, with -R, -l and -n', async () => {
    const labelled = (name: string, tier: string) => ({ ...configMap(name), metadata: { name, labels: { tier } } });
    const folder = folderWith({
      'my files/a.yml': `\ufeff${stream([labelled('a', 'web'), labelled('b', 'db')]).replaceAll('\n', '\r\n')}`,
      'my files/deeper/c.json': JSON.stringify(labelled('c', 'web')),
      'my files/notes.txt': 'not a manifest',
    });
    const flags = ['-f', 'my files', '-l', 'tier in (web)', '-n', 'kube-public'];
    expect((await applyIn(folder, ...flags)).stdout).toBe('configmap/a created\n');
    expect(linesOf((await applyIn(folder, ...flags, '-R')).stdout).sort()).toEqual([
      'configmap/a unchanged',
      'configmap/c created',
    ]);
    expect((await liveMap('c', 'kube-public')).kind).toBe('ConfigMap');

    symlinkSync(join(folderWith({ 'far.yaml': '' }), 'far.yaml'), join(folder, 'my files/far.yaml'));
    expect(await applyIn(folder, ...flags)).toMatchObject({ status: 2, stderr: expect.stringContaining('far.yaml') });
  });

  test('reads a URL afresh each time, and never from a cache', async () => {
    const secret = object('v1', 'Secret', 'fetched', undefined, { stringData: { key: 'value' } });
    const web = createServer((_, response) => response.end(stream([secret])));
    await once(web.listen(0, '127.0.0.1'), 'listening');
    const url = `http://127.0.0.1:${(web.address() as AddressInfo).port}/bundle.yaml`;
    expect((await applyIn(folderWith(), '-f', url)).stdout).toBe('secret/fetched created\n');
    await once(web.close(), 'close');
    expect(await applyIn(folderWith(), '-f', url)).toMatchObject({ status: 2, stdout: '' });
  });

  test.skipIf(!program('helm4'))('builds a kustomization, and its charts when asked', async () => {
    const folder = folderWith({
      'base/kustomization.yaml': 'resources: [widget.yaml]',
      'base/widget.yaml': stream([custom('built.example.com', 'one')]),
      'top/kustomization.yaml': 'resources: [../base]\nhelmCharts: [{name: ops, releaseName: ops, includeCRDs: true}]',
      'top/charts/ops/Chart.yaml': 'apiVersion: v2\nname: ops\nversion: 1.0.0',
      'top/charts/ops/values.yaml': 'password: whole',
      'top/charts/ops/crds/widgets.yaml': stream([crd('built.example.com')]),
      'top/charts/ops/templates/secret.yaml': stream([
        object('v1', 'Secret', 'charted', undefined, { stringData: { password: '{{ .Values.password }}' } }),
      ]),
    });
    const top = join(folder, 'top');
    expect(await applyIn(top, '-k', '.')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('--enable-helm'),
    });
    expect((await applyIn(top, '-k', '.', '--enable-helm')).stderr).toContain('3 objects: 3 created.');
    expect((await cluster.server.get('/api/v1/namespaces/default/secrets/charted')).data).toEqual({
      password: btoa('whole'),
    });
  });

  test("sends a generator's real values, and names a base's file from the working folder", async () => {
    const folder = folderWith({
      'base/kustomization.yaml': 'resources: [settings.yaml]',
      'base/settings.yaml': stream([configMap('based', 'elsewhere')]),
      'top/kustomization.yaml': `resources: [../base]
secretGenerator: [{name: made, literals: [key=real], options: {disableNameSuffixHash: true}}]`,
    });
    expect((await applyIn(join(folder, 'top'), '-k', '.')).stderr).toContain('--> ../base/settings.yaml:6:14');
    expect((await applyIn(folder, '-k', 'top', '--root', 'top')).status).toBe(1);
    await cluster.apply([namespace('elsewhere')]);
    expect((await applyIn(folder, '-k', 'top')).status).toBe(0);
    expect((await cluster.server.get('/api/v1/namespaces/default/secrets/made')).data).toEqual({ key: btoa('real') });
  });

  test('works as a kubectl plugin', async () => {
    const bin = folderWith();
    writeFileSync(join(bin, 'kubectl-coldstart'), `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`, {
      mode: 0o755,
    });
    const options = { input: stream([configMap('plugged')]), env: { PATH: bin + delimiter + process.env.PATH } };
    expect((await cluster.server.kubectl(['coldstart', 'apply', '-f', '-'], options)).stdout).toBe(
      'configmap/plugged created\n',
    );
    expect((await cluster.server.kubectl(['coldstart', 'apply', '--help'], options)).stdout).toContain(
      'kubectl coldstart apply',
    );
  });

  test.each([
    ['client', []],
    ['server', ['--server-side']],
  ])('takes over from %s-side kubectl, and leaves the fields of others alone', async (name, flags) => {
    const [old, next] = [
      { kept: '1', changed: 'old', dropped: '1' },
      { kept: '1', changed: 'new' },
    ];
    const sidecar = { containers: ['side', name].map((each) => ({ name: each, image: each })) };
    await cluster.kubectlApply([configMap(name, 'default', old), deployment(name, 'default', sidecar)], ...flags);
    await cluster.server.send('PATCH', `/api/v1/namespaces/default/configmaps/${name}`, { data: { theirs: '1' } });
    const wanted = [configMap(name, 'default', next), deployment(name, 'default')];
    expect((await cluster.apply(wanted, '--dry-run=server')).stderr).toContain('2 configured');
    expect((await liveMap(name)).data.changed).toBe('old');

    expect((await cluster.apply(wanted)).stderr).toContain('2 configured');
    const { data, metadata } = await liveMap(name);
    expect(data).toEqual({ ...next, theirs: '1' });
    expect(JSON.stringify(metadata)).not.toMatch(/client-side|last-applied/);
    const { spec } = await cluster.server.get(`/apis/apps/v1/namespaces/default/deployments/${name}`);
    expect(spec.template.spec.containers).toHaveLength(1);
    expect((await cluster.apply(wanted)).stderr).toContain('2 unchanged');
    expect((await cluster.kubectlApply([configMap(name, 'default', old)], ...flags)).status).toBe(0);
  });

  test("another manager's field is a conflict until it is forced", async () => {
    await cluster.kubectlApply([configMap('shared', 'default', { a: '1', b: '1' })], '--server-side');
    const mine = [configMap('shared', 'default', { a: '2' })];
    expect(await cluster.apply(mine, '--field-manager', 'ci')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('--force-conflicts'),
    });
    expect((await cluster.apply(mine, '--field-manager', 'ci', '--force-conflicts')).status).toBe(0);
    expect((await liveMap('shared')).data).toEqual({ a: '2', b: '1' });
  });

  test.each([
    ['no matches for kind "Widget" in version "absent.example.com/v1"', ':2:7', [custom('absent.example.com', 'a')]],
    ['namespaces "nowhere" not found', ':5:14', [configMap('a', 'nowhere')]],
    ['use apiVersion batch/v1', ':2:7', [object('batch/v1beta1', 'CronJob', 'a')]],
    ['did you mean Widget?', ':2:7', [custom('typo.example.com', 'a', undefined, 'Widgte'), crd('typo.example.com')]],
    ['its CRD serves only v1', ':2:7', [object('old.example.com/v0', 'Widget', 'a'), crd('old.example.com')]],
    ['no matches for kind "HelmRelease"', ':2:7', [object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'a')]],
    ['is not a string', ':5:14', [{ ...configMap('a'), metadata: { name: 'a', namespace: 2024 } }]],
    ['has no kind', ':1:1', [{ apiVersion: 'v1' }]],
    ['cannot be sent exactly', ':6:9', [custom('big.example.com', 'a', undefined, 'Widget', { size: 2 ** 60 })]],
    ['does not match -n default', ':5:14', [configMap('a', 'kube-public')], '-n', 'default'],
  ])('refuses before the first write: %s', async (message, place, objects, ...flags) => {
    const folder = folderWith({ 'in.yaml': stream([...objects, namespace('untouched')]).slice('---\n'.length) });
    const { status, stdout, stderr } = await applyIn(folder, '-f', 'in.yaml', ...(flags as string[]));
    expect({ status, stdout }).toEqual({ status: 1, stdout: '' });
    expect(stderr).toContain(message);
    expect(stderr).toContain(`--> in.yaml${place}`);
    expect(await cluster.exists('/api/v1/namespaces/untouched')).toBe(false);
  });

  test.each([
    ['nothing to apply', []],
    ['cannot read absent.yaml', ['-f', 'absent.yaml']],
    ['no objects passed to apply', ['-f', '-']],
    ['is not a label selector', ['-f', '-', '-l', 'a in b']],
    ['with its unit', ['-f', '-', '--timeout', '5']],
  ])('cannot run: %s', async (message, args) => {
    expect(await applyIn(folderWith(), ...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  });

  test('a name stays text, in our words and in those of the server', async () => {
    const name = '::error::forged \u001b[2J ##[error]x';
    const odd = [crd('text.example.com', name), object('text.example.com/v1', name, 'one'), configMap(name)];
    for (const mode of ['client', 'server', 'none']) {
      const { stdout, stderr } = await cluster.apply(odd, `--dry-run=${mode}`);
      expect(stdout + stderr).toContain('forged');
      expect(stdout + stderr).not.toMatch(/(?!\n)\p{Cc}|##\[|^\s*::/mu);
    }
  });

  test('dry runs write nothing, and say what they could not try', async () => {
    const objects = [
      custom('dry.example.com', 'one', 'dry'),
      configMap('inner', 'dry'),
      crd('dry.example.com'),
      namespace('dry'),
    ];
    expect(linesOf((await cluster.apply(objects, '--dry-run=client')).stdout)).toEqual([
      'At once:',
      '  CustomResourceDefinition widgets.dry.example.com',
      '  Namespace dry',
      'Then:',
      '  Widget dry/one, after kind Widget (dry.example.com/v1), Namespace dry',
      '  ConfigMap dry/inner, after Namespace dry',
    ]);
    const { status, stdout } = await cluster.apply(objects, '--dry-run=server');
    expect(status).toBe(0);
    expect(linesOf(stdout).sort()).toEqual([
      'configmap/inner not tried: Namespace dry does not exist yet',
      'customresourcedefinition.apiextensions.k8s.io/widgets.dry.example.com created (server dry run)',
      'namespace/dry created (server dry run)',
      'widget.dry.example.com/one not tried: kind Widget (dry.example.com/v1) does not exist yet',
    ]);
    expect(await cluster.exists('/api/v1/namespaces/dry')).toBe(false);
    expect((await cluster.apply([configMap('Invalid_Name')], '--dry-run=server')).status).toBe(1);
  });
});
