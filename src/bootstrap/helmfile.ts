// What a helmfile that runs before the engine applies.

import { posix } from 'node:path';
import { withoutComments } from '../base/words.ts';
import type { AppliedSource } from '../render/applied-sources.ts';
import { unknownSource } from '../render/applied-sources.ts';
import { loadHelmfile } from '../render/helmfile/index.ts';
import { groupReleases } from '../render/helmfile/needs.ts';
import type { Helmfile, HelmfileHook, HelmfileState } from '../render/helmfile/types.ts';
import { shellQuoted } from '../render/placeholders.ts';
import { shownAddress } from '../render/remote/url.ts';
import { inlineScriptOf } from '../render/shell/line.ts';
import { textIfReadable } from '../repo/source-file.ts';
import { isWithin } from '../repo/tree.ts';
import { helmfileAt } from '../tools/helmfile/find.ts';
import { mayInstall } from '../tools/helmfile/hooks.ts';
import { renderRelease } from '../tools/helmfile/release.ts';
import { isOnlyTemplated } from '../tools/helmfile/unit.ts';
import type { BootstrapTarget, Contents } from './contents.ts';
import { contextFor } from './detect.ts';
import { follow } from './follow.ts';
import type { BootstrapCommand } from './reader.ts';
import { Shell } from './shell/shell.ts';

type HelmfileSource = Extract<AppliedSource, { type: 'helmfile' }>;

const MANIFEST_URL = /https?:\/\/[^\s"']+\.ya?ml\b/g;

export function addHelmfile(contents: Contents, source: HelmfileSource): void {
  if (contents.target.judged.some((path) => isWithin(source.path, path))) return;
  for (const { states, unseen } of environmentsOf(contents.target, source)) {
    for (const { what, why, origin } of unseen) contents.cannotSee(what, why, what, origin);
    for (const state of states) addState(contents, state, !!source.onlyCrds || isOnlyTemplated(state));
  }
}

/** Where nothing says which environment is this cluster's, any of them may be. */
function environmentsOf(
  { workspace, cluster, names }: BootstrapTarget,
  { path, environment, selectors = [], stateValues }: HelmfileSource,
): Helmfile[] {
  const load = (name?: string): Helmfile =>
    selectors.length > 0 || stateValues
      ? loadHelmfile(workspace.tree, path, { environment: name, selectors, stateValues })
      : helmfileAt(workspace, path, name);
  const chosen = workspace.flags.environment ?? cluster.settings.environment ?? environment;
  const first = load(chosen);
  const defined = [...new Set(first.states.flatMap(({ environments }) => environments))];
  if (chosen || defined.length === 0) return [first];
  const own = defined.filter((name) => names.includes(name));
  return (own.length > 0 ? own : defined).map(load);
}

function addState(contents: Contents, state: HelmfileState, onlyCrds: boolean): void {
  const { workspace, cluster } = contents.target;
  const [gap] = [...state.unseen, ...state.doubts];
  const why = state.error?.message ?? gap?.why;
  if (why)
    contents.cannotSee(
      `part of helmfile ${state.path}`,
      why,
      withoutComments(textIfReadable(state.file)),
      (state.error ?? gap)?.origin,
    );
  const releases = groupReleases(state).groups.flat();
  // The hooks of a file that could not be rendered still show what they download.
  if (why && releases.length === 0)
    for (const url of new Set(withoutComments(textIfReadable(state.file)).match(MANIFEST_URL)))
      contents.cannotSee(`${shownAddress(url)}, in ${state.path}`, why, url, { file: state.file });
  for (const release of releases) {
    const { name, id, skipCRDs: skipsCrds } = release;
    contents.addChart({
      ...renderRelease(workspace, cluster, release),
      title: `bootstrap release ${id}`,
      name,
      skipsCrds,
      onlyCrds,
      createsNamespace: true,
    });
  }
  for (const hook of [state, ...releases].flatMap(({ hooks }) => hooks).filter(mayInstall))
    contents.hooks.push(...commandsOfHook(contents, state, hook));
}

function commandsOfHook({ target }: Contents, { file, path }: HelmfileState, hook: HelmfileHook): BootstrapCommand[] {
  const { origin } = hook;
  const words = [hook.command, ...hook.args];
  const text = words.map(shellQuoted).join(' ');
  const folder = posix.dirname(path);
  const context = contextFor(target.workspace, () => undefined);
  const { commands, files } = follow(context, file, [folder], (transcript, environment) =>
    new Shell(transcript, environment).run({ text, originAt: () => origin }),
  );
  // A hook that runs neither a shell nor a program that we know may do anything.
  if (commands.length > 0 || files.size > 1 || inlineScriptOf(words) !== undefined) return commands;
  return [
    {
      origin,
      title: 'hook',
      folder,
      needs: [],
      applies: [unknownSource(`a hook of ${path}`, 'coldstart runs no hooks', text)],
    },
  ];
}
