// From the paths, texts and chart references in a command to what they stand for.

import { posix } from 'node:path';
import { ifReadable } from '../base/errors.ts';
import { isOciChart, splitReference } from '../base/reference.ts';
import { currentVersionOf } from '../kube/built-in.ts';
import { withKeysNoted } from '../kube/notes.ts';
import type { Config } from '../repo/config.ts';
import type { Json, JsonObject } from '../repo/json.ts';
import { isObject, leavesOf, mergeMaps } from '../repo/json.ts';
import type { SourceFile } from '../repo/source-file.ts';
import type { FileTree } from '../repo/tree.ts';
import { parseYaml } from '../repo/yaml.ts';
import type { ChartSource } from './chart.ts';
import { isNamedLikeSwitch } from './helm/switches.ts';
import { valuesIn } from './helm/values.ts';
import { hasPlaceholder, PLACEHOLDERS, readable } from './placeholders.ts';
import { manifestFiles } from './read-files.ts';
import { isHttpUrl, shownAddress } from './remote/url.ts';
import type { SetOptions } from './set-values.ts';
import { applySet } from './set-values.ts';
import { isChartIn } from './survey.ts';

/** A chart, as a command or a resource installs it. */
export interface AppliedRelease {
  readonly chart: ChartSource;
  readonly name: string;
  readonly namespace: string;
  readonly values: JsonObject;
  /** Why the real values may differ in what they switch on. */
  readonly valuesDoubt?: string;
  readonly createsNamespace?: boolean;
  readonly skipsCrds?: boolean;
  /** All the custom APIs that the chart is told of, where it is rendered without a cluster. */
  readonly apis?: readonly string[];
  /** Values that must reach no cache and no message. */
  readonly secrets?: readonly string[];
}

interface UnknownSource {
  readonly type: 'unknown';
  readonly what: string;
  readonly why: string;
  readonly hints: string;
  /** `what` says where in the repository it is. */
  readonly isPlaced?: boolean;
  /** A program installs it, and needs nothing from the repository. */
  readonly isBuiltIntoProgram?: boolean;
}

/** Where the objects of a command come from. */
export type AppliedSource = (
  | { readonly type: 'file'; readonly file: SourceFile }
  | { readonly type: 'objects'; readonly objects: readonly Json[] }
  | { readonly type: 'url'; readonly url: string }
  | { readonly type: 'kustomization'; readonly path: string }
  | { readonly type: 'chart'; readonly release: AppliedRelease }
  | {
      readonly type: 'helmfile';
      readonly path: string;
      readonly environment?: string;
      readonly selectors?: readonly string[];
      readonly stateValues?: JsonObject;
    }
  /** A distribution or managed cluster, which comes with add-ons. */
  | { readonly type: 'platform'; readonly name: string }
  /** `hints` are the names and arguments that tell what it may provide. */
  | UnknownSource
) & {
  /** For the objects that name none. */
  readonly namespace?: string;
  readonly onlyCrds?: boolean;
  /** One program prints it and another applies it, so a chart in it makes no release. */
  readonly isPrinted?: boolean;
  /** Why some of it may not be applied. */
  readonly doubt?: string;
};

export function unknownSource(what: string, why: string, hints = what): UnknownSource {
  return { type: 'unknown', what: shownAddress(readable(what)), why, hints: hints.replace(PLACEHOLDERS, ' ') };
}

/** `written` names no file that we can find. */
export function absentSource(written: string): AppliedSource {
  return unknownSource(
    written,
    hasPlaceholder(written) ? 'its path cannot be worked out' : 'it is not in the repository',
  );
}

export const fileSources = (tree: FileTree, path: string, recursive = false): AppliedSource[] =>
  manifestFiles(tree, path, recursive).map((file) => ({ type: 'file', file }));

/** A placeholder on a line of its own stands for lines that we do not know. */
export const withoutUnknownLines = (text: string): string =>
  text.replace(new RegExp(`^[ \\t]*${PLACEHOLDERS.source}[ \\t]*$`, 'gm'), '');

export function textSource(text: string, what: string): AppliedSource {
  const known = withoutUnknownLines(text);
  const { documents, error } = ifReadable(() => parseYaml(known, 'kubectl')) ?? { documents: [], error: true };
  if (!error && (documents.length > 0 || known === text))
    return { type: 'objects', objects: documents.map(({ value }) => value) };
  const names = text.match(/^\s*(apiVersion|kind|name|namespace|group):.*/gm) ?? [];
  return unknownSource(what, 'its text cannot be worked out', `${readable(text).split('\n')[0]} ${names.join(' ')}`);
}

export interface ChartReference {
  /** A path, an `oci://` address, `repository/name`, or a name in `repository`. */
  readonly chart: string;
  /** The chart's folder or archive in the repository, if there is one. */
  readonly path?: string;
  readonly repository?: string;
  readonly version?: string;
}

