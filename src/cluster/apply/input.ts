// Reads what `-f` and `-k` name. Unlike a check, an apply can make do with nothing less than the whole, real input.

import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../../base/errors.ts';
import { inexactFieldOf } from '../../kube/numbers.ts';
import { describe, type Manifest, originOf, refOf } from '../../kube/object.ts';
import { selects } from '../../kube/selector.ts';
import { parseLabelSelector } from '../../render/kustomize/label-selector.ts';
import { manifestFiles, readFiles } from '../../render/read-files.ts';
import { isHttpUrl } from '../../render/remote/url.ts';
import { DiskTree } from '../../repo/disk-tree.ts';
import type { JsonObject } from '../../repo/json.ts';
import { objectAt } from '../../repo/json.ts';
import { readNamedFile } from '../../repo/named-file.ts';
import { SourceFile } from '../../repo/source-file.ts';
import { isYamlOrJson, joinPath } from '../../repo/tree.ts';
import type { RenderSettings } from './render.ts';
import type { ApplyInput, Refusal } from './types.ts';

export interface Sources extends RenderSettings {
  /** Files, folders and URLs. Standard input comes already read. */
  readonly files: readonly (string | SourceFile)[];
  readonly recursive?: boolean;
  readonly kustomize?: string;
  readonly selector?: string;
}

export async function readInput(sources: Sources): Promise<ApplyInput> {
  const selector = selectorOf(sources.selector ?? '');
  const input = sources.kustomize
    ? await (await import('./render.ts')).buildKustomization(sources.kustomize, sources)
    : await fromFiles(sources);
  const manifests = input.manifests.filter(({ object }) => selects(selector, objectAt(object.metadata, 'labels')));
  const refusals = [...input.refusals, ...manifests.flatMap(untypedNamespace), ...manifests.flatMap(inexactNumbers)];
  if (manifests.length + refusals.length === 0) throw new UsageError('no objects passed to apply');
  return { manifests, refusals };
}

function selectorOf(text: string): JsonObject {
  try {
    return parseLabelSelector(text);
  } catch {
    throw new UsageError(`"${text}" is not a label selector`, 'write key=value, key!=value, key in (a,b), key or !key');
  }
}

async function fromFiles(sources: Sources): Promise<ApplyInput> {
  const files = sources.files.map(async (file) => {
    if (typeof file !== 'string') return [file];
    if (!isHttpUrl(file)) return filesAt(file, !!sources.recursive);
    return [await (await import('./render.ts')).download(file, sources)];
  });
  const { manifests, failures } = readFiles((await Promise.all(files)).flat());
  return { manifests, refusals: failures };
}

function filesAt(path: string, recursive: boolean): SourceFile[] {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ? filesIn(path, recursive) : [readNamedFile(path)];
}

function filesIn(folder: string, recursive: boolean): SourceFile[] {
  const tree = new DiskTree(folder);
  // The tree leaves out such links, and an object must never be left out in silence.
  const refuseOutwardLinks = (directory: string): void => {
    for (const entry of readdirSync(join(folder, directory), { withFileTypes: true })) {
      if (entry.isSymbolicLink() && isYamlOrJson(entry.name) && !tree.list(directory)?.has(entry.name)) {
        const link = join(folder, directory, entry.name);
        throw new UsageError(`${link} links to something outside ${folder}`, 'pass that file with its own -f');
      }
      if (recursive && entry.isDirectory()) refuseOutwardLinks(joinPath(directory, entry.name));
    }
  };
  refuseOutwardLinks('.');
  return manifestFiles(tree, '.', recursive).map((file) => new SourceFile(join(folder, file.path), () => file.bytes));
}

/** Read as no namespace at all, `namespace: 2024` would send the object to the default one. */
function untypedNamespace(manifest: Manifest): Refusal[] {
  if (typeof (manifest.object.metadata.namespace ?? '') === 'string') return [];
  const message = `the namespace of ${describe(refOf(manifest.object))} is not a string`;
  return [{ message, help: 'put it in quotes', origin: originOf(manifest, 'metadata', 'namespace') }];
}

function inexactNumbers(manifest: Manifest): Refusal[] {
  const path = inexactFieldOf(manifest.object);
  if (!path) return [];
  const message = `${describe(refOf(manifest.object))} has a number at ${path.join('.')} that cannot be sent exactly`;
  const help = 'integers past 2^53 would be rounded: apply this object with kubectl';
  return [{ message, help, origin: originOf(manifest, ...path) }];
}
