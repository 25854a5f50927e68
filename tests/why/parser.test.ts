import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { cluesIn } from '../../src/explain/why/clues.ts';
import { why } from '../../src/explain/why/index.ts';
import { statusesIn } from '../../src/explain/why/pasted.ts';
import { describe as nameOf } from '../../src/kube/object.ts';
import { painter } from '../../src/report/style.ts';
import { whyText } from '../../src/report/why.ts';
import { analysed, custom, fluxRepo } from '../plan/repos.ts';

const WORDINGS: [message: string, clues: string][] = [
  ['Widget/web/one dry-run failed: no matches for kind "Widget" in version "example.com/v1"', 'kind Widget'],
  ['Widget/web/one dry-run failed, error: no matches for kind "Widget" in version "example.com/v1"', 'kind Widget'],
  ['error: unable to recognize "STDIN": no matches for kind "Widget" in version "example.com/v1"', 'kind Widget'],
  [
    String.raw`{"level":"error","error":"no matches for kind \"Widget\" in version \"example.com/v1\"\n"}`,
    'kind Widget',
  ],
  ['no matches for\n      kind “Widget” in version “example.com/v1”', 'kind Widget'],
  ['The Kubernetes API could not find example.com/Widget for requested resource web/one.', 'kind Widget'],
  [
    'The Kubernetes API could not find version "v2" of example.com/Widget for requested resource web/one.',
    'kind Widget',
  ],
  ['Widget.example.com "" not found', 'kind Widget'],
  ['Error from server (NotFound): error when creating "a.yaml": namespaces "web" not found', 'namespace web'],
  [
    'Internal error occurred: failed calling webhook "check.example.com": failed to call webhook',
    'webhook check.example.com',
  ],
  ['failed calling admission webhook "check.example.com": Post', 'webhook check.example.com'],
  [`substitute from 'ConfigMap/vars' error: configmaps "vars" not found`, 'object vars'],
  [`could not resolve Secret chart values reference 'web/values' with key 'values.yaml'`, 'object values'],
  [`dependency 'flux-system/infra' is not ready`, 'flux-system/infra'],
  [`unable to get 'web/db' dependency: gone`, 'web/db'],
  [
    `timeout waiting for: [Deployment/web/api status: 'InProgress', Namespace/web status: 'NotFound']`,
    'endless-wait, Deployment web/api, Namespace web',
  ],
  [`Health check failed for [HelmRelease 'web/api' (status 'InProgress')]`, 'HelmRelease web/api'],
  ['waiting for healthy state of apps/Deployment/api', 'endless-wait, Deployment api'],
  ['rendered manifests contain a resource that already exists. Unable to continue with install', 'ownership-conflict'],
  ['metadata.annotations: Too long: must have at most 262144 bytes', 'oversized-object'],
  ['all is well', ''],
];

it.each(WORDINGS)('reads %s', (message, expected) => {
  const { needs, rules, waitsFor } = cluesIn(message);
  expect([...needs, ...rules, ...waitsFor.map(nameOf)].join(', ')).toBe(expected);
});

const TABLES: [title: string, table: string, rows: string[]][] = [
  [
    'flux get, with tabs and empty cells',
    `NAME \tREVISION          \tSUSPENDED\tREADY\tMESSAGE\r\napps \t                  \tFalse    \tFalse\tdependency 'a/b' is not ready\r\nroot \tmain@sha1:0a1b2c3d\tFalse    \tTrue \tApplied revision: main@sha1:0a1b2c3d\r\nold \t\tTrue\tFalse\twaiting to be reconciled`,
    ['Kustomization apps failing', 'Kustomization root ready', 'Kustomization old suspended'],
  ],
  [
    'flux get all -A',
    'NAMESPACE NAME REVISION SUSPENDED READY MESSAGE\nweb helmrelease/api 1.2.3 False False install retries exhausted\n\nNAMESPACE NAME REVISION SUSPENDED READY MESSAGE\nflux-system kustomization/web False Unknown Reconciliation in progress',
    ['HelmRelease web/api gave-up', 'Kustomization flux-system/web progressing'],
  ],
  [
    'the old order of columns',
    '$ flux get ks\nNAME READY MESSAGE REVISION SUSPENDED\napps False some failure main/0a1b2c3 False\noff False some failure True',
    ['Kustomization apps failing', 'Kustomization off suspended'],
  ],
  [
    'rows without their header',
    'web  api  v1.2.3  False  False  Helm install failed\nweb  db  False  True  Helm install succeeded',
    ['HelmRelease web/api failing', 'HelmRelease web/db ready'],
  ],
  [
    'kubectl get',
    '$ kubectl get hr -A\nNAMESPACE NAME AGE READY STATUS\nweb api 3d4h False oh dear',
    ['HelmRelease web/api failing'],
  ],
  [
    'kubectl get applications',
    'NAME SYNC STATUS HEALTH STATUS\nweb Unknown Unknown\ndb Synced Healthy',
    ['Application web failing', 'Application db ready'],
  ],
  [
    'argocd app list',
    'NAME CLUSTER NAMESPACE PROJECT STATUS HEALTH SYNCPOLICY\nargocd/web https://kubernetes.default.svc web default OutOfSync Missing Auto',
    ['Application argocd/web failing'],
  ],
];

describe('tables', () => {
  it.each(TABLES)('%s', (_, table, rows) => {
    expect(statusesIn(table).statuses.map(({ subject, state }) => `${subject && nameOf(subject)} ${state}`)).toEqual(
      rows,
    );
  });

  it('joins a message that the terminal has folded', () => {
    const [row] = statusesIn('apps False False dry-run failed: no matches\n  for kind "Widget" in version').statuses;
    expect(cluesIn(row.message).needs).toEqual(['kind Widget']);
  });
});

describe('any text', async () => {
  const { clusters } = await analysed(fluxRepo({ infra: { objects: [custom('Widget')] }, apps: { after: ['infra'] } }));
  const answer = (text: string) => whyText(why(clusters, text), { paint: painter(false), width: 100 });

  it('gets an answer that no terminal acts on', () => {
    const pieces = [...WORDINGS.map(([message]) => message), ...TABLES.flatMap(([, table]) => table.split('\n'))];
    const piece = fc.oneof(
      fc.constantFrom(...pieces),
      fc.constantFrom(
        ...pieces.flatMap((each) => each.split(' ')),
        '\u001b[31m',
        '\u001b]0;x\u0007',
        '__proto__',
        'constructor/x',
      ),
      fc.string({ unit: 'binary', maxLength: 8 }),
    );
    const text = fc.array(fc.tuple(piece, fc.constantFrom(' ', '\n', '', '\t', '/')), { maxLength: 14 });
    fc.assert(
      fc.property(text, (parts) => {
        expect(answer(parts.flat().join('')).replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
      }),
      { seed: 8, numRuns: 1500 },
    );
  });

  it.each([
    'A',
    'A/',
    'a.',
    '\\',
    ' "',
    "dependency 'a",
    ' ',
    'flux ',
    'a False False x\n',
    '\n',
    '\u001b[',
    '"Kustomization":{"name":"',
  ])('is read to its end, even as 200 kB of %j', (piece) => {
    expect(why(clusters, piece.repeat(200_000 / piece.length)).causes.filter(({ finding }) => finding)).toEqual([]);
  });
});
