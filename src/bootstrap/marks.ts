// What marks a script, task or document as a bootstrap.

import { posix } from 'node:path';
import { ifReadable } from '../base/errors.ts';
import { isEngineChart } from '../catalog/engines.ts';
import type { AppliedSource } from '../render/applied-sources.ts';
import { chartNameOf } from '../render/applied-sources.ts';
import { installsIn } from '../render/shell/commands.ts';
import type { SourceFile } from '../repo/source-file.ts';
import type { BootstrapCommand } from './reader.ts';

const ENGINE_FOLDER = /^(flux-system|flux|argocd|argo-cd)$/;
/** Release files that provide nothing but the engine, which is taken as present. */
export const ENGINE_RELEASE = /fluxcd\/flux2|controlplaneio-fluxcd\/flux-operator|argoproj\/argo-cd/;
/** A node's installer or its folder of manifests, outside a comment. */
const SETS_UP_NODE = /^(?![ \t]*#).*(k3s|rke2)(\.io|\/server)/m;

const NOT_A_BOOTSTRAP =
  /(^|[^a-z])(kind|k3d|minikube|local|tests?|e2e|ci|demo|reset|nuke|destroy|uninstall|teardown|cleanup|restore|backup|migrate|upgrade)([^a-z]|$)/i;

/** Whether shell code may put something on a cluster by itself. A file that cannot be read may hold anything. */
export const mayChangeCluster = (file: SourceFile): boolean =>
  ifReadable(() => installsIn(file).length > 0 || SETS_UP_NODE.test(file.text)) ?? true;

export function isEngine(source: AppliedSource): boolean {
  if (source.type === 'chart') return isEngineChart(chartNameOf(source.release.chart));
  if (source.type === 'url') return ENGINE_RELEASE.test(source.url);
  return source.type === 'kustomization' && ENGINE_FOLDER.test(posix.basename(source.path));
}

/** Why something of this name is not run on an empty cluster, if its name says so. */
export function doubtAboutName(id: string): string | undefined {
  return NOT_A_BOOTSTRAP.test(posix.basename(id)) ? 'its name says that it is for something else' : undefined;
}

/** Undefined for a script or task that is called a bootstrap, or that installs the engine. */
export function guessAbout(id: string, commands: readonly BootstrapCommand[]): string | undefined {
  const isMarked = /bootstrap/i.test(id) || commands.some(({ startsEngine, doubt }) => startsEngine && !doubt);
  return doubtAboutName(id) ?? (isMarked ? undefined : 'nothing marks it as a bootstrap');
}
