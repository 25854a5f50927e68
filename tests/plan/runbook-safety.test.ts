import { describe, expect, it } from 'vitest';
import { deletionBy } from '../../src/bootstrap/shell/deletions.ts';
import { check, plan } from '../../src/index.ts';
import { helmOnPath } from '../support/programs.ts';
import { crd, deployment, type Files, kustomization, object, repoWith, widget } from '../support/repos.ts';

const FLUX = 'flux bootstrap git --path=clusters/main';
const flux = (more: Files, objects: object[] = [widget('default/a')]) => ({
  'clusters/main/flux-system/gotk-sync.yaml': [
    object('source.toolkit.fluxcd.io/v1', 'GitRepository', 'flux-system/flux-system', {
      spec: { interval: '1m', url: 'https://127.0.0.1/repo' },
    }),
    kustomization('flux-system', { path: './clusters/main' }),
  ],
  'clusters/main/apps.yaml': kustomization('apps'),
  'apps/all.yaml': objects,
  'crds/widget.yaml': crd('Widget'),
  ...more,
});
async function planOf(files: Files) {
  const { runbook, verdict } =
    (await plan({ root: repoWith(files), offline: true })).clusters[0] ?? expect.unreachable();
  return { ...runbook, verdict };
}
const script = (...lines: string[]) => flux({ 'bootstrap.sh': [...lines, FLUX].join('\n') });

describe('a command that can delete data', () => {
  it.each([
    ['kubectl -n a delete pvc --all', 'kubectl delete'],
    ['kubectl delete pod,pvc -l a=b', 'kubectl delete'],
    ['kubectl delete pod/a pvc/b', 'kubectl delete'],
    ['kubectl delete -f pod.yaml', 'kubectl delete'],
    ['kubectl delete podinfos.example.com a', 'kubectl delete'],
    ['kubectl replace --force -f a.yaml', 'kubectl replace --force'],
    ['talosctl -n a wipe disk sda', 'talosctl wipe'],
    ['tofu apply -destroy', 'tofu apply -destroy'],
    ['rm -rf /var/lib/rook', 'rm'],
    ['kubectl delete -n a secret/b', undefined],
    ['oc delete --grace-period=0 --cluster a svc,ingresses b', undefined],
    ['k delete sts a', 'k delete'],
    ['kubectl delete ns a --dry-run=client', undefined],
    ['kubectl apply --force-conflicts -f a.yaml', undefined],
    ['rm -rf /tmp/data', undefined],
  ])('%s', (line, expected) => {
    const [program = '', ...words] = line.split(' ');
    expect(deletionBy(program, words)).toBe(expected);
  });

  it.each([
    ['a script', script('wipe() { ssh node "sudo wipefs -a /dev/sdb"; }', 'wipe', 'kubectl apply -f crds'), 'wipefs'],
    ['a wrapper', script('timeout 60 helm uninstall longhorn', 'kubectl apply -f crds'), 'helm uninstall'],
    [
      "a task's dependency",
      flux({ Makefile: `bootstrap: reset\n\tkubectl apply -f crds\n\t${FLUX}\nreset:\n\ttalosctl reset\n` }),
      'talosctl reset',
    ],
  ])('in %s keeps the whole from being offered', async (_, files, name) => {
    const { steps } = await planOf(files);
    expect(steps.filter(({ whole, command }) => whole || command?.includes(name))).toEqual([]);
    expect(steps[1]?.details[0]).toMatch(new RegExp(`also runs \`${name}\`.*DELETE DATA`));
  });

  it('is named in its own step, and not where the task does not run it', async () => {
    const Makefile = `bootstrap:\n\tkubectl apply --prune --all -f crds\n\t${FLUX}\nclean:\n\tkubectl delete ns a\n`;
    const { steps } = await planOf(flux({ Makefile }));
    expect(steps.flatMap(({ details }) => details).filter((detail) => detail.includes('DELETE'))).toEqual([
      expect.stringMatching(/^This runs `kubectl apply --prune` \(in Makefile\), which/),
    ]);
  });
});

