import { describe, type ObjectRef } from '../kube/object.ts';
import { looksLikePlaceholder } from '../kube/schema/violation.ts';
import { CAN_NEVER, claim } from '../model/claim.ts';
import type { Defect, Unit } from '../model/types.ts';
import type { Doubts } from '../render/doubts.ts';
import type { Origin } from '../repo/source-file.ts';
import { defineRule, stuck } from './rule.ts';
import type { Voice } from './situation.ts';

export const wrongPath = defineRule({
  id: 'wrong-path',
  summary: 'A path does not exist in its source',
});

export interface WrongPath extends Pick<Defect, 'origin' | 'clusterError' | 'suggestion' | 'missing'>, Doubts {
  readonly written: string;
  readonly problem: 'does not exist' | 'is absolute' | 'is not a directory' | `needs the Git submodule ${string}`;
  /** The tool's word for what a path starts from. */
  readonly within: 'source' | 'repository';
  /** It would be right if it started at the file that holds it. */
  readonly relativeToFile?: boolean;
  /** Where the folder exists and is filtered out: the settings that can do so. */
  readonly filters?: string;
  /** Where the folder exists and is not fetched: how to have it fetched. */
  readonly remedy?: string;
}

/** Folders are seldom named in capitals, so one such as `CLUSTER_NAME` is there to be replaced too. */
const isPlaceholderPath = (path: string): boolean =>
  looksLikePlaceholder(path) || /(^|\/)([A-Z]+[-_])+(NAME|DIR|DIRECTORY|FOLDER|PATH|HERE)(\/|$)/.test(path);

export function wrongPathDefect(unit: Unit, { verb }: Voice, path: WrongPath): Defect {
  const { written, problem, within, relativeToFile, filters, remedy, ...details } = path;
  const help = path.suggestion
    ? `did you mean ${path.suggestion}?`
    : `name a folder of the ${within}, starting from its top`;
  return {
    ...stuck(wrongPath, unit),
    origin: unit.origin,
    ...details,
    doubtIfInUse: isPlaceholderPath(written)
      ? 'the path looks like a placeholder, which something may replace'
      : path.doubtIfInUse,
    message: claim`${unit.title} ${CAN_NEVER} ${verb}: its path ${written} ${problem}`,
    label: filters || remedy ? `this folder is left out of the ${within}` : `no such folder in the ${within}`,
    cause: relativeToFile ? `A path starts at the top of the ${within}, not at the file that holds it.` : undefined,
    help: filters
      ? `the ${within} leaves out symbolic links and whatever ${filters} excludes: let this folder in`
      : (remedy ?? help),
  };
}

/** A generator of artifacts, which `unit` applies, copies from a pattern that matches no file. */
export function emptyCopyDefect(unit: Unit, generator: ObjectRef, origin: Origin, clusterError: string): Defect {
  return {
    ...stuck(wrongPath, unit),
    objects: [generator],
    message: claim`${describe(generator)} ${CAN_NEVER} build its artifacts`,
    label: 'nothing in the source matches this',
    origin,
    clusterError,
    help: 'name files of the source, starting from its top, that its ignore rules let in',
  };
}
