import type { Repair } from '../../../edit/repair.ts';
import { unlessAssumed } from '../assumed.ts';
import { applicationCrds } from './crds.ts';
import { applicationNamespace } from './namespace.ts';
import { endlessRetries, ignoreDroppedField, serverSideApply, skipDryRun } from './options.ts';
import { applicationHealth, progressiveSyncs } from './settings.ts';
import { breakWaveCycle, laterWave, removeIdleWaves } from './waves.ts';

/** Least invasive first. An order is better than retries, which only outlast the race. */
export const ARGOCD_REPAIRS: readonly Repair[] = [
  serverSideApply,
  applicationCrds,
  applicationNamespace,
  ignoreDroppedField,
  skipDryRun,
  breakWaveCycle,
  applicationHealth,
  progressiveSyncs,
  laterWave,
  endlessRetries,
  removeIdleWaves,
].map(unlessAssumed);
