import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { openBase } from '../../src/check/base.ts';
import { fix } from '../../src/fix/fix.ts';
import { type ApiServer, hasApiServer, startApiServer } from '../support/api-server.ts';
import { run } from '../support/cli.ts';
import { program } from '../support/programs.ts';
import { folderWith } from '../support/scratch.ts';
import {
  brief,
  chart,
  cli,
  commit,
  crd,
  edit,
  findingsSinceHead,
  hasHelm,
  KEEP,
  repository,
  SIZE,
  widget,
  yaml,
} from './support.ts';

describe.skipIf(!hasApiServer || !hasHelm || !program('helm3'))('on a real cluster', () => {
  let server: ApiServer;
  beforeAll(async () => {
    server = await startApiServer();
  });
  afterAll(() => server?.stop());

  describe.each(['helm3', 'helm4'] as const)('%s', (name) => {
    const binary = program(name);

    /** Each story has an API group and release names of its own. */
    function story(title: string, annotations = {}) {
      const group = `${title}.${name}.example.com`;
      const definition = crd('Widget', { group, annotations });
      const files = chart({ templated: [definition] });
      const root = folderWith(files);
      const helm = (...args: string[]) => run(binary, args, { cwd: root, env: server.env });
      const widgets = `/apis/${group}/v1/namespaces/default/widgets`;
      const crdPath = `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.${group}`;
      const [old, next] = [`${title}-${name}-old`, `${title}-${name}-new`];
      return {
        group,
        definition,
        files,
        root,
        helm,
        crdPath,
        old,
        next,
        install: (release: string, ...args: string[]) => helm('upgrade', '--install', release, './chart', ...args),
        adopt: (...args: string[]) =>
          cli(root, ['crds', 'adopt', './chart', '--release', next, '-n', 'default', '--offline', ...args], {
            env: server.env,
          }),
        createWidget: () =>
          vi.waitFor(async () => {
            const { status, body } = await server.send('POST', widgets, widget(`${group}/v1`));
            expect(status).toBe(201);
            return body.metadata.uid;
          }, 30_000),
        uid: async () => (await server.get(`${widgets}/main`))?.metadata?.uid,
        isDoomed: async () => {
          const { status, body } = await server.send('GET', crdPath);
          return status === 404 || !!body.metadata.deletionTimestamp;
        },
      };
    }
    const succeeds = async (result: ReturnType<typeof run>) => {
      const { status, stderr } = await result;
      expect(status, stderr).toBe(0);
    };

    it('hands a kept CRD to a release of another name, once the old one is gone', async () => {
      const s = story('kept', KEEP);
      await succeeds(s.install(s.old));
      const uid = await s.createWidget();
      const refused = await s.adopt('--write');
      expect(refused).toMatchObject({
        status: 1,
        stdout: expect.stringContaining(`release default/${s.old} still exists`),
      });
      expect((await s.adopt('--force')).stdout).toContain('takes it back');

      await succeeds(s.helm('uninstall', s.old, '--keep-history'));
      expect((await s.install(s.next)).stderr).toContain('invalid ownership metadata');
      const before = await server.get(s.crdPath);
      const shown = await s.adopt();
      expect(shown).toMatchObject({
        status: 1,
        stdout: expect.stringContaining(`+ annotations meta.helm.sh/release-name: ${s.next}`),
      });
      expect(await server.get(s.crdPath)).toEqual(before);

      await succeeds(s.adopt('--write'));
      const annotations = { ...before.metadata.annotations, 'meta.helm.sh/release-name': s.next };
      const changed = { annotations, resourceVersion: expect.any(String), managedFields: expect.any(Array) };
      expect(await server.get(s.crdPath)).toEqual({ ...before, metadata: { ...before.metadata, ...changed } });
      await succeeds(s.install(s.next));
      expect(await s.uid()).toBe(uid);
      expect((await s.adopt()).stdout).toContain('No CRD is in the way');
    });

    it('hands over a CRD that kubectl applied', async () => {
      const s = story('applied');
      await succeeds(server.kubectl(['apply', '-f', '-'], { input: yaml(s.definition) }));
      const uid = await s.createWidget();
      expect((await s.install(s.next)).stderr).toContain('invalid ownership metadata');
      const before = await server.get(s.crdPath);
      expect(await s.adopt('--write')).toMatchObject({ status: 1, stdout: expect.stringContaining('does not set') });
      expect(await server.get(s.crdPath)).toEqual(before);
      const { crds, written } = JSON.parse((await s.adopt('--write', '--force', '-o', 'json')).stdout);
      expect([written, crds[0].marks.length, crds[0].cautions]).toEqual([
        true,
        3,
        [expect.stringContaining('an uninstall')],
      ]);
      await succeeds(s.install(s.next));
      expect(await s.uid()).toBe(uid);
    });

    it('says when the marks are not enough for Helm 4, and compares the chart with the cluster', async () => {
      const s = story('older', KEEP);
      const spec = { ...SIZE, properties: { ...SIZE.properties, colour: { type: 'string' } } };
      await succeeds(server.kubectl(['apply', '-f', '-'], { input: yaml(crd('Widget', { group: s.group, spec })) }));
      const diff = () => cli(s.root, ['crds', 'diff', 'cluster', './chart', '--offline'], { env: server.env });
      expect(await diff()).toMatchObject({
        status: 1,
        stdout: expect.stringContaining('v1 spec.colour: field removed'),
      });
      expect((await s.adopt('--write')).stdout).toContain('Helm 4 needs --force-conflicts');
      if (name === 'helm4') expect((await s.install(s.next)).stderr).toContain('conflict');
      await succeeds(s.install(s.next, ...(name === 'helm4' ? ['--force-conflicts'] : [])));
      expect(await diff()).toMatchObject({ status: 0, stdout: expect.stringContaining('no changes (1 CRD compared)') });
    });

    const helmfile = (release: string, enabled: boolean) =>
      yaml({
        releases: [
          { name: release, namespace: 'default', chart: './chart', wait: true, values: [{ crds: { enabled } }] },
          { name: 'app', namespace: 'default', chart: './app', needs: [release], disableValidationOnInstall: true },
        ],
      });
    const switchedOff = (s: ReturnType<typeof story>) =>
      repository(
        {
          ...s.files,
          'helmfile.yaml': helmfile(s.old, true),
          'app/Chart.yaml': yaml({ apiVersion: 'v2', name: 'app', version: '1.0.0' }),
          'app/templates/widget.yaml': yaml(widget(`${s.group}/v1`)),
        },
        { 'helmfile.yaml': helmfile(s.old, false) },
      );

    it('reports a CRD switch that is turned off, which does delete the objects', async () => {
      const s = story('lost');
      const checked = await cli(switchedOff(s), ['check', '--base', 'HEAD', '--offline']);
      expect(checked.status).toBe(1);
      expect(checked.stdout).toContain(`error[crd-deleted]: this change deletes CRD widgets.${s.group}`);
      await succeeds(s.install(s.old));
      await s.createWidget();
      await succeeds(s.install(s.old, '--set', 'crds.enabled=false'));
      await vi.waitFor(async () => expect(await s.uid()).toBeUndefined(), 30_000);
    });

    it('keeps the objects after the step that fix gives', async () => {
      const s = story('saved');
      const options = { root: switchedOff(s), offline: true };
      const { next } = await fix({ ...options, ...(await openBase('HEAD', options)).options });
      const [, command = ''] = /`kubectl (annotate [^`]*)`/.exec(next.join()) ?? [];
      await succeeds(s.install(s.old));
      const uid = await s.createWidget();
      await succeeds(server.kubectl(command.split(' ')));
      await succeeds(s.install(s.old, '--set', 'crds.enabled=false'));
      expect([await s.isDoomed(), await s.uid()]).toEqual([false, uid]);
    });

    it('keeps the objects when an extracted copy is applied before the switch is turned off', async () => {
      const s = story('copied');
      await succeeds(s.install(s.old));
      const uid = await s.createWidget();
      await succeeds(cli(s.root, ['crds', 'extract', './chart', '-o', 'crds', '--offline']));
      await succeeds(server.kubectl(['apply', '--server-side', '-k', join(s.root, 'crds')]));
      await succeeds(s.install(s.old, '--set', 'crds.enabled=false'));
      expect([await s.isDoomed(), await s.uid()]).toEqual([false, uid]);
    });

    it('warns of a crds/ folder that the upgrade does leave as it was', async () => {
      const s = story('folder');
      const spec = { ...SIZE, properties: { ...SIZE.properties, colour: { type: 'string' } } };
      const root = repository(chart({ folder: [s.definition] }));
      const install = () => run(binary, ['upgrade', '--install', s.old, './chart'], { cwd: root, env: server.env });
      await succeeds(install());
      edit(root, chart({ folder: [crd('Widget', { group: s.group, spec })], version: '1.1.0' }));
      expect(brief(await findingsSinceHead(root))).toEqual(['warning crds-not-upgraded']);
      commit(root);
      await succeeds(install());
      expect(JSON.stringify((await server.get(s.crdPath)).spec)).not.toContain('colour');
    });
  });

  it('does not guess when it may not read the records of releases', async () => {
    const group = 'hidden.example.com';
    const marks = { 'meta.helm.sh/release-name': 'other', 'meta.helm.sh/release-namespace': 'default' };
    await server.kubectl(['apply', '-f', '-'], { input: yaml(crd('Widget', { group, annotations: marks })) });
    await server.kubectl(['create', 'clusterrole', 'crds', '--verb=get,patch', '--resource=customresourcedefinitions']);
    await server.kubectl(['create', 'clusterrolebinding', 'crds', '--clusterrole=crds', '--user=limited']);
    const root = folderWith(chart({ templated: [crd('Widget', { group })] }));
    const kubeconfig = server.kubeconfigFor({ token: server.limitedToken });
    const args = ['crds', 'adopt', './chart', '--write', '--offline', '--kubeconfig', kubeconfig];
    expect(await cli(root, args)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('--release NAME -n NAMESPACE'),
    });
    expect(await cli(root, [...args, '--release', 'new', '-n', 'default'])).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('we may not read whether release default/other still exists'),
    });
  });

  it('refuses a CRD that drops its stored version, in the words of the finding', async () => {
    const [old, now] = ['v1alpha1', 'v1'].map((version) =>
      yaml(crd('Widget', { group: 'stored.example.com', versions: [version] })),
    );
    const [finding] = await findingsSinceHead(repository({ 'crd.yaml': old ?? '' }, { 'crd.yaml': now ?? '' }));
    await server.kubectl(['apply', '-f', '-'], { input: old });
    expect(finding).toMatchObject({ rule: 'version-dropped', severity: 'error' });
    expect((await server.kubectl(['apply', '-f', '-'], { input: now })).stderr).toContain(finding?.clusterError);
  });
});
