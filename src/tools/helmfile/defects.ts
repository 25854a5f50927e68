// What stops Helmfile before it installs anything from a state.

import { suggest } from '../../base/suggest.ts';
import type { Defect, Unit } from '../../model/types.ts';
import type { Doubts } from '../../render/doubts.ts';
import type { NeedsFailure } from '../../render/helmfile/needs.ts';
import type { Failure, HelmfileRelease, HelmfileState } from '../../render/helmfile/types.ts';
import { doubtsAboutRelease } from '../../render/old-releases.ts';
import { filesMentioning, mayHoldCommands } from '../../render/shell/files.ts';
import type { Workspace } from '../../render/workspace.ts';
import { textIfReadable } from '../../repo/source-file.ts';
import { stateDefect } from '../../rules/build-error.ts';
import { needsCycleDefect } from '../../rules/dependency-cycle.ts';
import { missingReleaseDefect } from '../../rules/missing-dependency.ts';
import { needOn, refOfRelease } from './unit.ts';

export function stateDefects(
  workspace: Workspace,
  unit: Unit,
  state: HelmfileState,
  active: readonly HelmfileRelease[],
  failures: readonly NeedsFailure[],
  doubt?: string,
): Defect[] {
  const broken = (failure: Failure, release?: HelmfileRelease): Defect => ({
    ...stateDefect(unit, 'Helmfile', failure, release && { id: release.id, ref: refOfRelease(release) }),
    ...(doubt ? { doubt } : doubtsAbout(workspace, failure, state)),
  });
  return [
    ...(state.error ? [broken(state.error)] : []),
    ...active.flatMap((release) => (release.error ? broken(release.error, release) : [])),
    ...failures.map((failure) => ({
      ...needsDefect(unit, state, failure),
      doubt: failure.certain ? doubt : (doubt ?? 'a part of the state could not be read'),
    })),
  ];
}

const STATE_KEY = /^(releases|environments|repositories|helmDefaults|templates):/m;
/** As Helmfile words it. */
const LACKS_VALUE = /map has no entry for key|no value exist for key|environment values field|nil pointer evaluating/;

function doubtsAbout(workspace: Workspace, { message, origin, isRepeatedKey }: Failure, state: HelmfileState): Doubts {
  // Helmfile 0 was strict only about state files, which a base is too.
  const isValuesFile = origin && origin.file !== state.file && !STATE_KEY.test(textIfReadable(origin.file));
  if (isValuesFile && isRepeatedKey) return doubtsAboutRelease(workspace, 'Helmfile', 100);
  if (!LACKS_VALUE.test(message)) return {};
  // Helmfile 0 rendered each part of a state twice, so that the part saw the values that it defines itself.
  const { text } = state.file;
  const before = origin?.file === state.file ? text.slice(0, origin.offset ?? 0) : undefined;
  const part = before === undefined ? undefined : text.split('\n---')[before.split('\n---').length - 1];
  if (part && /^(environments|values|bases):/m.test(part)) {
    const doubts = doubtsAboutRelease(workspace, 'Helmfile', 100);
    if (doubts.doubt ?? doubts.doubtIfInUse) return doubts;
  }
  const [passer] = filesMentioning(workspace, '--state-values-', mayHoldCommands);
  return passer ? { doubtIfInUse: `${passer.path} passes state values, which may include this one` } : {};
}

function needsDefect(unit: Unit, state: HelmfileState, { kind, message, origin, links }: NeedsFailure): Defect {
  const needs = {
    unit,
    origin,
    clusterError: message,
    objects: links.map(({ release }) => refOfRelease(release)),
    related: links
      .slice(1)
      .map(({ release, need }) => ({ origin: need.origin, label: `${release.id} needs ${need.id}` })),
  };
  if (kind === 'cycle') return needsCycleDefect(needs);
  const [{ release, need }] = links as [NeedsFailure['links'][number]];
  const name = need.id.slice(need.id.lastIndexOf('/') + 1);
  const namesakes = state.releases.filter((each) => each.name === name);
  const near = suggest(
    need.id,
    state.releases.map(({ id }) => id),
  );
  const meant = namesakes.length === 1 ? namesakes[0] : state.releases.find(({ id }) => id === near);
  const otherwise = 'remove the need; to order two state files, list them under `helmfiles`';
  return missingReleaseDefect(needs, need.id, meant && needOn(meant, release), otherwise);
}