export function chartSource(
  tree: FileTree,
  reference: ChartReference,
  release: Omit<AppliedRelease, 'chart'>,
): AppliedSource {
  const chart = chartOf(tree, reference);
  if (chart) return { type: 'chart', release: { ...release, chart } };
  const why = hasPlaceholder(reference.chart) ? 'its name cannot be worked out' : 'it is not in the repository';
  return unknownSource(`chart ${reference.chart}`, why, `${reference.chart} ${release.name}`);
}

function chartOf(
  tree: FileTree,
  { chart, path, repository, version: wanted }: ChartReference,
): ChartSource | undefined {
  if (path !== undefined && isChartIn(tree, path)) return { type: 'tree', tree, path };
  const version = hasPlaceholder(wanted) ? undefined : wanted || undefined;
  const oci = isOciChart(chart) ? splitReference(chart) : undefined;
  const { name = posix.basename(chart), tag, digest } = oci ?? {};
  if (hasPlaceholder(name) || /^[./~]|\.tgz$|^$/.test(chart) || isHttpUrl(chart)) return undefined;
  if (oci && digest && !tag && !version && !hasPlaceholder(chart)) return { type: 'oci', url: oci.repository, digest };
  const url = oci ? posix.dirname(oci.repository) : repository?.replace(/\/$/, '');
  return {
    type: 'repository',
    url: hasPlaceholder(url) ? undefined : url,
    name,
    version: hasPlaceholder(tag) ? undefined : (tag ?? version),
  };
}

/** A release's values, laid over each other in Helm's order. */
export class ReleaseValues {
  values: JsonObject = {};
  #doubt?: string;

  /** Undefined stands for values that we cannot read. */
  add(layer: Json | undefined): void {
    const value = typeof layer === 'string' ? ifReadable(() => valuesIn(parseYaml(layer))) : layer;
    if (isObject(value)) this.values = mergeMaps(this.values, value);
    else if (value !== null) this.#doubt = 'some of its values cannot be read';
  }

  set(expression: string, options?: SetOptions): void {
    const result = applySet(this.values, expression, options);
    if ('values' in result) this.values = result.values;
    else this.add(undefined);
  }

  get fields(): Pick<AppliedRelease, 'values' | 'valuesDoubt' | 'secrets'> {
    const leaves = leavesOf(this.values);
    const isSwitch = leaves.some(
      ([path, value]) => path.some(hasPlaceholder) || (isNamedLikeSwitch(path) && hasPlaceholder(value)),
    );
    const secrets = leaves.flatMap(([path, value]) =>
      typeof value === 'string' && isCredential(String(path.at(-1)), value) ? value : [],
    );
    return {
      values: this.values,
      valuesDoubt: this.#doubt ?? (isSwitch ? 'a value that switches parts of it is not known' : undefined),
      secrets,
    };
  }
}

/** Whether a setting of this name holds a secret itself, and not the name or path of one. */
export function isCredential(name: string, value: string): boolean {
  return (
    /(password|passwd|passphrase|[_.-]pass|token|client.?secret|(api|access|secret|private|age).?key)$/i.test(name) &&
    !/^([./~]|(true|false)?$)/.test(value) &&
    !hasPlaceholder(value)
  );
}

/** The folder from which k3s and RKE2 apply manifests at start. */
export const NODE_MANIFESTS = /\/(k3s|rke2)\/server\/manifests(\/|$)/;

/** `keys` are all those of a Secret or ConfigMap. */
export function objectSource(kind: string, name: string, namespace?: string, keys?: readonly string[]): AppliedSource {
  const object = { apiVersion: currentVersionOf(kind) ?? 'v1', kind, metadata: { name } };
  return { type: 'objects', objects: [keys ? withKeysNoted(object, keys) : object], namespace };
}

export function chartNameOf(chart: ChartSource): string {
  return chart.type === 'repository' ? chart.name : posix.basename(chart.type === 'oci' ? chart.url : chart.path);
}

/** Undefined for a source outside the repository. */
export function pathOfSource(source: AppliedSource): string | undefined {
  if (source.type === 'chart') return source.release.chart.type === 'tree' ? source.release.chart.path : undefined;
  return source.type === 'file' ? source.file.path : source.type === 'kustomization' ? source.path : undefined;
}

/** The distribution whose install script a command or an address fetches. */
export const platformFetchedBy = (text: string): string | undefined => /get\.(k3s|rke2)\.io/.exec(text)?.[1];

/** What we cannot see of a cluster that a program creates. */
export const unseenPlatform = (creator: string): { what: string; why: string; settledBy: Config } => ({
  what: `the cluster that ${creator} creates`,
  why: 'it may come with add-ons of its own',
  settledBy: { platform: 'NAME' },
});
