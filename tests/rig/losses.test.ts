// Every way in which a change loses data has to have happened under the real controllers. See docs/controllers.md.
import { expect, it } from 'vitest';
import { CASES } from './support.ts';

const has = (ids, pattern) => ids?.some((id) => pattern.test(id));
const deletes =
  (...patterns) =>
  ({ deleted }) =>
    patterns.every((pattern) => has(deleted, pattern));
const CLAIM = /^PersistentVolumeClaim\//;

const OF_BOTH = {
  'a deleted claim': deletes(CLAIM),
  'a recreated claim': ({ recreated }) => has(recreated, CLAIM),
  "a StatefulSet's claims": deletes(/^StatefulSet\//, /^PersistentVolumeClaim\/.*-0$/),
  'a namespace': deletes(/^Namespace\//),
  'a database': deletes(/^Cluster\//),
  'an immutable field': ({ errors }) => /immutable/.test(JSON.stringify(errors)),
  'a CRD that breaks': ({ errors, outcome }) => outcome === 'stuck' && /widget/i.test(JSON.stringify(errors)),
};

/** By the program that a record names. Argo CD deletes no CRD. */
const LOSSES = {
  'kustomize-controller': {
    ...OF_BOTH,
    'a Kustomization with its database': deletes(/^Kustomization\//, /^Cluster\//),
    'a release with its claims': deletes(/^HelmRelease\//, CLAIM),
    'a CRD with its objects': deletes(/^CustomResourceDefinition\//, /^Widget\//),
  },
  argocd: { ...OF_BOTH, 'an Application with its claims': deletes(/^Application\//, CLAIM) },
};

it.each(Object.entries(LOSSES))('each kind of loss has been replayed under %s', (program, losses) => {
  const endings = CASES.flatMap(({ record }) => Object.values(record.change?.clusters ?? {}))
    .filter(({ versions }) => versions?.[program])
    .flatMap(({ runs }) => runs.map(({ commits }) => commits.at(-1)));
  const advice = 'Add a case for each, and run: npm run rig -- record --mode change CASE';
  expect(
    Object.keys(losses).filter((loss) => !endings.some(losses[loss])),
    advice,
  ).toEqual([]);
});
