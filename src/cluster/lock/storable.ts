// Cuts what a release installed down to what may be stored.

import { isDeepStrictEqual } from 'node:util';
import { secretMasker } from '../../base/secrets.ts';
import { essenceOfResource } from '../../catalog/resource-essence.ts';
import { isBuiltIn } from '../../kube/built-in.ts';
import { isCrd, kindDefinedBy } from '../../kube/crd.ts';
import { ESSENCE_LEVEL, essenceOf } from '../../kube/essence.ts';
import { withNotes } from '../../kube/notes.ts';
import type { KubeObject } from '../../kube/object.ts';
import { groupKind } from '../../kube/object.ts';
import { inspect, secretValuesIn } from '../../kube/schema/inspect.ts';
import { WITHHELD } from '../../kube/secret-paths.ts';
import type { Knowledge, ObjectFact } from '../../render/helm/facts.ts';
import type { ChartRelease } from '../../render/helm/release.ts';
import { LOCK_FILE } from '../../render/lock/types.ts';
import { mapLeaves, objectAt } from '../../repo/json.ts';

/** What one release installed, whole. */
export interface Installed {
  readonly version?: string;
  readonly crds: readonly KubeObject[];
  readonly templates: readonly KubeObject[];
  /** The values that it was given, and that are or may be a Secret's. */
  readonly secrets: readonly string[];
  /** Whether the chart may leave this object out on a cluster that does not serve its kind. */
  mayBeGated(object: KubeObject): boolean;
  readonly doubt?: string;
}

/** Why a release is not recorded. It follows the name of the release. */
export class NotRecorded extends Error {}

const SHORTEST_WHOLE = 4;
const GATED = 'it was seen on a cluster that serves this kind, and the chart may leave it out on one that does not';

export function knowledgeOf({ name, request }: ChartRelease, installed: Installed): Knowledge {
  const { version, crds, templates } = installed;
  const all = [...crds, ...templates];
  // A chart's Secret also holds what is no secret: the name of its own Service, or of the release.
  const names = [request.namespace, request.releaseName, ...all.map(({ metadata }) => metadata.name)];
  const own = secretValuesIn(all).filter((value) => !names.some((each) => each.includes(value)));
  const withheld = withholder([...(request.secrets ?? []), ...installed.secrets, ...own]);
  const defined = new Set(all.map(kindDefinedBy));
  let doubt = installed.doubt;
  const factOf = (whole: KubeObject): ObjectFact => {
    const essence = withoutWebhookUrls(essenceOfResource(withNotes(whole, templates)));
    const object = withheld(essence);
    if (!isDeepStrictEqual(withoutMarks(object), withoutMarks(essence)))
      doubt ??= `${LOCK_FILE} has it without the values from Secrets`;
    // The server has accepted it, so only a CRD's schemas are of use, for the objects of its kind.
    const schemas =
      isCrd(whole) && isDeepStrictEqual(withheld(whole), whole) ? inspect(whole, [], []).schemas : undefined;
    const isForeign = !isBuiltIn(whole) && !defined.has(groupKind(whole));
    return { object, inspection: { schemas }, doubt: isForeign && installed.mayBeGated(whole) ? GATED : undefined };
  };
  const facts = { crds: crds.map(factOf), templates: templates.map(factOf) };
  const rendering = {
    status: 'rendered' as const,
    ...facts,
    gated: [],
    requires: [],
    switchedOff: [],
    doubt,
    essence: ESSENCE_LEVEL,
  };
  return { name, version, asks: [], served: [], rendering };
}

const withoutMarks = (object: KubeObject): KubeObject => ({
  ...object,
  metadata: { ...object.metadata, labels: null, annotations: null },
});

/** Gives a function that puts a marker in the place of each of these values, in keys too. */
function withholder(secrets: readonly string[]): (object: KubeObject) => KubeObject {
  const mask = secretMasker(secrets, 'us');
  const whole = new Set(secrets.filter((value) => value.length >= SHORTEST_WHOLE));
  const text = (value: string): string => {
    const masked = whole.has(value) ? '***' : mask(value);
    return masked === value ? value : masked.replaceAll('***', WITHHELD);
  };

  return (object) =>
    secrets.length > 0
      ? {
          ...mapLeaves(object, (leaf) => (typeof leaf === 'string' ? text(leaf) : leaf), mask),
          apiVersion: object.apiVersion,
          kind: object.kind,
        }
      : object;
}

/** An object that the cluster shows, cut down as a chart's are. It keeps no annotation, which anyone may have written. */
export function outlineOf(live: KubeObject): KubeObject {
  const isKept = (key: string): boolean => key.endsWith('/is-default-class');
  const annotations = Object.entries(objectAt(live.metadata, 'annotations')).filter(([key]) => isKept(key));
  const outline = essenceOf({ ...live, metadata: { ...live.metadata, annotations: Object.fromEntries(annotations) } });
  return withoutWebhookUrls(outline);
}

/** The address of a webhook may hold a token. */
function withoutWebhookUrls(object: KubeObject): KubeObject {
  return JSON.parse(
    JSON.stringify(object, (key, value) => (key === 'clientConfig' ? { ...value, url: undefined } : value)),
  );
}
