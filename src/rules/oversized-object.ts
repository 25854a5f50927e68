import { numeral } from '../base/words.ts';
import { describe, type Manifest, originOf, refOf } from '../kube/object.ts';
import { ANNOTATION_LIMIT, appliedBytes } from '../kube/size.ts';
import { claim, IS } from '../model/claim.ts';
import type { Help } from '../model/help.ts';
import type { Defect, Unit } from '../model/types.ts';
import { defineRule, stuck } from './rule.ts';

export const oversizedObject = defineRule({
  id: 'oversized-object',
  summary: 'An object is too large for a client-side apply, or a release for its record',
});

/** Objects that are too large for a client-side apply. `help` says how this tool applies server side. */
export function oversizedDefects(unit: Unit, manifests: readonly Manifest[], help: Help): Defect[] {
  return manifests.flatMap((manifest): Defect[] => {
    const { object } = manifest;
    const bytes = manifest.appliedBytes ?? appliedBytes(object);
    if (bytes <= ANNOTATION_LIMIT) return [];
    return [
      {
        ...stuck(oversizedObject, unit, [manifest]),
        message: claim`${describe(refOf(object))} ${IS} too large for a client-side apply`,
        label: `${numeral(bytes)} bytes as JSON`,
        origin: originOf(manifest, 'metadata', 'name'),
        cause: `A client-side apply copies the object into an annotation, and annotations may take ${numeral(ANNOTATION_LIMIT)} bytes.`,
        clusterError: `${object.kind}... "${object.metadata.name}" is invalid: metadata.annotations: Too long: may not be more than ${ANNOTATION_LIMIT} bytes`,
        help,
      },
    ];
  });
}
