// The manifests that a Talos machine config has applied once the API server answers.

import type { AppliedSource } from '../render/applied-sources.ts';
import { textSource } from '../render/applied-sources.ts';
import { readable } from '../render/placeholders.ts';
import { shownAddress } from '../render/remote/url.ts';
import { documentsIn } from '../render/survey.ts';
import type { FieldPath, Json } from '../repo/json.ts';
import { isObject, textAt, valueAt } from '../repo/json.ts';
import type { Origin } from '../repo/source-file.ts';
import { below, SourceFile } from '../repo/source-file.ts';
import type { BootstrapCommand } from './reader.ts';

interface Found {
  readonly entry: Json;
  readonly origin: Origin;
}

const LISTS: readonly FieldPath[] = [
  ['cluster', 'extraManifests'],
  ['cluster', 'inlineManifests'],
  ['cluster', 'network', 'cni', 'urls'],
  ['cluster', 'externalCloudProvider', 'manifests'],
  // talhelper's own field
  ['cniConfig', 'urls'],
];
export const TALOS_KEYS = /(extra|inline)Manifests|^(cniConfig|[ \t]+cni|[ \t]+externalCloudProvider):/m;

export function talosCommands(config: Json, origin: Origin): BootstrapCommand[] {
  return entriesIn(config, origin).flatMap(({ entry, origin }): BootstrapCommand[] => {
    const contents = textAt(entry, 'contents');
    const title = `Talos manifest ${readable(textAt(entry, 'name') ?? shownAddress(textAt(entry) ?? ''))}`.trim();
    if (typeof entry !== 'string' && contents === undefined) return [];
    const source: AppliedSource =
      typeof entry === 'string' ? { type: 'url', url: entry } : textSource(contents ?? '', title);
    return [
      {
        origin: below(origin, ...(contents ? ['name'] : [])),
        title,
        folder: '.',
        applies: [source],
        needs: [],
        effects: { makesCluster: true },
      },
    ];
  });
}

/** A machine config, a patch of either kind, or talhelper's file, which holds patches as text. */
function entriesIn(value: Json, origin: Origin, depth = 0): Found[] {
  if (depth > 4) return [];
  if (typeof value === 'string') {
    if (!/[\n{]/.test(value) || !/Manifests|cni|externalCloudProvider/.test(value)) return [];
    return documentsIn(SourceFile.fromText(origin.file.path, value))
      .flatMap((document) => entriesIn(document.value, origin, depth))
      .map(({ entry }) => ({ entry, origin }));
  }
  if (Array.isArray(value)) return value.flatMap((item, index) => entriesIn(item, below(origin, index), depth + 1));
  if (!isObject(value)) return [];
  if (/^\/cluster\/(extra|inline)Manifests/.test(textAt(value, 'path') ?? '')) {
    return [valueAt(value, 'value') ?? []].flat().map((entry) => ({ entry, origin: below(origin, 'value') }));
  }
  return [
    ...LISTS.flatMap((path) =>
      [valueAt(value, ...path) ?? []].flat().map((entry, index) => ({ entry, origin: below(origin, ...path, index) })),
    ),
    ...['patches', 'config_patches', 'controlPlane', 'nodes'].flatMap((key) =>
      entriesIn(value[key] ?? null, below(origin, key), depth + 1),
    ),
  ];
}
