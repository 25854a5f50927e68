import { spawnSync } from 'node:child_process';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { plan } from '../../src/index.ts';
import { planMarkdown } from '../../src/report/plan/markdown.ts';
import { type ApiServer, hasApiServer, startApiServer } from '../support/api-server.ts';
import { coldstart, run } from '../support/cli.ts';
import { program } from '../support/programs.ts';
import { crd, deployment, type Files, kustomization, namespace, object, repoWith, widget } from '../support/repos.ts';
import { folderWith } from '../support/scratch.ts';

const SYNC = [
  object('source.toolkit.fluxcd.io/v1', 'GitRepository', 'flux-system/flux-system', {
    spec: { interval: '1m', url: 'https://127.0.0.1/repo', secretRef: { name: 'git' } },
  }),
  kustomization('flux-system', { path: './clusters/main' }),
];
const flux = (objects: object[], more: Files = {}, spec = {}) => ({
  'clusters/main/flux-system/gotk-sync.yaml': SYNC,
  'clusters/main/apps.yaml': kustomization('apps', spec),
  'apps/all.yaml': objects,
  ...more,
});
const planFor = (files: Files) => plan({ root: repoWith(files), offline: true });
async function runbookOf(files: Files) {
  const { runbook } = (await planFor(files)).clusters[0] ?? expect.unreachable();
  return { ...runbook, titles: runbook.steps.map(({ title }) => title), kept: runbook.keep.map(({ what }) => what) };
}
const reads = (name: string) => ({ env: [{ name: 'A', valueFrom: { secretKeyRef: { name, key: 'password' } } }] });

