import { awaitKeptCopies } from '../../edit/kept-copies.ts';
import type { Chore, Repair } from '../../edit/repair.ts';
import { TOOLS } from '../../tools/index.ts';
import { correctFields } from './correct-fields.ts';
import { applyCorrection } from './correction.ts';
import { refreshCrds } from './crd-drift.ts';
import { guardMove } from './guard-move.ts';
import { protectLiveCrds } from './protect-crds.ts';

/** A problem gets the first repair that is proved to fix it. */
export const REPAIRS: readonly Repair[] = [
  ...TOOLS.flatMap(({ protections = [] }) => protections),
  protectLiveCrds,
  guardMove,
  awaitKeptCopies,
  refreshCrds,
  applyCorrection,
  correctFields,
  ...TOOLS.flatMap(({ repairs = [] }) => repairs),
];

export const CHORES: readonly Chore[] = TOOLS.flatMap(({ chores = [] }) => chores);
