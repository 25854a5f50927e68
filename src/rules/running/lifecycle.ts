// What the tool of a unit does after the first install: whether it updates an object, and when it deletes one.

import type { KubeObject, Manifest } from '../../kube/object.ts';
import type { ClusterModel } from '../../model/cluster.ts';
import type { Help } from '../../model/help.ts';
import type { Applied } from '../../model/inventory.ts';
import type { Unit } from '../../model/types.ts';
import type { FieldPath, JsonObject } from '../../repo/json.ts';

/** `dropped`: the unit goes on without the object. `removed`: the unit goes. `reinstalled`: its release is replaced. */
export type Occasion = 'dropped' | 'removed' | 'reinstalled';

/** Of one unit, with its own settings. */
export interface Lifecycle {
  /** It deletes what it no longer applies. */
  readonly prunes?: boolean;
  /** Deleting it deletes what it has applied. */
  readonly cascades?: boolean;
  /** The field of its manifest without which that would not happen. */
  readonly cascadesBy?: FieldPath;
  /** It prunes nothing as long as it stays like this, whatever it has stopped applying. */
  readonly holdsBack?: boolean;
  /** Its tool fails rather than prune, whatever the settings were before. */
  readonly refusesToPrune?: boolean;
  /** Set where it installs a chart as a release, and does not only render one. */
  readonly release?: ReleaseLifecycle;
  /** For a unit that no object declares, and that `model` lacks: the unit that it goes on as. */
  renamedIn?(model: ClusterModel): Unit | undefined;
  /** For such a unit that does not go on. Undefined where its tool leaves its objects on the cluster. */
  removalIn?(model: ClusterModel): Removal | undefined;
  /** The annotation that keeps an object from it. */
  guard?(occasion: Occasion): string;
  /** It leaves the object alone. `live` are all the manifests that write it, since most guards are read from the cluster. */
  spares?(manifest: Manifest, occasion: Occasion, live: readonly KubeObject[]): boolean;
  /** Why the guard that spares the object may not hold on the cluster. */
  doubtsGuard?(manifest: Manifest, occasion: Occasion): string | undefined;
  /** A later change to the object never reaches a running cluster. */
  freezes?(manifest: Manifest): boolean;
  /** Set where it deletes the object and creates it again, in place of an update. */
  recreates?(manifest: Manifest, live: KubeObject): Recreation | undefined;
  /** Why a changed field may be left out of the update. */
  doubtsUpdate?(manifest: Manifest): string | undefined;
  /** It silently writes over what another unit has applied. */
  overwrites?(manifest: Manifest): boolean;
  /** `heir` has the object before this unit prunes it. `model` is the running revision. */
  yieldsTo?(heir: Applied, model: ClusterModel): boolean;
}

export interface Removal {
  /** The sentence that explains it, where the tool's usual one does not. */
  readonly why?: string;
  readonly doubt?: string;
  /** How to make the change without it, where that takes no guard. */
  readonly help?: Help;
}

export interface Recreation {
  /** `refused`: when the API server refuses the update. `changed`: when the object changes. `run`: when any of the unit's does. */
  readonly when: 'refused' | 'changed' | 'run';
  /** The setting that asks for it, to follow "because of". */
  readonly setting: string;
}

export interface ReleaseLifecycle {
  /** Its values, where no object declares it. */
  readonly values?: JsonObject;
  /** The setting by which a failed upgrade ends in an uninstall. */
  readonly uninstallsOnFailure?: string;
  /** What an upgrade does with the chart's `crds/` folder. */
  readonly crdsFolder: 'updates' | 'adds' | 'ignores';
  /** Why it does not update that folder, and how to. */
  readonly crdsAdvice: { readonly cause: string; readonly help: Help };
  /** Where a guard is written, to follow "through". */
  readonly guardedThrough: string;
  /** An upgrade compares this object with the release before it. */
  tracks(manifest: Manifest): boolean;
  /** Why it deletes what it rendered, as a sentence. */
  whyDeletes(occasion: Occasion): string;
  /** The command that keeps CRDs from an upgrade. */
  keepCommand(crds: readonly string[]): string;
  /** Where it is uninstalled and `successor` is installed anew, the sentence that says why. */
  whyReplacedBy?(successor: Unit): string | undefined;
}

export type LifecycleOf = (unit: Unit) => Lifecycle;
