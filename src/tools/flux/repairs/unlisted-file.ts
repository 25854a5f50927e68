import { posix } from 'node:path';
import { uniqueBy } from '../../../base/collections.ts';
import { describeManifest } from '../../../edit/edits.ts';
import { listIn } from '../../../edit/files.ts';
import { decline, type EditSet, type Intent, type Repair, ruleInputOf } from '../../../edit/repair.ts';
import type { KubeObject } from '../../../kube/object.ts';
import { manifestsIn } from '../../../render/survey.ts';
import { dormantProvider, type Unlisted, unlistedIn } from '../../../rules/unapplied.ts';

/** A Kustomization, or something that the cluster needs, lies beside a kustomization file that omits it. */
export const listFile: Repair = ({ rule, origin, faults = [] }, context) => {
  const input = ruleInputOf(context);
  const dormant = faults.flatMap(
    ({ type, link: { reason } }) => (type === 'absent' && reason && dormantProvider(input, reason)) || [],
  );
  const suspended = dormant.find(({ unlisted }) => !unlisted);
  if (suspended) decline(`${suspended.label}, which may be on purpose`);
  const files =
    rule === 'never-applied'
      ? unlistedIn(input).filter(({ manifest }) => manifest.origin.file === origin?.file)
      : dormant.flatMap(({ unlisted }) => unlisted ?? []);
  const changes = uniqueBy(files, ({ manifest }) => manifest.origin.file).map(listing);
  return changes.length > 0 ? [() => ({ changes })] : [];
};

function listing({ manifest, kustomization }: Unlisted): EditSet {
  const { file } = manifest.origin;
  const name = posix.basename(file.path);
  return {
    reason: `List ${name} in ${kustomization.path}, because ${describeManifest(manifest)} is otherwise never applied.`,
    edits: [listIn(kustomization, name)],
    intents: manifestsIn(file).flatMap(({ object }) => appearanceOf(object)),
  };
}

/** An object that is newly listed appears, and so does whatever it applies. */
export const appearanceOf = ({ kind, metadata }: KubeObject): Intent[] => [
  { may: 'appear', kind },
  { may: 'appear', unit: { kind, name: metadata.name } },
];
