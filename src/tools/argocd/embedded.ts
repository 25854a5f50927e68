// Argo CD's objects as they are written inside the values of its charts, argo-cd and argocd-apps.

import { type FieldEdit, isKubeObject, type KubeObject, type Manifest } from '../../kube/object.ts';
import { childrenOf, isObject, type Json, type JsonObject, objectAt, textAt } from '../../repo/json.ts';
import { below, type Origin } from '../../repo/source-file.ts';
import { API_VERSION } from './api.ts';

const SECTIONS = new Map([
  ['applications', 'Application'],
  ['additionalApplications', 'Application'],
  ['applicationsets', 'ApplicationSet'],
  ['projects', 'AppProject'],
  ['additionalProjects', 'AppProject'],
]);

/** Whether an entry has the shape of its kind. Other charts have sections of the same names. */
const FITS: Record<string, (entry: JsonObject) => boolean> = {
  Application: (entry) => isObject(entry.destination) && (isObject(entry.source) || Array.isArray(entry.sources)),
  ApplicationSet: (entry) => Array.isArray(entry.generators) && isObject(entry.template),
  AppProject: (entry) =>
    typeof entry.destinations !== 'string' && (Array.isArray(entry.sourceRepos) || Array.isArray(entry.destinations)),
};

const readFromValues = new WeakSet<Origin>();

/** Entries of those charts' own sections, and whole objects such as `extraObjects` holds, at any depth. */
export function* embeddedIn(values: Json | undefined, origin: Origin): Generator<Manifest> {
  for (const [key, value] of childrenOf(values)) {
    const at = below(origin, key);
    const kind = SECTIONS.get(String(key));
    if (isKubeObject(value)) {
      if (value.apiVersion !== API_VERSION || !isObject(value.spec)) continue;
      readFromValues.add(at);
      yield { object: value, origin: at };
    } else if (kind) yield* entriesOf(kind, value, at);
    else yield* embeddedIn(value, at);
  }
}

/** A whole object inside values. A chart that we have not rendered makes the real one from it. */
export const isInsideValues = ({ origin: { path = [] }, generated }: Manifest): boolean =>
  !generated && path.length > 0 && path[0] !== 'items';

/** We read it from a chart's values, and did not see the chart make it. */
export const isFromValues = ({ origin }: Manifest): boolean => readFromValues.has(origin);

function* entriesOf(kind: string, section: Json | undefined, origin: Origin): Generator<Manifest> {
  for (const [key, entry] of childrenOf(section)) {
    const name = typeof key === 'number' ? textAt(entry, 'name') : key;
    if (!name || !isObject(entry) || !FITS[kind]?.(entry)) continue;
    const { name: _name, namespace: _namespace, additionalLabels, additionalAnnotations, finalizers, ...spec } = entry;
    const metadata = {
      name,
      namespace: textAt(entry, 'namespace'),
      labels: objectAt(additionalLabels),
      annotations: objectAt(additionalAnnotations),
      finalizers,
    };
    const object: KubeObject = { apiVersion: API_VERSION, kind, metadata, spec };
    const at = below(origin, key);
    const edits: FieldEdit[] = [
      { path: ['spec'], origin: at },
      { path: ['metadata', 'annotations'], origin: below(at, 'additionalAnnotations') },
    ];
    readFromValues.add(at);
    yield { object, origin: at, generated: true, edits };
  }
}