describe('the steps', () => {
  it('install the engine, and create its credentials before its root', async () =>
    expect((await runbookOf(flux([namespace('a')]))).titles.slice(1)).toEqual([
      'Install Flux',
      'Create Secret flux-system/git by hand',
      'Point Flux at clusters/main',
    ]));

  it('have a stale path corrected before Flux is pointed at it', async () => {
    const stale = {
      'clusters/main/flux-system/gotk-sync.yaml': [SYNC[0], kustomization('flux-system', { path: './old' })],
    };
    expect((await runbookOf(flux([namespace('a')], stale))).titles.slice(-2)).toEqual([
      'Set spec.path to ./clusters/main in the sync file, and push that',
      'Point Flux at clusters/main',
    ]);
  });

  it('leave to a bootstrap what it does, and show no value of it', async () => {
    const script =
      'flux bootstrap git --path=clusters/main --secret-name=git\nkubectl create secret generic db --from-literal=password=hunter2hunter2';
    const runbook = await runbookOf(flux([deployment('default/app', {}, reads('db'))], { 'bootstrap.sh': script }));
    expect(runbook.titles.slice(1)).toEqual(['Run `flux bootstrap`', 'Run `kubectl create`']);
    expect(runbook.steps[1]?.whole).toEqual({ command: 'bash bootstrap.sh', last: 3 });
    expect(runbook.keep).toContainEqual(
      expect.objectContaining({
        what: 'The values of Secret default/db',
        neededBy: ['step 3', 'Deployment default/app'],
      }),
    );
    expect(JSON.stringify(runbook)).not.toContain('hunter2');
  });

  it('take a guess only where it provides what is missing', async () => {
    const scripts = {
      'crds.sh': 'kubectl apply -f crd.yaml',
      'crd.yaml': crd('Widget'),
      'toy.sh': 'kubectl create ns toy',
    };
    const { titles, leftOut } = await runbookOf(flux([widget('default/a')], scripts));
    expect([titles[1], leftOut.map(({ what }) => what)]).toEqual([
      'Run `kubectl apply` on crd.yaml',
      ['script toy.sh'],
    ]);
  });

  it("pass a recipe's flags on, and leave out a wait that is only a test", async () => {
    const justfile = `bootstrap:
    just node a --insecure
    if ! kubectl wait nodes --all --for=condition=Ready; then kubectl create ns a; fi
node name *flags:
    talosctl -n {{ name }} apply-config {{ flags }}
`;
    const { steps } = await runbookOf(flux([namespace('a')], { justfile }));
    expect(steps.slice(0, 2).map(({ command }) => command)).toEqual([
      'talosctl -n a apply-config --insecure',
      'kubectl create ns a',
    ]);
  });

  it('wait where a script polls, and say what a loop repeats', async () => {
    const script = `for n in $(list-nodes); do talosctl -n "$n" apply-config; done
until talosctl bootstrap; do sleep 1; done
until [[ "$(curl -s -o /dev/null -w '%{http_code}' https://127.0.0.1/readyz)" == 200 ]]; do sleep 1; done
while ! kubectl get nodes | grep -q Ready; do echo waiting; sleep 1; done
while read -r line; do sleep 1; done
op inject -i secret.yaml | kubectl apply -f -`;
    const files = {
      'bootstrap.sh': script,
      'secret.yaml': object('v1', 'Secret', 'default/a', { stringData: { a: 'op://a/b' } }),
    };
    const { steps, kept } = await runbookOf(flux([namespace('a')], files));
    expect(steps.slice(0, 2).map(({ details }) => details)).toEqual([
      ['Run it for each <n>.'],
      ['Run it again until it succeeds.'],
    ]);
    expect(steps.slice(2, 5).map(({ command }) => command)).toEqual([
      `until '[' "$(curl -s -o /dev/null -w '%{http_code}' https://127.0.0.1/readyz)" == 200 ']'; do sleep 5; done`,
      'until kubectl get nodes | grep -q Ready; do sleep 5; done',
      'op inject -i secret.yaml | kubectl apply -f -',
    ]);
    expect(kept).toContain('The login to 1Password');
  });

  it('run Terraform as the tasks of the repository do, but not unasked', async () => {
    const { steps, kept } = await runbookOf(
      flux([namespace('a')], {
        'infra/main.tf': 'variable "token" {}\nresource "kubernetes_namespace" "b" {\n metadata { name = "b" }\n}',
        'infra/justfile':
          'apply:\n  tofu apply -auto-approve -var-file=.env.tfvars\nnodes:\n  tofu apply -target=a.b\n',
      }),
    );
    expect(steps[1]?.command).toBe('(cd infra && tofu init && tofu apply -var-file=.env.tfvars)');
    expect(kept.filter((what) => /tfvars|token/.test(what))).toEqual(['The file infra/.env.tfvars']);
  });

  it('put the bootstrap with a CRD before the one that uses it', async () => {
    const { titles } = await runbookOf(
      flux([namespace('a')], {
        'bootstrap-a.sh': 'kubectl apply -f widget.yaml',
        'bootstrap-b.sh': 'kubectl apply -f crd.yaml',
        'widget.yaml': widget('default/a'),
        'crd.yaml': crd('Widget'),
      }),
    );
    expect(titles.slice(1, 3)).toEqual(['Run `kubectl apply` on crd.yaml', 'Run `kubectl apply` on widget.yaml']);
  });

  it('keep hostile names as text', async () => {
    const hostile = 'a$(touch x)`b`<img src=x>\n```';
    const text = planMarkdown(await planFor(flux([deployment('default/app', {}, reads(hostile))])));
    expect(text).toContain('touch x');
    expect(text).not.toMatch(/<img|\$\(touch/);
  });
});

it('lists the keys that must have been kept', async () => {
  const recipient = `age1${'q'.repeat(58)}`;
  const encrypted = object('v1', 'Secret', 'default/a', {
    stringData: { a: 'ENC[AES256_GCM,data:x,type:str]' },
    sops: { age: [{ recipient }] },
  });
  const sealed = object('bitnami.com/v1alpha1', 'SealedSecret', 'default/b', { spec: { encryptedData: { a: 'x' } } });
  const { kept, titles } = await runbookOf(
    flux([encrypted, sealed], {}, { decryption: { provider: 'sops', secretRef: { name: 'sops-age' } } }),
  );
  expect(kept).toEqual([
    `The private SOPS key of ${recipient}`,
    expect.stringContaining('key of the Sealed Secrets controller'),
    'The values of Secret flux-system/git',
    'The values of Secret flux-system/sops-age',
  ]);
  expect(titles).toContain('Restore the key of the Sealed Secrets controller');
});

it('says what comes back empty', async () => {
  const claim = (name: string, spec: object) => object('v1', 'PersistentVolumeClaim', `default/${name}`, { spec });
  const postgres = (name: string, spec: object) =>
    object('postgresql.cnpg.io/v1', 'Cluster', `default/${name}`, { spec });
  const { data } = await runbookOf(
    flux([
      claim('plain', {}),
      claim('copied', { dataSourceRef: { kind: 'ReplicationDestination', name: 'copied' } }),
      claim('bound', { volumeName: 'disk' }),
      postgres('new', { bootstrap: { initdb: {} } }),
      postgres('recovered', { bootstrap: { recovery: { source: 'old' } } }),
      object('postgresql.cnpg.io/v1', 'ScheduledBackup', 'default/nightly', { spec: { cluster: { name: 'new' } } }),
    ]),
  );
  expect(Object.fromEntries(data.map(({ what, comesBack }) => [what.split('/')[1], comesBack]))).toEqual({
    plain: 'empty',
    copied: 'restored',
    bound: 'attached',
    new: 'empty',
    recovered: 'restored',
  });
});

it('names the backup of a store, and not that of its namesake', async () => {
  const { data } = await runbookOf(
    flux([
      object('v1', 'PersistentVolumeClaim', 'default/shop', { spec: {} }),
      object('v1', 'PersistentVolumeClaim', 'default/other', { spec: {} }),
      object('postgresql.cnpg.io/v1', 'Cluster', 'default/shop', { spec: {} }),
      object('postgresql.cnpg.io/v1', 'ScheduledBackup', 'default/rows', { spec: { cluster: { name: 'shop' } } }),
      object('volsync.backube/v1alpha1', 'ReplicationSource', 'default/files', { spec: { sourcePVC: 'shop' } }),
      object('longhorn.io/v1beta2', 'RecurringJob', 'default/disks', { spec: {} }),
      object('velero.io/v1', 'Schedule', 'default/all', { spec: {} }),
    ]),
  );
  expect(Object.fromEntries(data.map(({ what, why }) => [what, why]))).toEqual({
    'PersistentVolumeClaim default/shop': expect.stringContaining('ReplicationSource default/files backs it up'),
    'Cluster default/shop': expect.stringContaining('ScheduledBackup default/rows backs it up'),
    'PersistentVolumeClaim default/other': 'Schedule default/all may have a backup',
  });
});

describe.skipIf(!hasApiServer || !program('flux') || !program('helm4'))('on an empty API server', () => {
  let server: ApiServer;
  beforeAll(async () => {
    server = await startApiServer();
  }, 120_000);
  afterAll(() => server?.stop());

  /** Each check has to fail before its step, and pass after it. */
  async function follow(cwd: string, count: number) {
    const home = folderWith({ key: 'not a real key' });
    const env = { ...server.env, HOME: home };
    const filled = (command: string) => command.replace(/<[\w-]+-file>/g, `${home}/key`).replace(/<[\w-]+>/g, 'value');
    const shell = (command: string) =>
      run('bash', ['-c', filled(command)], { cwd, env, programs: ['kubectl', 'helm4', 'helmfile'] });

    const { stdout } = await coldstart(['plan', '--offline', '--format=markdown'], { cwd, programs: ['helm4'] });
    const steps = (/^## Steps.*?(?=^## )/ms.exec(`${stdout}\n## `)?.[0] ?? '').split(/^### /m).slice(1);
    expect(steps).toHaveLength(count);
    for (const step of steps) {
      const block = (label: string) => new RegExp(`^(?:${label}):\n\n\`\`\`sh\n(.*?)\n\`\`\``, 'ms').exec(step)?.[1];
      const [command, check = 'false'] = [block('Run|Or this step alone'), block('Check')];
      if (command) {
        expect((await shell(check)).status, step).not.toBe(0);
        const { status, stderr } = await shell(command);
        expect(status, step + stderr).toBe(0);
      }
      expect(await shell(check), step).toMatchObject({ status: 0 });
    }
    return shell;
  }

  it('a runbook for Flux can be followed', { timeout: 240_000 }, async () => {
    const versions = [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }];
    const components = spawnSync(
      program('flux'),
      ['install', '--export', '--components=source-controller,kustomize-controller'],
      { encoding: 'utf8' },
    );
    const cwd = repoWith(
      flux(
        [
          namespace('shop'),
          widget('shop/a'),
          deployment('shop/app', { imagePullSecrets: [{ name: 'registry' }] }, reads('db')),
        ],
        {
          'clusters/main/flux-system/gotk-components.yaml': components.stdout,
          'bootstrap/up.sh': `cd "$(dirname "$0")"
kubectl apply -k crds
helm upgrade --install operator ./chart --namespace operators --create-namespace
kubectl -n operators create secret generic licence --from-literal=token=hunter2hunter2
`,
          'bootstrap/crds/kustomization.yaml': { resources: ['crd.yaml'] },
          'bootstrap/crds/crd.yaml': crd('Widget', { versions }),
          'bootstrap/chart/Chart.yaml': { apiVersion: 'v2', name: 'operator', version: '1.0.0' },
          'bootstrap/chart/templates/map.yaml': object('v1', 'ConfigMap', 'operator'),
        },
        { decryption: { provider: 'sops', secretRef: { name: 'sops-age' } } },
      ),
    );
    const shell = await follow(cwd, 10);
    // No controller runs here, so the test applies what Flux would.
    expect(await shell('kubectl apply -f clusters/main/apps.yaml -f apps')).toMatchObject({ status: 0 });
    expect((await server.get('/api/v1/namespaces/shop/secrets/db')).data).toHaveProperty('password');
    expect((await server.get('/api/v1/namespaces/shop/secrets/registry')).type).toBe('kubernetes.io/dockerconfigjson');
  });

  it.skipIf(!program('helmfile'))('a runbook for Helmfile can be followed', { timeout: 240_000 }, async () => {
    const cwd = repoWith({
      'helmfile.yaml': { releases: [{ name: 'blog', namespace: 'blog', chart: './chart' }] },
      'chart/Chart.yaml': { apiVersion: 'v2', name: 'blog', version: '1.0.0' },
      'chart/templates/app.yaml': deployment('blog', {}, reads('login')),
    });
    await follow(cwd, 3);
    expect((await server.get('/api/v1/namespaces/blog/secrets/login')).data).toHaveProperty('password');
    expect((await server.get('/apis/apps/v1/namespaces/blog/deployments/blog')).kind).toBe('Deployment');
  });
});

it("asks for the keys that a FluxInstance's source reads", async () => {
  const sync = { kind: 'GitRepository', url: 'ssh://git@127.0.0.1/repo', path: 'clusters/main', pullSecret: 'git' };
  const instance = object('fluxcd.controlplane.io/v1', 'FluxInstance', 'flux-system/flux', { spec: { sync } });
  const { steps } = await runbookOf({ 'instance.yaml': instance, 'clusters/main/a.yaml': namespace('a') });
  expect(steps.slice(1).map(({ command }) => command)).toEqual([
    expect.stringContaining('helm upgrade --install flux-operator'),
    expect.stringContaining('--from-file=identity='),
    expect.stringContaining('--filename=instance.yaml'),
  ]);
});