it('starts a script with the arguments that its steps need', async () => {
  const up = `case "$1" in\ndown) kubectl delete ns a;;\nup) kubectl --context "$2" apply -f crds; ${FLUX};;\nesac`;
  const { steps } = await planOf(flux({ 'cluster.sh': up }));
  expect(steps[1]?.whole?.command).toBe("bash cluster.sh up '<argument2>'");
  expect(JSON.stringify(steps)).not.toContain('DELETE');
});

it.each([
  'curl -H "Authorization: Bearer hunter2" https://127.0.0.1/a.yaml | kubectl apply -f -',
  'curl -u me:hunter2 https://127.0.0.1/a.yaml | kubectl apply -f -',
  `kubectl patch secret a -p '{"stringData":{"b":"hunter2"}}'`,
  `kubectl patch secret/a --type=json -p='[{"op":"add","path":"/data/b","value":"hunter2"}]'`,
  `ssh node "kubectl create secret generic a --from-literal=b=c --from-literal=d='x hunter2'"`,
])('shows no value of %s', async (line) => {
  const { steps } = await planOf(script(line));
  expect(steps[1]?.command).toMatch(/<(token|password|patch|d)>/);
  expect(JSON.stringify(steps)).not.toContain('hunter2');
});

it.each([
  ['while read', script(`printf '%s\\n' widget | while read -r name; do kubectl apply -f "crds/$name.yaml"; done`)],
  ['find and xargs', script(`find crds -name '*.yaml' | sort | xargs -n1 kubectl apply -f`)],
  ['find -exec', script(`find crds -type f -name '*.yaml' -exec kubectl apply -f {} \\;`)],
])('follows %s over known files', async (_, files) => {
  const { steps, verdict } = await planOf(files);
  expect([verdict, steps[1]?.command]).toEqual(['clean', 'kubectl apply -f crds/widget.yaml']);
});

it("follows Ansible's with_fileglob", async () => {
  const site = `- hosts: all\n  tasks:\n  - k8s: {src: "{{ item }}"}\n    with_fileglob: ["{{ playbook_dir }}/../crds/*.yaml"]\n`;
  expect((await planOf(flux({ 'ansible/site.yml': site }))).verdict).toBe('clean');
});

it('pipes nothing into the commands of a loop over unknown lines', async () => {
  const { steps, keep } = await planOf(script('list-crds | while read -r file; do kubectl apply -f "$file"; done'));
  expect(steps[1]).toMatchObject({
    command: 'kubectl apply -f "<file>"',
    details: expect.arrayContaining(['Run it for each <file>.']),
  });
  expect(JSON.stringify(keep)).not.toContain('<file>');
});

it("lists a README's command whose path does not exist", async () => {
  const { leftOut } = await planOf(flux({ 'README.md': `\`\`\`sh\nkubectl apply -k infra/crds\n${FLUX}\n\`\`\`\n` }));
  expect(leftOut).toMatchObject([
    { why: 'it applies infra/crds, and that is not in the repository', place: { location: { line: 2 } } },
  ]);
});

it('warns of objects whose CRD only the engine applies', async () => {
  const files = flux({ 'bootstrap.sh': `kubectl apply -f early.yaml\n${FLUX}`, 'early.yaml': widget('default/b') }, [
    crd('Widget'),
  ]);
  expect((await planOf(files)).steps[1]?.details[0]).toMatch(/^No step is known to provide the CRD of Widget/);
});

it.each([
  ['proxmox_virtual_environment_vm', true],
  ['kubernetes_namespace', false],
])("asks for Terraform's state where it has a %s: %s", async (type, isAsked) => {
  const main = `resource "${type}" "a" {}\nresource "flux_bootstrap_git" "b" {\n  path = "clusters/main"\n}\n`;
  const { keep } = await planOf(flux({ 'tf/main.tf': main }));
  expect(keep.some(({ what }) => what === 'The state of Terraform in tf')).toBe(isAsked);
});

