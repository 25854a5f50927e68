// State files among those that a helmfile includes, which are no entry points.

import { posix } from 'node:path';
import { DEFAULT_STATE_NAMES } from '../../render/helmfile/detect.ts';
import type { HelmfileState } from '../../render/helmfile/index.ts';
import { filesMentioning, isInstructions } from '../../render/shell/files.ts';
import type { Workspace } from '../../render/workspace.ts';
import { isWithin } from '../../repo/tree.ts';
import { isInEnvironments } from '../candidates.ts';
import { stateRoots, statesInAnyEnvironment } from './find.ts';

const FEWEST_INCLUDED = 3;

const areSiblings = (one: string, other: string): boolean =>
  posix.dirname(posix.dirname(one)) === posix.dirname(posix.dirname(other));
const mayBeOfOneApp = (path: string): boolean =>
  posix.dirname(path) !== '.' && !isInEnvironments(path.split('/').slice(-3).join('/'));
const countOf = (states: readonly HelmfileState[]): number => new Set(states.map(({ path }) => path)).size;
const leftOutBy = ([first]: readonly HelmfileState[]): string =>
  `${first?.includedBy?.file.path} includes the state files around it, and leaves it out`;

const includedAround = (workspace: Workspace, path: string, roots: readonly string[]): HelmfileState[] =>
  roots
    .flatMap((root) => statesInAnyEnvironment(workspace, root))
    .filter((state) => state.includedBy && areSiblings(state.path, path));

/** The state of one more app, among those that other helmfiles include. */
export function whyLeftOut(workspace: Workspace, path: string): string | undefined {
  const roots = stateRoots(workspace);
  if (roots.length < 2 || !mayBeOfOneApp(path)) return undefined;
  const own = statesInAnyEnvironment(workspace, path);
  if (own.some(({ includedBy }) => includedBy)) return undefined;
  const included = includedAround(workspace, path, roots);
  const sizeOf = (states: readonly HelmfileState[]): number =>
    Math.max(...states.map(({ releases }) => releases.length));
  const others = roots.filter((root) => areSiblings(root, path));
  if (countOf(included) < Math.max(FEWEST_INCLUDED, others.length) || sizeOf(own) > sizeOf(included)) return undefined;
  return leftOutBy(included);
}

/** Why the state of an app adds nothing to a helmfile above it, which includes the states of the apps. */
export function whyNoPart(workspace: Workspace, path: string, roots: readonly string[]): string | undefined {
  if (!mayBeOfOneApp(path)) return undefined;
  const above = roots.filter((root) => !areSiblings(root, path) && isWithin(path, posix.dirname(root)));
  const included = includedAround(workspace, path, above);
  if (countOf(included) < FEWEST_INCLUDED) return undefined;
  return whyShortcut(workspace, path, included) ?? whyUnusedChild(workspace, path, included);
}

/** It is there to run one app alone. */
function whyShortcut(workspace: Workspace, path: string, included: readonly HelmfileState[]): string | undefined {
  const own = statesInAnyEnvironment(workspace, path);
  const beside = included.filter((state) => posix.dirname(state.path) === posix.dirname(path));
  const addsNothing = own.every((state) =>
    state.path === path
      ? !state.error && state.releases.length + state.hooks.length + state.unseen.length === 0
      : beside.some((each) => each.path === state.path),
  );
  return addsNothing && own.some(({ includedBy }) => includedBy)
    ? `it only runs what ${beside[0]?.includedBy?.file.path} includes too`
    : undefined;
}

/** It has the file name of the included states, which `helmfile` does not find unless a command gives it. */
function whyUnusedChild(workspace: Workspace, path: string, included: readonly HelmfileState[]): string | undefined {
  const name = posix.basename(path);
  const namesakes = included.filter((state) => posix.basename(state.path) === name);
  if (DEFAULT_STATE_NAMES.includes(name) || countOf(namesakes) < FEWEST_INCLUDED) return undefined;
  const givesIt = (line: string): boolean =>
    /\s(-f|--file)[ =]/.test(line) &&
    line.includes(name) &&
    !namesakes.some((state) => line.includes(lastTwo(state.path)));
  const isRun = filesMentioning(workspace, name, isInstructions).some(({ text }) => text.split('\n').some(givesIt));
  return isRun ? undefined : leftOutBy(namesakes);
}

const lastTwo = (path: string): string => path.split('/').slice(-2).join('/');
