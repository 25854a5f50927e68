// Weighs the failures that an older Kustomize did not have.

import { listAt } from '../../repo/json.ts';
import type { Doubts } from '../doubts.ts';
import type { Repository } from '../old-releases.ts';
import { doubtsAboutRelease } from '../old-releases.ts';
import { fieldsOf, isKustomizationFile, type Survey } from '../survey.ts';
import type { BuildFailure, Kustomizer } from './types.ts';

const FEWEST_OLD_FILES = 3;

export function allowingForOldRelease(kustomizer: Kustomizer, repository: Repository): Kustomizer {
  return {
    build(request) {
      const result = kustomizer.build(request);
      if (result.status !== 'failed') return result;
      const { failure } = result;
      // Flux never had Kustomize 2.
      if (request.flavour === 'flux' && failure.refusedSince === 300) return result;
      return { ...result, failure: { ...failure, ...doubtsAbout(failure, repository) } };
    },
  };
}

function doubtsAbout({ refusedSince }: BuildFailure, repository: Repository): Doubts {
  const { survey } = repository;
  if (!refusedSince) return {};
  const doubts = doubtsAboutRelease(repository, 'Kustomize', refusedSince);
  if (!doubts.doubtIfInUse) return doubts;
  // kubectl had Kustomize 2 until 1.20, so only a repository of that time may run it.
  if (refusedSince === 300) return hasApisOfThatTime(survey) ? doubts : {};
  return refusedSince === 500 && hasNamesUnderPatches(survey)
    ? { doubt: 'the repository seems to be written for a Kustomize before 5.0, which accepts this' }
    : doubts;
}

function hasApisOfThatTime(survey: Survey): boolean {
  return survey
    .mentioning('/v1beta')
    .some(({ text }) => /^apiVersion: *(extensions|apps|networking\.k8s\.io)\/v1beta/m.test(text));
}

/** One such file may be an oversight. */
function hasNamesUnderPatches(survey: Survey): boolean {
  const old = survey
    .mentioning('patches', isKustomizationFile)
    .filter((file) => listAt(fieldsOf(file), 'patches').some((patch) => typeof patch === 'string'));
  return old.length >= FEWEST_OLD_FILES;
}