describe('under Argo CD', () => {
  const application = (name: string, destination: object, syncPolicy?: object) =>
    object('argoproj.io/v1alpha1', 'Application', `argocd/${name}`, {
      spec: { project: 'default', source: { repoURL: 'https://127.0.0.1/repo', path: name }, destination, syncPolicy },
    });
  const HERE = { server: 'https://kubernetes.default.svc', namespace: 'default' };
  const stepsWith = async (root: object, web: object) =>
    (await planOf({ 'root.yaml': root, 'apps/web.yaml': web, 'web/web.yaml': deployment('default/web') })).steps;

  it('a manual Application is synced after the root', async () => {
    const steps = await stepsWith(application('apps', HERE, { automated: {} }), application('web', HERE));
    expect(steps.slice(2).map(({ title }) => title)).toEqual(['Apply .', 'Sync Application argocd/web by hand']);
  });

  it('a root chart is rendered under a name that Helm accepts', async () => {
    const { steps } = await planOf({
      'My_Root/Chart.yaml': 'apiVersion: v2\nname: root\nversion: 1.0.0\n',
      'My_Root/templates/web.yaml': application('web', HERE, { automated: {} }),
      'web/web.yaml': deployment('default/web'),
    });
    expect(steps.map(({ command }) => command)).toContainEqual(expect.stringContaining('-- my-root ./My_Root |'));
  });

  it("another cluster's Secret gets the label by which it is found", async () => {
    const edge = { name: 'edge', namespace: 'default' };
    const steps = await stepsWith(application('web', edge, { automated: {} }), deployment('default/other'));
    expect(steps[2]).toMatchObject({
      title: 'Register cluster edge with Argo CD',
      command: expect.stringContaining('argocd.argoproj.io/secret-type=cluster'),
    });
  });
});

const reading = (name: string, key: string) =>
  deployment('default/app', {}, { env: [{ name: 'A', valueFrom: { secretKeyRef: { name, key } } }] });

it("does not ask for the Secrets that Zalando's operator makes", async () => {
  const database = object('acid.zalan.do/v1', 'postgresql', 'default/db', { spec: { users: { web_app: [] } } });
  const app = reading('web-app.db.credentials.postgresql.acid.zalan.do', 'password');
  expect((await planOf(flux({}, [database, app]))).keep).toEqual([]);
});

it.each([
  ['--from-literal=password=a', ['warning']],
  ['--from-literal=password=a --from-file=pass=b', []],
  ['--from-literal=password=a --from-file=keys', []],
])('holds a Pod against the keys of `create secret %s`', async (flags, expected) => {
  const files = flux({ 'bootstrap.sh': `kubectl create secret generic db ${flags}\n${FLUX}` }, [reading('db', 'pass')]);
  const { findings } = await check({ root: repoWith(files), offline: true });
  expect(findings.filter(({ rule }) => rule === 'missing-key').map(({ severity }) => severity)).toEqual(expected);
});

describe.skipIf(!helmOnPath())('a step keeps its meaning', () => {
  it('inside ssh', async () => {
    const { steps } = await planOf(script('ssh node sudo kubeadm init'));
    expect(steps[0]).toMatchObject({ command: 'ssh node sudo kubeadm init', check: 'kubectl get nodes' });
  });

  it.each([
    ['helm install a ./chart', 'It installs a.'],
    ['ssh node helm install a oci://127.0.0.1/chart', 'It installs a.'],
    ['helm template a ./chart | kubectl apply -f -', 'It creates Deployment default/a.'],
  ])('in `%s`', async (line, detail) => {
    const chart = {
      'chart/Chart.yaml': 'apiVersion: v2\nname: chart\nversion: 1.0.0\n',
      'chart/templates/a.yaml': deployment('default/a'),
    };
    const { steps } = await planOf({ ...script(line), ...chart });
    expect(steps[1]?.details[0]).toBe(detail);
  });
});
