import { describeManifest, setField } from '../../../edit/edits.ts';
import { decline, type Edit, type Proposal, type Repair, single } from '../../../edit/repair.ts';
import type { Step } from '../../../model/types.ts';
import type { Fault } from '../../../order/model.ts';
import { hookEventsOf } from '../../../render/chart.ts';
import { keepsRetrying } from '../release.ts';
import { isKustomization, isRelease } from '../rewrite/units.ts';

const SHORT_RETRY = '1m';

/** Where no order removes a race, retries outlast it. */
export const addRetries: Repair = ({ outcome, unit, faults = [] }) => {
  if (outcome !== 'gives-up' || !isRelease(unit) || faults.length === 0) return [];
  // Each retry uninstalls the release, and so meets the same fault or race again, unless another unit is what is slow.
  if (faults.some((fault) => !fault.slow && needsOwnWork(fault))) return [];
  const { manifest, title, flags } = unit;
  // RetryOnFailure keeps a failed install and retries it as an upgrade.
  const edit = (): Edit =>
    keepsRetrying(manifest.object, 'install', flags)
      ? setField(manifest, ['spec', 'upgrade', 'strategy', 'name'], 'RetryOnFailure')
      : setField(manifest, ['spec', 'install', 'remediation', 'retries'], -1);
  const endlessly: Proposal = () =>
    single(`Let ${title} retry its install until it works, because it can lose a race and then gives up.`, [edit()]);
  const slow = faults.find((fault) => fault.slow)?.slow?.unit;
  if (!isKustomization(slow)) return [endlessly];
  const reason = `Let ${slow.title} retry after ${SHORT_RETRY}, because ${title} stops waiting for it before its next attempt.`;
  return [() => single(reason, [setField(slow.manifest, ['spec', 'retryInterval'], SHORT_RETRY)]), endlessly];
};

const needsOwnWork = ({ step, providers }: Fault<Step>): boolean =>
  providers.length > 0 && providers.every(({ unit }) => unit === step.unit);

const needsOwnWebhook = (fault: Fault<Step>): boolean => fault.link.reason?.type === 'webhook' && needsOwnWork(fault);

/** Remediation uninstalls a failed release, and with it what the next attempt needs: its own, or another unit's. */
export const keepFailedInstall: Repair = ({ outcome, unit: failing, faults = [] }) => {
  const undone = faults.find((fault) => fault.undone)?.undone;
  const unit = undone?.unit ?? failing;
  if (outcome === 'retries' || !isRelease(unit) || !(undone || faults.some(needsOwnWebhook))) return [];
  const skipped = unit.manifests.find(
    (each) => hookEventsOf(each).includes('post-install') && !hookEventsOf(each).includes('post-upgrade'),
  );
  if (skipped) decline(`a retry is an upgrade, which would skip the hook ${describeManifest(skipped)}`);
  const because = undone
    ? 'each uninstall removes what another unit needs'
    : 'its chart needs its own webhook to answer';
  const reason = `Let ${unit.title} keep a failed install and retry it, because ${because}.`;
  const strategy = { name: 'RetryOnFailure', retryInterval: SHORT_RETRY };
  const edits = (): Edit[] =>
    ['install', 'upgrade'].map((action) => setField(unit.manifest, ['spec', action, 'strategy'], strategy));
  const next = 'RetryOnFailure needs Flux 2.7 or later. With it, a failed upgrade is retried and not rolled back.';
  return [() => ({ ...single(reason, edits()), next })];
};
