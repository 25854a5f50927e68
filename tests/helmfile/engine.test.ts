import { readdirSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { chart, check, checkIn, core, crd, widget, yaml } from '../helm/fixtures.ts';
import { coldstart } from '../support/cli.ts';
import { program } from '../support/programs.ts';
import { deployment, secret } from '../support/repos.ts';
import { folderWith } from '../support/scratch.ts';

const charts = { ...chart('operator', { templates: [crd()] }), ...chart('app', { templates: [widget()] }) };
const operator = { name: 'operator', namespace: 'system', chart: './operator' };
const app = { name: 'app', namespace: 'shop', chart: './app', disableValidationOnInstall: true };
const state = (...releases: object[]) => ({ ...charts, 'helmfile.yaml': yaml({ releases }) });

describe.skipIf(!program('helm4'))('helmfile sync', () => {
  it('names the need that is missing', async () => {
    const { findings } = await check(state(operator, app));
    expect(findings.map(({ help }) => help)).toEqual(['add `needs: [system/operator]` to release app']);
  });

  it('does not place a CRD that it has not seen', async () => {
    const { findings } = await check(state({ ...app, dependencies: [{ chart: './operator' }] }));
    expect(findings).toMatchObject([
      { severity: 'warning', doubt: expect.stringContaining('dependencies'), related: [] },
    ]);
  });

  it('gives no error for a schema that the release skips', async () => {
    const schema = { 'operator/values.schema.json': '{"required": ["size"]}' };
    const { outline } = await check({ ...state({ ...operator, skipSchemaValidation: true }), ...schema });
    expect(outline).toEqual(['clean']);
  });

  it("waits for a release's workloads where Helmfile tracks them", async () => {
    const waiting = deployment('shop/web', {}, { envFrom: [{ secretRef: { name: 'login' } }] });
    const verdictWith = async (fields) => {
      const releases = [
        { ...app, ...fields },
        { ...operator, namespace: 'shop', needs: ['app'] },
      ];
      const both = {
        ...chart('app', { templates: [waiting] }),
        ...chart('operator', { templates: [secret('shop/login')] }),
      };
      return (await check({ ...both, 'helmfile.yaml': yaml({ releases }) })).outline[0];
    };
    expect(await verdictWith({})).toBe('clean');
    expect(await verdictWith({ trackMode: 'kubedog' })).toBe('unknown');
    expect(await verdictWith({ trackMode: 'kubedog', trackFailOnError: true })).toBe('stuck');
  });

  it('suggests the namespace of a bare need', async () => {
    const { findings } = await check(state(operator, { ...app, needs: ['operator'] }));
    expect(findings[0]).toMatchObject({
      rule: 'missing-dependency',
      severity: 'error',
      help: 'did you mean system/operator?',
    });
  });

  it('runs the files of helmfile.d at once', async () => {
    const { outline, clusters } = await check({
      ...charts,
      'helmfile.d/1.yaml': yaml({ releases: [{ ...operator, chart: '../operator' }] }),
      'helmfile.d/2.yaml': yaml({ releases: [{ ...app, chart: '../app' }] }),
    });
    expect([clusters[0]?.entry, ...outline]).toEqual(['helmfile.d', 'gives-up', 'warning missing-kind']);
  });

  it('follows a condition in the environment asked for', async () => {
    const environments = {
      default: { values: [{ operator: { enabled: true } }] },
      bare: { values: [{ operator: { enabled: false } }] },
    };
    const releases = [
      { ...operator, condition: 'operator.enabled' },
      { ...app, needs: ['system/operator'] },
    ];
    const cwd = folderWith({ ...charts, 'helmfile.yaml': yaml({ environments }, { releases }) });
    expect((await checkIn(cwd)).outline).toEqual(['clean']);
    expect((await checkIn(cwd, ['-e', 'bare'])).outline).toEqual(['stuck', 'error missing-kind']);
    const { status, stderr } = await coldstart(['check', '--offline', '--root', '.', '-e', 'bar'], { cwd });
    expect([status, stderr]).toEqual([2, expect.stringContaining('has no environment bar')]);
  });

  it('checks each environment of a state that has no working default', async () => {
    const environments = { a: { values: [{ space: 'a' }] }, b: { values: [{ space: 'b' }] } };
    const releases = 'releases:\n- {name: operator, chart: ./operator, namespace: "{{ .Values.space }}"}\n';
    const { clusters } = await check({
      ...charts,
      'helmfile.yaml.gotmpl': `${yaml({ environments })}---\n${releases}`,
    });
    expect(clusters.map(({ entry, verdict }) => `${entry} ${verdict}`)).toEqual([
      'helmfile.yaml.gotmpl#a clean',
      'helmfile.yaml.gotmpl#b clean',
    ]);
  });

  it('keeps kube contexts apart', async () => {
    const { outline } = await check(
      state({ ...operator, kubeContext: 'east' }, { ...operator, name: 'second', kubeContext: 'west' }),
    );
    expect(outline).toEqual(['clean', 'clean']);
  });

  it('rests no error on what only a command would tell', async () => {
    const unknown = '{{ exec "cat" (list "a") }}';
    const files = { ...state({ ...app, values: ['values.yaml.gotmpl'] }), 'values.yaml.gotmpl': `a: ${unknown}\n` };
    expect((await check(files)).outline[0]).toBe('unknown');
    const late = state({ ...operator, needs: ['shop/app'], installedTemplate: unknown }, app);
    expect((await check(late)).outline).toEqual(['unknown', 'warning missing-kind']);
  });

  it('takes a presync hook for an unseen provider, unless it plainly installs nothing', async () => {
    const withHook = (command: string, ...args: string[]) =>
      state({ ...app, hooks: [{ events: ['presync'], command, args }] });
    expect((await check(withHook('./crds.sh'))).outline).toEqual(['unknown']);
    expect((await check(withHook('sh', '-c', 'echo hi && kubectl get ns'))).outline).toEqual([
      'stuck',
      'error missing-kind',
    ]);
  });

  it.each([
    ['kubectl -n a apply -f crds.yaml', 'unknown'],
    ['kubectl create namespace a', 'unknown'],
    ['helm upgrade --install crds ./crds', 'unknown'],
    ['kubectl create secret generic a', 'stuck'],
    ['kubectl apply --dry-run=server -f crds.yaml', 'stuck'],
    ['helm diff upgrade crds ./crds', 'stuck'],
    ['helm plugin install diff', 'stuck'],
    ['helm create scaffold', 'stuck'],
  ])('with the hook `%s`, a missing kind is %s', async (line, verdict) => {
    const [command, ...args] = line.split(' ');
    const { outline } = await check(state({ ...app, hooks: [{ events: ['presync'], command, args }] }));
    expect(outline[0]).toBe(verdict);
  });

  it('runs no hook and no command', async () => {
    const touch = (name: string, ...events: string[]) => ({ events, command: 'touch', args: [name] });
    const hooks = [touch('global', 'prepare', 'cleanup')];
    const releases = [
      { ...operator, hooks: [touch('own', 'prepare', 'presync', 'postsync')], values: ['values.yaml.gotmpl'] },
    ];
    const root = folderWith({
      ...charts,
      'helmfile.yaml.gotmpl': `# {{ exec "touch" (list "from-state") }}\n${yaml({ hooks, releases })}`,
      'values.yaml.gotmpl': 'a: {{ exec "touch" (list "from-values") | quote }}\n',
    });
    const before = readdirSync(root, { recursive: true });
    // Helmfile itself is on the PATH here, beside Helm 4.
    expect((await checkIn(root)).clusters[0]?.unitNames).toContain('Release system/operator');
    expect(readdirSync(root, { recursive: true })).toEqual(before);
  });
});

describe.skipIf(!program('helm4'))('a helmfile that installs Flux', () => {
  const group = 'fluxcd.controlplane.io';
  const definition = crd();
  const instanceCrd = {
    ...definition,
    metadata: { name: `fluxinstances.${group}` },
    spec: { ...definition.spec, group, names: { kind: 'FluxInstance', plural: 'fluxinstances' } },
  };
  const sync = { kind: 'GitRepository', url: 'https://example.com/fleet', ref: 'refs/heads/main', path: 'cluster' };
  const repository = (needs: string[], namespace: string) => ({
    ...chart('operator', { templates: [crd(), instanceCrd] }),
    'instance/instance.yaml': yaml({
      apiVersion: `${group}/v1`,
      kind: 'FluxInstance',
      metadata: { name: 'flux', namespace: 'flux-system' },
      spec: { sync },
    }),
    'cluster/objects.yaml': yaml(widget('x', 'system'), core('ConfigMap', 'a', namespace)),
    'helmfile.yaml': yaml({
      releases: [operator, { ...app, name: 'flux', namespace: 'flux-system', chart: './instance', needs }],
    }),
  });

  it('hands over to it', async () => {
    const ordered = ['system/operator'];
    expect((await check(repository(ordered, 'system'), 'helmfile.yaml')).outline).toEqual(['clean']);
    expect((await check(repository(ordered, 'nowhere'), 'helmfile.yaml')).outline).toEqual([
      'stuck',
      'error missing-namespace',
    ]);
  });

  it('is judged when it is named, and not when it is only detected', async () => {
    const files = repository([], 'system');
    const config = { 'coldstart.toml': '[[cluster]]\nentry = "cluster"\nbootstrap = ["helmfile.yaml"]\n' };
    expect((await check(files)).outline).toEqual(['clean']);
    expect((await check(files, 'helmfile.yaml')).outline).toEqual(['gives-up', 'warning missing-kind']);
    expect((await check({ ...files, ...config })).outline).toEqual(['gives-up', 'warning missing-kind']);
  });
});

describe.skipIf(!program('helm4'))('a helmfile that installs Argo CD', () => {
  const application = (path: string) => ({
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata: { name: 'root', namespace: 'argocd' },
    spec: {
      project: 'default',
      source: { repoURL: 'https://example.com/fleet', path },
      destination: { server: 'https://kubernetes.default.svc', namespace: 'system' },
      syncPolicy: { automated: {} },
    },
  });
  const definition = crd();
  const applicationCrd = {
    ...definition,
    metadata: { name: 'applications.argoproj.io' },
    spec: {
      ...crd('x', 'v1alpha1').spec,
      group: 'argoproj.io',
      names: { kind: 'Application', plural: 'applications' },
    },
  };
  const repository = (...objects: object[]) => ({
    ...chart('operator', { templates: [crd(), applicationCrd] }),
    ...chart('root', { templates: [application('apps')] }),
    'apps/objects.yaml': yaml(...objects),
    'helmfile.yaml': yaml({
      releases: [operator, { ...app, name: 'root', namespace: 'argocd', chart: './root', needs: ['system/operator'] }],
    }),
  });

  it.each([[[]], [['helmfile.yaml']]])('hands over to it, checked with %j', async (paths) => {
    expect((await check(repository(widget()), ...paths)).outline).toEqual(['clean']);
    expect((await check(repository(widget('other')), ...paths)).outline).toEqual(['stuck', 'error missing-kind']);
  });

  it('is a bootstrap when it lies beside the root Application', async () => {
    const { clusters } = await check({
      ...chart('operator', { templates: [crd()] }),
      'apps/objects.yaml': yaml(widget()),
      'start/root.yaml': yaml(application('apps')),
      'start/helmfile.yaml': yaml({ releases: [{ ...operator, chart: '../operator' }] }),
    });
    expect(clusters).toMatchObject([{ engine: 'argocd', verdict: 'clean' }]);
  });
});
