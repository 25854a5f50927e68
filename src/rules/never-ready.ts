import { uniqueBy } from '../base/collections.ts';
import { listed } from '../base/words.ts';
import { CLASSED_RESOURCES, pitfallsOf } from '../catalog/entries.ts';
import { platformNamed } from '../catalog/platforms/index.ts';
import type { Surroundings } from '../catalog/types.ts';
import { classlessClaimsOf, DEFAULT_CLASS, isDefaultClass, STORAGE_CLASS } from '../kube/claims.ts';
import { describe, keyOf, originOf, refOf, withGroup } from '../kube/object.ts';
import { isOpaque } from '../kube/opaque.ts';
import { CAN_NEVER, claim } from '../model/claim.ts';
import { exists } from '../model/facts.ts';
import { isOutlined, isWritten } from '../model/inventory.ts';
import { textAt } from '../repo/json.ts';
import { droppedObject } from './dropped-object.ts';
import { blaming, stalled, unseenSupplierOf, waiterFor, workloadsOf } from './evidence.ts';
import { type Diagnosis, defineRule, type RuleInput } from './rule.ts';
import { neverCreated } from './unapplied.ts';

export const neverReady = defineRule({
  id: 'never-ready',
  summary: 'An object is accepted, and its controller can never make it work',
  check: (input) => [...classlessClaims(input), ...pitfallsIn(input), ...missingClasses(input)],
});

const RUN_TIME = 'that shows only once its controller runs';

function* pitfallsIn(input: RuleInput): Generator<Diagnosis> {
  const { model, survey, solution } = input;
  const { inventory } = model;
  for (const applied of inventory.all) {
    const { manifest, step } = applied;
    if (!isWritten(applied)) continue;
    const surroundings: Surroundings = {
      ofKind: (type) => inventory.ofKind(type).map((each) => each.manifest.object),
      creates: (ref) => inventory.find(ref).length > 0 && inventory.find(ref).every(isWritten),
      mayGet: (ref) => unseenSupplierOf(input, ref, manifest.object).isLikely,
      isThereFirst: (object) => solution.areOrdered([[exists(inventory.scoped(refOf(object))), step]])[0] === true,
      fileWith: (word, pattern) => survey.mentioning(word).find(({ text }) => pattern.test(text))?.path,
    };
    for (const { problem, path, isRace, ...words } of pitfallsOf(manifest.object, surroundings)) {
      if (step.doubt && manifest.generated) continue;
      yield {
        ...blaming(input, applied),
        ...words,
        outcome: isRace ? 'gives-up' : 'stuck',
        certain: !isRace,
        doubt: RUN_TIME,
        message: `${describe(inventory.refOf(manifest))} ${problem}`,
        origin: originOf(manifest, ...path),
      };
    }
  }
}

/** A resource names a class that nothing creates. One that a chart has left out is reported there. */
function* missingClasses(input: RuleInput): Generator<Diagnosis> {
  const { inventory, defects } = input.model;
  const dropped = defects.flatMap(({ rule, objects }) => (rule.id === droppedObject.id ? objects : []));
  for (const [type, entry] of CLASSED_RESOURCES) {
    for (const applied of inventory.ofKind(type).filter(isWritten)) {
      const { manifest } = applied;
      const { kind, path, madeAtRunTime } = entry;
      const name = textAt(manifest.object, ...path);
      if (!name || isOpaque(name) || madeAtRunTime.test(name)) continue;
      const target = { apiVersion: manifest.object.apiVersion, kind, name };
      if (inventory.find(target).length > 0 || unseenSupplierOf(input, target, manifest.object).isLikely) continue;
      if (dropped.some((ref) => ref.kind === kind && ref.name === name)) continue;
      yield {
        ...blaming(input, applied),
        outcome: 'silent',
        certain: true,
        doubt: `${describe(target)} may be made by hand, or by its controller`,
        ...neverCreated([inventory.refOf(manifest)], target),
        origin: originOf(manifest, ...path),
        clusterError: `${withGroup(inventory.pluralOf(target), target)} "${name}" not found`,
      };
    }
  }
}

const STORAGE = /storage|csi|ebs|provisioner|longhorn|ceph|nfs|lvm|zfs|piraeus|linstor|volume|local-path|portworx/i;

/** Only where the platform is known to have no default class of its own. */
function classlessClaims(input: RuleInput): Diagnosis[] {
  const { inventory, platform, blindSpots, preinstalled } = input.model;
  if (!platformNamed(platform)?.lacksDefaultClass) return [];
  const classes = inventory.ofKind('storage.k8s.io/StorageClass');
  const target = { ...STORAGE_CLASS, name: 'default' };
  const mayHaveOne =
    classes.some((each) => isDefaultClass(each.manifest.object) || isOutlined(each)) ||
    inventory.ofKind('PersistentVolume').length > 0 ||
    preinstalled.objects.some((each) => each.startsWith('StorageClass/')) ||
    blindSpots
      .candidatesForObject(target)
      .some(({ spot, likelihood }) => likelihood === 'able' || STORAGE.test(spot.what));
  if (mayHaveOne) return [];
  const claims = [...inventory.ofKind('PersistentVolumeClaim'), ...workloadsOf(input.model)].filter(
    (each) => isWritten(each) && !isOutlined(each) && classlessClaimsOf(each.manifest.object).length > 0,
  );
  const first = claims.find(({ manifest }) => waiterFor(input, manifest)) ?? claims[0];
  if (!first) return [];
  const only = classes.length === 1 ? classes[0]?.manifest : undefined;
  const names = claims.map(({ manifest }) => describe(refOf(manifest.object)));
  return [
    {
      ...stalled(input, first, 'a default class may be made by hand'),
      objects: uniqueBy(
        claims.flatMap((each) => blaming(input, each).objects),
        keyOf,
      ),
      message: claim`${listed(names, 2)} ${CAN_NEVER} get a volume: no StorageClass is the default`,
      origin: originOf(first.manifest, ...(classlessClaimsOf(first.manifest.object)[0] ?? []), 'spec'),
      label: 'this names no storageClassName',
      related: classes.map(({ manifest }) => ({
        origin: originOf(manifest, 'metadata', 'name'),
        label: 'not the default',
      })),
      cause: `The platform ${platform} comes with no default class.`,
      clusterError: 'no persistent volumes available for this claim and no storage class is set',
      symptom: /no storage class is set|unbound immediate PersistentVolumeClaims/,
      help: `set storageClassName, or annotate one StorageClass \`${DEFAULT_CLASS}: "true"\``,
      correction: only && {
        manifest: only,
        path: ['metadata', 'annotations', DEFAULT_CLASS],
        value: 'true',
        reason: `Make StorageClass ${only.object.metadata.name} the default, because it is the only one and ${names[0]} names none.`,
      },
    },
  ];
}
