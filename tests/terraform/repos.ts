import { crd } from '../support/repos.ts';

const schema = {
  openAPIV3Schema: {
    type: 'object',
    properties: { spec: { type: 'object', properties: { size: { type: 'string' } } } },
  },
};
const chart = (name: string) => ({ apiVersion: 'v2', name, version: '1.0.0' });

/** `charts/operator` has the CRD, and `charts/app` uses it. */
export const CHARTS = {
  'charts/operator/Chart.yaml': chart('operator'),
  'charts/operator/crds/crd.yaml': crd('Widget', { versions: [{ name: 'v1', served: true, storage: true, schema }] }),
  'charts/operator/templates/map.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: operator}\n',
  'charts/app/Chart.yaml': chart('app'),
  'charts/app/templates/widget.yaml': 'apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: app}\n',
};

export const release = (name: string, more = '') =>
  `resource "helm_release" "${name}" {\n  name  = "${name}"\n  chart = "./charts/${name}"\n${more && `  ${more}\n`}}\n`;

export const manifest = (more = '') => `resource "kubernetes_manifest" "widget" {
  manifest = { apiVersion = "example.com/v1", kind = "Widget", metadata = { name = "one", namespace = "default" } }
  ${more}
}
`;

const space = (label: string, name = label, more = '') =>
  `resource "kubernetes_namespace_v1" "${label}" {\n  ${more}\n  metadata { name = "${name}" }\n}\n`;
const at = (label: string) => (label.startsWith('module.') ? label : `kubernetes_namespace_v1.${label}`);
const moved = (from: string, to: string) => `moved {\n  from = ${at(from)}\n  to = ${at(to)}\n}\n`;
const removed = (from: string, destroy: boolean) =>
  `removed {\n  from = ${at(from)}\n  lifecycle { destroy = ${destroy} }\n}\n`;
const call = (label: string, name: string, more = '') =>
  `module "${label}" {\n  source = "./space"\n  name = "${name}"\n  ${more}\n}\n`;
const EACH = 'for_each = toset(["a"])';

export const SPACE_MODULE = { 'space/main.tf': `variable "name" {}\n${space('own', `\${var.name}`)}` };

/** Edits, each by the Namespace that it is about: the blocks before and after, and whether that is destroyed. */
const EDITS: Record<string, [before: string, after: string, isDestroyed: boolean]> = {
  gone: [space('gone'), '', true],
  unprotected: [space('unprotected', 'unprotected', 'lifecycle { prevent_destroy = true }'), '', true],
  uncounted: [space('uncounted', 'uncounted', 'count = 1'), space('uncounted', 'uncounted', 'count = 0'), true],
  disabled: [space('disabled'), space('disabled', 'disabled', 'lifecycle { enabled = false }'), true],
  relabelled: [space('relabelled'), space('label', 'relabelled'), true],
  keyed: [space('keyed'), space('keyed', 'keyed', EACH), true],
  counted: [space('counted'), space('counted', 'counted', 'count = 1'), false],
  single: [space('single', 'single', 'count = 1'), space('single'), false],
  forgotten: [space('forgotten', 'forgotten', EACH), removed('forgotten', false), false],
  destroyed: [space('destroyed'), removed('destroyed', true), true],
  chained: [space('chained'), space('last', 'chained') + moved('next', 'last') + moved('chained', 'next'), false],
  whole: [space('whole', 'whole', EACH), space('all', 'whole', EACH) + moved('whole', 'all'), false],
  one: [space('one', 'one', 'count = 1'), space('each', 'one', EACH) + moved('one[0]', 'each["a"]'), false],
  dangling: [space('dangling'), moved('dangling', 'nowhere'), true],
  blocked: [space('blocked') + space('taken'), space('taken') + moved('blocked', 'taken'), true],
  inner: [call('inner', 'inner'), '', true],
  carried: [call('old', 'carried'), call('new', 'carried', EACH) + moved('module.old', 'module.new["a"]'), false],
  sunk: [space('sunk'), call('sunk', 'sunk') + moved('sunk', 'module.sunk.kubernetes_namespace_v1.own'), false],
  released: [call('released', 'released', 'count = 1'), removed('module.released', false), false],
};

const revision = (side: 0 | 1) =>
  Object.values(EDITS)
    .map((edit) => edit[side])
    .join('');
export const BEFORE_EDITS = revision(0);
export const AFTER_EDITS = revision(1);
export const DESTROYED = Object.keys(EDITS)
  .filter((name) => EDITS[name]?.[2])
  .sort();
