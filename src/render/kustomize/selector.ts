// The `target` of a patch and the `select` of a replacement.

import { groupOf, versionOf } from '../../kube/object.ts';
import { selects } from '../../kube/selector.ts';
import type { JsonObject } from '../../repo/json.ts';
import { parseLabelSelector } from './label-selector.ts';
import { isPlain, matchWhole, type Test } from './regex.ts';
import { identityOf, type KindFilter, originalIdentity, type Resource } from './resource.ts';
import type { FilledSlot, ResourceList } from './resource-list.ts';
import { textMap } from './spelling.ts';

export interface Selector extends KindFilter {
  readonly name?: string;
  readonly namespace?: string;
  readonly labelSelector?: string;
  readonly annotationSelector?: string;
}

export interface Matcher {
  readonly name: Test;
  readonly namespace: Test;
  kind(apiVersion: string, kind: string): boolean;
  /** Labels and annotations. */
  marks(resource: Resource): boolean;
}

export function matcherOf(selector: Selector): Matcher {
  const [group, version, kind] = [matchWhole(selector.group), matchWhole(selector.version), matchWhole(selector.kind)];
  const labels = marksMatcher(selector.labelSelector, 'labels');
  const annotations = marksMatcher(selector.annotationSelector, 'annotations');
  return {
    name: matchWhole(selector.name),
    namespace: matchWhole(selector.namespace),
    kind: (apiVersion, name) => kind(name) && group(groupOf(apiVersion)) && version(versionOf(apiVersion)),
    marks: (resource) => labels(resource) && annotations(resource),
  };
}

/** A selector is parsed when it is first needed: a malformed one does no harm until then. */
function marksMatcher(selector: string | undefined, field: string): (resource: Resource) => boolean {
  let parsed: JsonObject | undefined;
  return (resource) => {
    if (!selector) return true;
    parsed ??= parseLabelSelector(selector);
    return selects(parsed, textMap(resource, 'metadata', field));
  };
}

/** Those that a selector could match, found without a search where it gives a plain name. */
export function candidatesFor(resources: ResourceList, { name }: Selector): FilledSlot[] {
  return name && isPlain(name) ? resources.named(name) : resources.slots();
}

/** A patch finds an object by its first or its present name, and likewise by namespace. */
export function selectTargets(resources: ResourceList, selector: Selector): FilledSlot[] {
  const matcher = matcherOf(selector);
  return candidatesFor(resources, selector).filter(({ resource }) => {
    const { object } = resource;
    if (!matcher.kind(object.apiVersion, object.kind)) return false;
    const identities = [originalIdentity(resource), identityOf(object)];
    return (
      identities.some(({ name }) => matcher.name(name)) &&
      identities.some(({ namespace }) => matcher.namespace(namespace)) &&
      matcher.marks(resource)
    );
  });
}
