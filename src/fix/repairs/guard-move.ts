// A move is safe only once its guard is on the cluster, so the change becomes the commit that provides the guard.

import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { listed } from '../../base/words.ts';
import { pathOf } from '../../edit/draft.ts';
import { setField } from '../../edit/edits.ts';
import { addResource, habitsIn } from '../../edit/files.ts';
import { KEPT_COPY } from '../../edit/kept-copies.ts';
import type { Context, Edit, Intent, Repair } from '../../edit/repair.ts';
import { decline, modelAmong, single } from '../../edit/repair.ts';
import { removeIn, setIn } from '../../edit/yaml/splice.ts';
import type { KubeObject } from '../../kube/object.ts';
import { annotationOf, describe, refOf } from '../../kube/object.ts';
import { isSopsDocument } from '../../kube/opaque.ts';
import type { ClusterModel } from '../../model/cluster.ts';
import type { Applied } from '../../model/inventory.ts';
import type { FieldPath, Json } from '../../repo/json.ts';
import type { DataPrunedProblem } from '../../rules/data-pruned.ts';
import { dataPruned } from '../../rules/data-pruned.ts';
import type { Problem } from '../../rules/index.ts';
import type { Deletion } from '../../rules/running/deletions.ts';
import { moverOf } from '../../rules/running/deletions.ts';

/** Leaves the user's move in place, has the old owner apply the objects too, and guards both copies. */
export const guardMove: Repair = (problem, context) => {
  const { rule, moves = [], losses = [] } = problem as Problem & Partial<DataPrunedProblem>;
  if (rule !== dataPruned.id || moves.length === 0) return [];
  if (context.fresh) decline('no cluster runs this repository, so check it without --base');
  // Where a unit is renamed, the objects that it applies get the guard. Where an object moves, that object does.
  const exposed = [...new Set(losses.map(({ deletion }) => moverOf(deletion)))];
  const what = listed(
    exposed.map(({ manifest }) => describe(refOf(manifest.object))),
    2,
  );
  const owners = listed(moves.map(({ unit }) => unit.title));
  return [
    () => {
      const copies = moves.map((move) => copyOf(move, exposed, context));
      const reason = `Guard ${what}, and keep the old copy for now, because a running cluster would delete it during the move.`;
      const edits = [
        ...exposed.flatMap((deletion) => guardEdits(deletion, context)),
        ...copies.flatMap(({ edits }) => edits),
      ];
      const intents = moves.flatMap(({ manifest: { object } }): Intent[] => [
        { may: 'appear', kind: object.kind, name: object.metadata.name },
        { may: 'appear', unit: { kind: object.kind, name: object.metadata.name } },
      ]);
      return {
        ...single(reason, edits, intents),
        next: `Merge this. When ${owners} has applied it on every cluster, run \`coldstart fix --write --live\`, which reads the guard from the cluster and then removes ${listed(
          copies.map(({ path }) => path),
          10,
        )}.`,
        verify: (after) => disagreement(exposed, modelAmong(after, context.cluster.model)),
      };
    },
  ];
};

/** The field and the value that guard an object, with the options that it has already. */
function guardOf({ unit, how, manifest }: Deletion, object: KubeObject, { cluster }: Context): [FieldPath, string] {
  const { guard, release } = cluster.lifecycleOf(unit);
  if (!guard || release || manifest.generated || (how !== 'dropped' && how !== 'removed'))
    decline(
      `the guard for ${describe(refOf(manifest.object))} has to be merged before this change, in a commit of its own`,
    );
  const [key = '', value = ''] = guard(how).split(': ');
  const [option, setting] = value.split('=');
  const others = setting
    ? (annotationOf(object, key)?.split(',') ?? []).filter((each) => !each.trim().startsWith(`${option}=`))
    : [];
  return [['metadata', 'annotations', key], [...others, value].join(',')];
}

function guardEdits(deletion: Deletion, context: Context): Edit[] {
  const { manifest } = deletion.again ?? decline('this change also renames it, which no guard makes safe');
  return [setField(manifest, ...guardOf(deletion, manifest.object, context))];
}

/** The object's document from the earlier revision, in a file of its own that its old owner builds. */
function copyOf(move: Deletion, exposed: readonly Deletion[], context: Context): { path: string; edits: Edit[] } {
  const { tree } = context.workspace;
  const { object, origin, includedBy = [], generated } = move.manifest;
  if (!origin.document || origin.path?.length || origin.file.external || generated || isSopsDocument(origin.document))
    decline(`${describe(refOf(object))} was not written out in this repository`);
  const folders = [...includedBy, origin].map(({ file }) => posix.dirname(file.path));
  const folder =
    folders.find((each) => tree.list(each)) ??
    decline(`${folders[0]}, from which ${move.unit.title} applied it, is gone`);
  const { style, extension } = habitsIn(tree, folder);
  const written = origin.document.text.replace(/^\s*\n/, '');
  // Only data gets a guard, so a renamed unit must not take the rest of its objects with it when its copy goes.
  const renamed = exposed.find(({ unit }) => unit.manifest === move.manifest)?.unit;
  const cascade = renamed && context.cluster.lifecycleOf(renamed).cascadesBy;
  const kept = cascade ? removeIn(written, cascade, style) : written;
  const text = move.again ? setIn(kept, ...guardOf(move, object, context), style) : kept;
  const name = `moving-${object.kind}-${object.metadata.name}`.toLowerCase().replace(/[^a-z\d-]/g, '-');
  const edits = addResource(tree, folder, name + extension, KEPT_COPY + style.eol + text);
  return { path: pathOf(edits[0] as Edit), edits };
}

/** Two owners that disagree would keep flipping the object. */
function disagreement(exposed: readonly Deletion[], model: ClusterModel | undefined): string | undefined {
  const contentOf = ({ manifest: { object } }: Applied): Json => ({ ...object, metadata: null });
  const differing = exposed.find(({ manifest }) => {
    const [first, ...rest] = (model?.inventory.find(refOf(manifest.object)) ?? []).map(contentOf);
    return rest.length === 0 || rest.some((other) => !isDeepStrictEqual(first, other));
  });
  return (
    differing &&
    `its old and new owner would not apply the same ${describe(refOf(differing.manifest.object))}; move it unchanged, and edit it later`
  );
}
