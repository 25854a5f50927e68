// Objects that are in the repository and that never reach the cluster.

import { posix } from 'node:path';
import { remember } from '../base/collections.ts';
import { listed } from '../base/words.ts';
import type { ObjectRef } from '../kube/object.ts';
import { configNameOf, describe, type Manifest, originOf } from '../kube/object.ts';
import { CAN_NEVER, claim, NOTHING_KNOWN } from '../model/claim.ts';
import type { Help } from '../model/help.ts';
import { either } from '../model/help.ts';
import { declaring } from '../model/preinstalled.ts';
import type { Label, Reason } from '../model/types.ts';
import { manifestsIn } from '../render/survey.ts';
import { type SourceFile, textIfReadable } from '../repo/source-file.ts';
import { isYaml, joinPath } from '../repo/tree.ts';
import type { Diagnosis, RuleInput } from './rule.ts';
import { isProvider } from './situation.ts';

export interface Unlisted {
  readonly manifest: Manifest;
  /** The kustomization file beside it. */
  readonly kustomization: SourceFile;
}

const found = new WeakMap<object, Unlisted[]>();

/** What lies beside a kustomization file that omits it, and that nothing else reaches. A commented-out entry is a toggle. */
export function unlistedIn({ model, all, tree, survey }: RuleInput): Unlisted[] {
  return remember(found, model, () =>
    [...model.kustomizations].flatMap((kustomization) => {
      const folder = posix.dirname(kustomization.path);
      const names = kustomization.external ? [] : [...(tree.list(folder)?.keys() ?? [])].filter(isYaml);
      return names.flatMap((name) => {
        const path = joinPath(folder, name);
        const file = tree.file(path);
        if (!file || file === kustomization || model.files.has(file) || !model.isInSource(path)) return [];
        const mentioned = textIfReadable(kustomization)
          .split(/[\s"',[\]=#]+/)
          .some((word) => word === name || word === `./${name}`);
        if (mentioned || all.some((other) => other.model.files.has(file)) || survey.listersOf(path).length > 0)
          return [];
        return manifestsIn(file).map((manifest) => ({ manifest, kustomization }));
      });
    }),
  );
}

export interface Dormant extends Label {
  readonly help: Help;
  readonly unlisted?: Unlisted;
}

/** A provider that would meet the need, if only it were applied. */
export function dormantProvider(input: RuleInput, reason: Reason): Dormant | undefined {
  for (const { suspended, manifests, manifest, title } of input.model.units) {
    if (suspended && [...manifests, ...(manifest ? [manifest] : [])].some((each) => isProvider(each, reason))) {
      return {
        origin: suspended,
        label: `${title} is suspended`,
        help: either(`resume ${title}`, 'stop depending on it'),
      };
    }
  }
  const unlisted = unlistedIn(input).find(({ manifest }) => isProvider(manifest, reason));
  if (!unlisted) return undefined;
  const { manifest, kustomization } = unlisted;
  return {
    origin: originOf(manifest, 'metadata', 'name'),
    label: 'this file is never applied',
    help: `add ${posix.basename(manifest.origin.file.path)} to the resources of ${kustomization.path}`,
    unlisted,
  };
}

/** The words for objects whose controller waits for a `target` that nothing creates. */
export function neverCreated(
  users: readonly ObjectRef[],
  target: ObjectRef,
  meant?: ObjectRef,
): Pick<Diagnosis, 'message' | 'label' | 'help'> {
  return {
    message: claim`${listed(users.map(describe), 2)} ${CAN_NEVER} become ready: ${NOTHING_KNOWN} creates ${describe(target)}`,
    label: 'nothing creates this',
    help: createOrDeclare(target, meant),
  };
}

/** For an object that nothing creates. `meant` is one with a similar name. */
export function createOrDeclare(target: ObjectRef, meant?: ObjectRef): Help {
  return either(
    meant && `did you mean ${describe(meant)}?`,
    `add ${describe(target)} to the repository`,
    ifMadeByHand(target),
  );
}

export const ifMadeByHand = (target: ObjectRef): string =>
  `if it is made by hand, ${declaring('objects', configNameOf(target))}`;
