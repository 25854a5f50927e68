import { describe, expect, it } from 'vitest';
import { claim } from '../changes/support.ts';
import { brief, cli, crd, findingsSinceHead, hasHelm, object, repository, widget, yaml } from '../crds/support.ts';
import { AFTER_EDITS, BEFORE_EDITS, DESTROYED, release, SPACE_MODULE } from './repos.ts';

describe('a resource whose claim gives way to another object', () => {
  const judged = (isProtected: boolean) => {
    const main = `resource "kubectl_manifest" "a" {
  yaml_body = file("a.yaml")
  lifecycle { prevent_destroy = ${isProtected} }
}
`;
    const changes = { 'a.yaml': yaml(object('v1', 'ConfigMap', 'other')) };
    return findingsSinceHead(repository({ 'main.tf': main, 'a.yaml': yaml(claim()) }, changes));
  };

  it('is kept by prevent_destroy = true', async () => expect(await judged(true)).toEqual([]));

  it('is deleted with prevent_destroy = false, and no annotation is advised', async () => {
    const findings = await judged(false);
    expect(findings.map(({ rule }) => rule)).toEqual(['data-removed']);
    expect(findings[0]?.help).toContain('copy what is worth keeping out of PersistentVolumeClaim');
  });
});

describe('a resource that leaves the configuration', () => {
  const applied = (name: string, more = '') =>
    `resource "kubectl_manifest" "${name}" {\n  yaml_body = file("${name}.yaml")\n  ${more}\n}\n`;
  const FILES = {
    'claim.yaml': yaml(claim()),
    'crd.yaml': yaml(crd('Widget')),
    'widget.yaml': yaml(widget()),
    'rest.yaml': yaml(object('v1', 'ConfigMap', 'rest')),
    'rest.tf': applied('rest'),
  };
  const since = (before: string, after: string, more = {}) =>
    findingsSinceHead(repository({ ...FILES, ...SPACE_MODULE, 'main.tf': before }, { 'main.tf': after, ...more }));
  const PROTECTED = 'count = 0\n  lifecycle { prevent_destroy = true }';
  const FORGET = { removed: [{ from: 'kubectl_manifest.claim', lifecycle: { destroy: false } }] };

  it('is reported wherever OpenTofu destroys it', async () => {
    const findings = await since(BEFORE_EDITS, AFTER_EDITS);
    expect(findings.map(({ objects }) => objects[0]?.name).sort()).toEqual(DESTROYED);
    expect(findings.filter(({ doubt }) => doubt)).toEqual([]);
  });

  it.each<[string, string, string, string[], object?]>([
    ['a claim', applied('claim'), '', ['warning data-removed']],
    ['a claim that is only applied', applied('claim', 'apply_only = true'), '', []],
    ['a claim whose block protects it', applied('claim'), applied('claim', PROTECTED), []],
    ['a claim that JSON forgets', applied('claim'), '', [], { 'main.tf.json': JSON.stringify(FORGET) }],
    [
      'a claim with another address',
      applied('claim'),
      applied('claim').replace('"claim"', '"b"'),
      ['error data-pruned'],
    ],
    [
      'a claim whose keys are now unknown',
      applied('claim', 'for_each = toset(["a"])'),
      applied('claim', 'for_each = data.x.y.z'),
      ['warning data-pruned'],
    ],
    [
      'a CRD that is in use',
      applied('crd') + applied('widget', 'depends_on = [kubectl_manifest.crd]'),
      applied('widget'),
      ['error crd-deleted'],
    ],
  ])('%s', async (_, before, after, expected, more) => {
    expect(brief(await since(before, after, more)).filter((each) => /data|crd/.test(each))).toEqual(expected);
  });

  it('is in doubt where a removed block does not say, or a file is broken', async () => {
    for (const after of ['removed { from = kubectl_manifest.claim }', 'resource {{'])
      expect(await since(applied('claim'), after)).toMatchObject([{ rule: 'data-removed', doubt: expect.any(String) }]);
  });

  it('is no longer reported once the help is followed', async () => {
    for (const after of ['', applied('claim').replace('"claim"', '"b"')]) {
      const [{ help }] = await since(applied('claim'), after);
      const [type, ...lines] = [...(help.split('. Or ')[0] ?? '').matchAll(/`(.*?)`/g)].map(([, code]) => code);
      expect(await since(applied('claim'), `${after}${type} {\n${lines.join('\n')}\n}\n`)).toEqual([]);
    }
  });

  it('is reported when it was the last, and named when it was not seen', async () => {
    const unseen = 'resource "kubernetes_stateful_set_v1" "db" {\n  metadata { name = "db" }\n}\n';
    const root = repository({ 'claim.yaml': yaml(claim()), 'main.tf': applied('claim') + unseen }, { 'main.tf': '' });
    const { status, stdout } = await cli(root, ['check', '--offline', '--base=HEAD', '--format=json']);
    expect([status, brief(JSON.parse(stdout).findings)]).toEqual([0, ['warning data-removed']]);
    expect(JSON.parse(stdout).base.impact).toMatchObject([
      { deleted: 1, unknown: ['Resource kubernetes_stateful_set_v1.db'] },
    ]);
  });
});

const CHART = {
  'charts/db/Chart.yaml': yaml({ apiVersion: 'v2', name: 'db', version: '1.0.0' }),
  'charts/db/templates/claim.yaml': yaml(claim()),
};

describe.skipIf(!hasHelm)('a release that gets another address', () => {
  it.each([
    ['', ['error data-pruned']],
    ['helm_release.d', ['error data-pruned']],
    ['helm_release.db', []],
  ])('with a moved block from "%s" gives %s', async (from, expected) => {
    const moved = from && `moved {\n  from = ${from}\n  to = helm_release.new\n}\n`;
    const files = { ...CHART, 'main.tf': release('db') };
    const changes = { 'main.tf': release('db').replace('"db"', '"new"') + moved };
    expect(brief(await findingsSinceHead(repository(files, changes)))).toEqual(expected);
  });

  it('is uninstalled when only its name changes', async () => {
    const renamed = { 'main.tf': release('db').replace('= "db"', '= "new"') };
    const root = repository({ ...CHART, 'main.tf': release('db') }, renamed);
    expect(brief(await findingsSinceHead(root))).toEqual(['error data-pruned']);
  });

  it('is not hidden by an old moved block when it is removed', async () => {
    const rest = `resource "kubernetes_namespace" "a" {
  metadata { name = "a" }
}
moved {
  from = helm_release.db
  to = helm_release.db[0]
}
`;
    const root = repository({ ...CHART, 'main.tf': release('db', 'count = 1') + rest }, { 'main.tf': rest });
    expect(await findingsSinceHead(root)).toMatchObject([{ rule: 'data-removed' }]);
  });
});
