// Roots that a person applies to the same cluster.

import { keyOfManifest } from '../../kube/object.ts';
import { commandsApplying } from '../../render/shell/commands.ts';
import { isShellFile } from '../../render/shell/files.ts';
import type { Workspace } from '../../render/workspace.ts';
import type { SourceFile } from '../../repo/source-file.ts';
import { byteOrder } from '../../repo/tree.ts';
import type { FluxRoot } from './roots.ts';

/** A script that branches or changes context may apply each root to another cluster. */
const MAY_CHOOSE = /^[\s}]*(case|switch|else|elif|elseif)\b|--(kube)?context\b|use-context|--kubeconfig|kubectx/m;

/** The other roots that every script which applies this one applies too. */
export function companionsOf(workspace: Workspace, root: FluxRoot, roots: readonly FluxRoot[]): FluxRoot[] {
  const byHand = roots.filter(({ declared, bootstrapped, instance }) => declared && !bootstrapped && !instance);
  if (byHand.length < 2 || !byHand.includes(root)) return [];
  const scripts = scriptsApplying(workspace, root);
  if (scripts.length === 0 || scripts.some(({ text }) => MAY_CHOOSE.test(text))) return [];
  return byHand.filter(
    (other) =>
      keyOfManifest(other.kustomization) !== keyOfManifest(root.kustomization) &&
      scripts.every((script) => scriptsApplying(workspace, other).includes(script)),
  );
}

/** Roots that only ever come together are one cluster, which goes by the first of them. */
export function whyOnlyPart(workspace: Workspace, root: FluxRoot, roots: readonly FluxRoot[]): string | undefined {
  const main = companionsOf(workspace, root, roots).find(
    (other) => byteOrder(other.path, root.path) < 0 && companionsOf(workspace, other, roots).includes(root),
  );
  return main && `a script applies it together with ${main.path}, so it is checked as a part of that`;
}

/** A command that does not start its line may be only printed, or depend on a condition. */
function scriptsApplying(workspace: Workspace, { kustomization }: FluxRoot): SourceFile[] {
  return commandsApplying(workspace, kustomization.origin.file.path)
    .filter(({ file, lead }) => isShellFile(file.path) && !lead.trim())
    .map(({ file }) => file);
}
