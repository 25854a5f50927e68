// Which of the repository's bootstraps run before one cluster.

import { posix } from 'node:path';
import { withoutComments } from '../base/words.ts';
import type { Manifest } from '../kube/object.ts';
import { textAt } from '../repo/json.ts';
import { textIfReadable } from '../repo/source-file.ts';
import { sourcesOf } from '../tools/argocd/api.ts';
import { pathIn } from '../tools/flux/roots.ts';
import type { Bootstrap, BuiltEntry, Reading } from './reader.ts';

const COMMON_FOLDERS = new Set(
  '. clusters cluster kubernetes k8s flux flux-system argocd argo apps bootstrap config base overlays envs'.split(' '),
);
const NOT_FOR_REAL_CLUSTERS = /^(tests?|e2e|examples?|docs?|archived?|vendor)\//;

/** The folder and file names that tell one entry from the others. */
export function namesOf(entry: string, others: readonly string[]): string[] {
  const segments = (path: string): string[] => path.replace(/\.ya?ml$/, '').split('/');
  return segments(entry).filter(
    (name) =>
      !COMMON_FOLDERS.has(name) && (others.length === 0 || others.some((other) => !segments(other).includes(name))),
  );
}

/** The name that scripts know this cluster by, where its entry plainly has one. */
export function clusterNameOf(entry: string, others: readonly string[]): string | undefined {
  const names = namesOf(entry, others);
  return (
    names.find((name) => `/${entry}/`.includes(`/clusters/${name}/`)) ?? (others.length > 0 ? names.at(-1) : undefined)
  );
}

/** It is named after another cluster, or names only other clusters' entries. */
export function isForAnotherCluster(
  { path, task = '', files, reader, commands }: Bootstrap,
  entry: string,
  others: readonly string[],
): boolean {
  const [top] = NOT_FOR_REAL_CLUSTERS.exec(path) ?? [];
  if (top && !`${entry}/`.startsWith(top) && !(reader.readsDocuments && top.startsWith('doc'))) return true;
  const spaced = (text: string): string => ` ${text.replace(/[/._:-]/g, ' ')} `;
  const inPath = (name: string): boolean => spaced(`${path} ${task}`).includes(spaced(name));
  const ours = namesOf(entry, others).filter(inPath);
  const theirs = others.flatMap((other) => namesOf(other, [entry])).filter(inPath);
  // `prod-eu` has the word `prod` in it, and is not about `prod`.
  if (ours.some((name) => !theirs.some((longer) => longer.includes(name)))) return false;
  if (theirs.length > 0) return true;
  if (reader.ignoresMentions || others.length === 0) return false;
  const wordsOf = (texts: readonly string[]): string[] =>
    texts.flatMap((text) => withoutComments(text).split(/[^\w./${}<>-]+/));
  const names = (among: readonly string[], wanted: string): boolean =>
    among.some((word) => `/${word}/`.includes(`/${wanted}/`));
  // One file may hold a task for each cluster, so the commands that run count first.
  const run = wordsOf(commands.flatMap(({ text }) => text ?? []));
  const words = [entry, ...others].some((each) => names(run, each))
    ? run
    : wordsOf(files.map((file) => textIfReadable(file)));
  const isNamed = (wanted: string): boolean => names(words, wanted);
  const isOpen = words.some((word) => /[${<]/.test(word) && `/${word}`.includes(`/${posix.dirname(entry)}/`));
  return others.some(isNamed) && !isNamed(entry) && !isOpen;
}

/** The folders that an Application or a Kustomization names. */
export function pathsAppliedBy(manifest: Manifest): string[] {
  const places = [manifest.object.spec, ...sourcesOf(manifest).map(({ fields }) => fields)];
  return places.flatMap((place) => textAt(place, 'path') ?? []).map(pathIn);
}

/** An engine applies it, so it does not come before the engine. Ask once the entry is built. */
export const isReached = (bootstrap: Bootstrap, built: BuiltEntry): boolean =>
  bootstrap.reader.isReached?.(bootstrap, built) ?? isRead(bootstrap, built);

export const isRead = ({ files }: Reading, { cluster }: BuiltEntry): boolean =>
  files.some((file) => cluster.files.has(file));

/** The paths of this cluster's Applications, generated ones included, and of all that are written in a file. */
export function applicationPaths({ workspace: { survey }, cluster: { units } }: BuiltEntry): string[] {
  return [
    ...units.flatMap(({ manifest }) => (manifest?.object.kind === 'Application' ? manifest : [])),
    ...survey.manifests('argoproj.io', 'Application'),
  ].flatMap(pathsAppliedBy);
}
