import type { Chore, Repair } from '../../../edit/repair.ts';
import { finishMoves, liftGuards } from '../rewrite/guard.ts';
import { addDecryption } from './add-decryption.ts';
import { includeChartCrds } from './chart-crds.ts';
import { correctHealthCheck, correctNamespace } from './correct-namespace.ts';
import { correctPath } from './correct-path.ts';
import { crdsLayer } from './crds-layer.ts';
import { declareNamespace, moveKustomization } from './declare-namespace.ts';
import { correctDependencyKind } from './dependency-kind.ts';
import { installComponent, updateApiVersion } from './flux-api.ts';
import { dropImpliedEdges } from './implied-edges.ts';
import { addRequiredField } from './invalid-field.ts';
import { upgradeCrds } from './keep-crds.ts';
import { laterStep } from './later-step.ts';
import { dropWait, narrowWait } from './narrow-wait.ts';
import { orderNewLayers, waitInNewLayers } from './new-layers.ts';
import { pushRight } from './push-right.ts';
import { addRetries, keepFailedInstall } from './retries.ts';
import { reverseDependency, reverseDoubtfulDependency } from './reverse-dependency.ts';
import { settingsFirst } from './settings-first.ts';
import { listFile } from './unlisted-file.ts';
import { listProvider } from './unlisted-provider.ts';
import { waitForProvider } from './wait-for-provider.ts';

export const FLUX_REPAIRS: readonly Repair[] = [
  upgradeCrds,
  correctPath,
  moveKustomization,
  addRequiredField,
  correctHealthCheck,
  correctNamespace,
  correctDependencyKind,
  addDecryption,
  updateApiVersion,
  installComponent,
  keepFailedInstall,
  listFile,
  listProvider,
  includeChartCrds,
  crdsLayer,
  waitForProvider,
  narrowWait,
  reverseDependency,
  declareNamespace,
  laterStep,
  settingsFirst,
  pushRight,
  reverseDoubtfulDependency,
  dropWait,
  addRetries,
];

export const FLUX_CHORES: readonly Chore[] = [
  orderNewLayers,
  waitInNewLayers,
  dropImpliedEdges,
  finishMoves,
  liftGuards,
];
