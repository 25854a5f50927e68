import { expect, it } from 'vitest';
import { app, check, health, object, ROOT, SETTINGS, STRONG, WEAK, wave } from './support.ts';

const SERVER_SIDE = { syncPolicy: { syncOptions: ['CreateNamespace=true', 'ServerSideApply=true'] } };
const MANAGED = { syncPolicy: { managedNamespaceMetadata: { labels: { team: 'retail' } } } };
const REPLACING = { syncPolicy: { syncOptions: ['CreateNamespace=true', 'Replace=true'] } };
const marked = (option) => ({
  'namespaces/all.yaml': object('v1', 'Namespace', 'shop', {
    metadata: { annotations: { 'argocd.argoproj.io/sync-options': option } },
  }),
});
const owner = (spec = {}) => app('namespaces', { ...spec, destination: { namespace: 'default' } });
const into = (namespace, name) => app(name, { destination: { namespace } });

const repository = (applications, more = {}, namespace = 'shop') => ({
  ...ROOT,
  ...health(),
  'apps/all.yaml': applications,
  'namespaces/all.yaml': object('v1', 'Namespace', namespace),
  'shop/all.yaml': SETTINGS,
  'other/all.yaml': object('v1', 'ConfigMap', 'other'),
  ...more,
});

it.each([
  ['both apply client side', [owner(), app('shop')]],
  ['both apply server side', [owner(SERVER_SIDE), app('shop', SERVER_SIDE)]],
  ['only the creator applies server side', [owner(), app('shop', SERVER_SIDE)]],
  ['a later creator manages its metadata', [owner(), wave(1, app('shop', MANAGED))]],
  ['two Applications create it', [owner(), app('shop'), into('shop', 'other')]],
  ['the Namespace opts out of a server-side apply', [owner(SERVER_SIDE), app('shop')], marked('ServerSideApply=false')],
  [
    'a later creator replaces it with its managed metadata',
    [owner(), wave(1, app('shop', { syncPolicy: { ...MANAGED.syncPolicy, ...REPLACING.syncPolicy } }))],
  ],
])('warns once that CreateNamespace can overwrite a Namespace where %s', async (_, applications, more = {}) => {
  expect(await check(repository(applications, more))).toMatchObject({
    verdict: 'gives-up',
    reported: ['warning two-owners'],
  });
});

it.each([
  ['the owner comes first', repository([owner(), wave(1, app('shop'))])],
  ['the creator comes first', repository([wave(1, owner()), app('shop', MANAGED)])],
  ['a third comes before both', repository([owner(), app('shop'), wave(-1, into('shop', 'other'))])],
  ['the owner heals itself', repository([owner({ syncPolicy: { automated: { selfHeal: true } } }), app('shop')])],
  ['only the owner applies server side', repository([owner(SERVER_SIDE), app('shop')])],
  ['the owner replaces', repository([owner(REPLACING), app('shop', SERVER_SIDE)])],
  ['the Namespace asks to be replaced', repository([owner(), app('shop')], marked('Replace=true'))],
  ['the creator replaces', repository([owner(), app('shop', REPLACING)])],
  ['nothing demands Synced', repository([owner(), app('shop')], health(WEAK))],
  [
    'a finished sync is enough',
    repository([owner(), app('shop')], health(`local _ = obj.status.operationState\n${STRONG}`)),
  ],
  ['it is the namespace of Argo CD', repository([owner(), into('argocd', 'shop')], {}, 'argocd')],
  [
    'it is preinstalled',
    repository([owner(), app('shop')], { 'coldstart.toml': '[preinstalled]\nnamespaces = ["shop"]\n' }),
  ],
])('finds no overwritten Namespace where %s', async (_, files) => {
  expect(await check(files)).toMatchObject({ verdict: 'clean', reported: [] });
});
