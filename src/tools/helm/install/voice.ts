import type { Manifest } from '../../../kube/object.ts';
import { noMatchesFor } from '../../../kube/schema/server-error.ts';
import { either, inSteps } from '../../../model/help.ts';
import { hookEventsOf } from '../../../render/chart.ts';
import { type Advice, describeCycle, type Situation, type Voice } from '../../../rules/situation.ts';

const KEEP_FIRST =
  'on a running cluster, annotate the CRD `helm.sh/resource-policy: keep` and upgrade, or it is deleted with all its objects when it leaves templates/';
export const MOVE_CRD = [KEEP_FIRST, "move the CRD to the chart's crds/ folder"];
const HOOKS_ARE_REPLACED = 'make sure that the object holds no data, since Helm deletes a hook before each run';

/** What Helm says of an object whose kind is not served. */
export function unmappedError({ object }: Manifest): string {
  const events = hookEventsOf({ object });
  const phase = events.includes('pre-install') ? 'pre-install' : 'post-install';
  const stage =
    events.length > 0 ? `failed ${phase}: ...` : 'unable to build kubernetes objects from release manifest: ...';
  return `${stage} resource mapping not found for name: "${object.metadata.name}" ... ${noMatchesFor(object)}`;
}

export const helmVoice: Voice = {
  verb: 'install',
  clusterError({ reason, manifest, fault }, serverError) {
    if (fault.link.role === 'wait') return 'context deadline exceeded';
    if (reason.type === 'ownership') return `Unable to continue with install: ${serverError}`;
    if (reason.purpose === 'release record') return `create: failed to create: ${serverError}`;
    return reason.type === 'kind' && manifest ? unmappedError(manifest) : serverError;
  },
  advise(situation) {
    const { reason, fault } = situation;
    if (fault.type === 'absent' && reason.type === 'namespace')
      return { help: `add a Namespace ${reason.target.name} to the chart` };
    return ownChartAdvice(situation, 'install with --wait');
  },
};

/** For a need that the release itself meets. `waiting` says how this tool is told to wait. */
export function ownChartAdvice({ fault, reason, unit, provider }: Situation, waiting: string): Advice | undefined {
  if (provider?.unit !== unit || fault.link.role === 'wait') return undefined;
  if (reason.purpose === 'crds/') {
    return {
      cause: 'Helm 4 applies crds/ and goes on without waiting for the kinds to be served.',
      help: `${waiting}, which makes Helm 4 wait for crds/ too`,
    };
  }
  if (reason.purpose === 'hook') {
    return {
      cause:
        'The hook can run before the CRD that the chart has just created is served. A rerun is an upgrade, which skips post-install hooks.',
      help: inSteps(...MOVE_CRD, waiting),
    };
  }
  if (reason.type === 'kind' && fault.assumed) {
    return {
      cause:
        'No CRD for it was seen. One in a part of this release that was not seen counts only if it is in a crds/ folder.',
      help: `make sure that the CRD of ${reason.target.kind} is in a crds/ folder of this release, or in an earlier release`,
    };
  }
  if (reason.type === 'kind') {
    return {
      cause:
        'Helm resolves every kind of a chart and its subcharts before it creates anything, so the CRD is never created.',
      help: either(
        inSteps(...MOVE_CRD),
        inSteps(HOOKS_ARE_REPLACED, `make the ${reason.target.kind} a post-install,post-upgrade hook`, waiting),
      ),
    };
  }
  if (reason.type === 'webhook' && fault.type === 'race') {
    return {
      cause:
        'Helm creates the objects of a chart kind by kind and waits only at the end. With --atomic, each failure also removes the backend, so no rerun passes.',
      help: inSteps(HOOKS_ARE_REPLACED, 'in the chart, make it a post-install,post-upgrade hook', waiting),
    };
  }
  return {
    cause: fault.cycle && describeCycle(fault),
    help: `in the chart, create ${reason.target.kind} ${reason.target.name} in an earlier phase than what needs it`,
  };
}
