// What is on the cluster because something in the repository ran before Flux or Argo CD did.

import { uniqueBy } from '../base/collections.ts';
import type { ClusterBuilder } from '../model/builder.ts';
import type { ClusterModel } from '../model/cluster.ts';
import type { Unit } from '../model/types.ts';
import type { AppliedSource } from '../render/applied-sources.ts';
import type { Workspace } from '../render/workspace.ts';
import { isWithin, joinPath } from '../repo/tree.ts';
import { clusterNameOf, isForAnotherCluster, isReached, namesOf } from './belongs.ts';
import type { BootstrapTarget } from './contents.ts';
import { candidatesIn, changesCluster, detectBootstraps, keyOfCommand } from './detect.ts';
import type { BootstrapStep } from './provide.ts';
import { provide } from './provide.ts';
import type { Bootstrap } from './reader.ts';
import { bootstrapId, isNamedBy } from './reader.ts';

/** A bootstrap as it runs for one cluster. `guess` is absent where the config lists it. */
export interface ClusterBootstrap extends Omit<Bootstrap, 'commands'> {
  readonly commands: readonly BootstrapStep[];
}

interface BootstrapUnit extends Unit {
  readonly bootstraps: readonly ClusterBootstrap[];
}

/** In running order, as far as the repository shows it. Guesses come last. */
export function bootstrapsOf({ units }: Pick<ClusterModel, 'units'>): readonly ClusterBootstrap[] {
  return units.find((unit): unit is BootstrapUnit => 'bootstraps' in unit)?.bootstraps ?? [];
}

/** Whether an item of the config's `bootstrap` list is a script, task or document, which is read and not judged. */
export function isOnlyRead(workspace: Workspace, listed: string): boolean {
  const isFile = !!workspace.tree.file(listed.replace(/#.*/, ''));
  return (
    isFile && detectBootstraps(workspace, undefined).some((each) => !each.reader.canBeJudged && isNamedBy(listed, each))
  );
}

/**
 * Call it once the entry is built: only then is it known what the entry reaches, and which releases it adopts.
 * `entries` gives the paths of the repository's clusters, and `judged` is what the model holds already.
 */
export function addBootstraps(
  workspace: Workspace,
  cluster: ClusterBuilder,
  entry: string,
  entries: () => readonly string[],
  judged: readonly string[],
): void {
  if (candidatesIn(workspace).length === 0) return;
  const others = entries().filter((other) => !isWithin(other, entry) && !isWithin(entry, other));
  const target = {
    workspace,
    cluster,
    entries: [entry, ...others],
    judged: judged.map((path) => joinPath(path)),
    names: namesOf(entry, others),
  };
  const bootstraps = ownBootstraps(target, entry, others).map((bootstrap) => ({
    ...bootstrap,
    commands: bootstrap.commands.map((command) => provide(target, bootstrap.title, command, bootstrap.guess)),
  }));
  if (bootstraps.length === 0) return;
  cluster.unit<BootstrapUnit>({
    type: 'given',
    title: 'the bootstrap',
    manifests: [],
    attempts: Number.POSITIVE_INFINITY,
    bootstraps,
  });
}

function ownBootstraps(
  { workspace, cluster, entries, judged }: BootstrapTarget,
  entry: string,
  others: readonly string[],
): Bootstrap[] {
  const all = uniqueBy(detectBootstraps(workspace, clusterNameOf(entry, others)), bootstrapId);
  const listed = judged.flatMap((path) => all.filter((each) => !each.reader.canBeJudged && isNamedBy(path, each)));
  const isJudged = ({ reader, path }: Bootstrap): boolean =>
    (!!reader.findsEntries && entries.includes(path)) ||
    (!!reader.canBeJudged && judged.some((each) => isWithin(path, each)));
  const detected = all.filter(
    (each) =>
      !listed.includes(each) &&
      !isJudged(each) &&
      !isForAnotherCluster(each, entry, others) &&
      !isReached(each, { workspace, cluster, entry }),
  );
  const own = [
    ...listed.map((each) => ({ ...each, guess: undefined })),
    ...detected.sort((left, right) => Number(!!left.guess) - Number(!!right.guess)),
  ];
  const outermost = own.filter(
    (each, index) =>
      !own.some((caller, at) => at !== index && runs(caller, each) && !(at > index && runs(each, caller))),
  );
  const known = new Set(outermost.flatMap(({ guess, commands }) => (guess ? [] : commands.map(keyOfCommand))));
  return outermost
    .map((each) =>
      each.guess ? { ...each, commands: each.commands.filter((command) => !known.has(keyOfCommand(command))) } : each,
    )
    .filter(({ commands }) => commands.some(changesCluster));
}

/** Whether the commands of one are among those of another, which is no less certain to run. */
function runs(caller: Bootstrap, called: Bootstrap): boolean {
  if (caller.reader.readsDocuments || (caller.guess && !called.guess)) return false;
  if (!called.reader.canBeJudged) return !!caller.calls?.has(bootstrapId(called));
  const isWhole = (source: AppliedSource): boolean =>
    'path' in source &&
    source.path === called.path &&
    !source.doubt &&
    !('selectors' in source && source.selectors?.length);
  return caller.commands.some(({ applies, doubt }) => !doubt && applies.some(isWhole));
}
