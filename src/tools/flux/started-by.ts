import type { ObjectType } from '../../kube/object.ts';
import { textAt } from '../../repo/json.ts';
import { joinPath } from '../../repo/tree.ts';
import type { Entry, Installed } from '../tool.ts';
import { INSTANCE, isA, KUSTOMIZATION } from './api.ts';

/** The entry at a path that the releases tell Flux to sync. */
export function entryStartedBy(installed: readonly Installed[], entries: () => Entry[]): Entry | undefined {
  const objects = installed.flatMap(({ manifests }) => manifests).map(({ object }) => object);
  const specsOf = (type: ObjectType): unknown[] => objects.filter((each) => isA(type, each)).map(({ spec }) => spec);
  const paths = [
    ...installed.map(({ values }) => textAt(values, 'instance', 'sync', 'path')),
    ...specsOf(INSTANCE).map((spec) => textAt(spec, 'sync', 'path')),
    ...specsOf(KUSTOMIZATION).map((spec) => textAt(spec, 'path')),
  ].flatMap((path) => (path === undefined ? [] : joinPath(path)));
  if (paths.length === 0) return undefined;
  return entries().find((entry) => paths.some((path) => `/${entry.path}`.endsWith(`/${path}`)));
}
