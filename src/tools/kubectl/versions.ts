// Overlays that are named after the release of an app that they build on.

import { posix } from 'node:path';
import { groupBy } from '../../base/collections.ts';
import { filesMentioning, isScript } from '../../render/shell/files.ts';
import type { Workspace } from '../../render/workspace.ts';
import { isInEnvironments } from '../candidates.ts';

const VERSIONED = /^(.+\/(?:overlays?|versions?|releases?))\/((?:[a-z-]+-)?v?\d+\.\d+[^/]*|[\da-f]{40})(?:\/|$)/;

interface Versioned {
  readonly folder: string;
  readonly app: string;
  readonly version: string;
}

/** It takes several apps, each with versions of its own. A name that they share, such as `k8s-1.30`, is a cluster's. */
export function versionedAmong(folders: readonly string[]): Versioned[] {
  const all = folders.flatMap((folder) => {
    const [, app, version] = VERSIONED.exec(folder) ?? [];
    const isPlain = app && version && !isInEnvironments(posix.join(posix.dirname(app), version));
    return isPlain ? [{ folder, app, version }] : [];
  });
  const shared = all.filter((one) => all.some(({ app, version }) => version === one.version && app !== one.app));
  return new Set(all.map(({ app }) => app)).size > 1 && shared.length * 2 < all.length ? all : [];
}

/** Why each folder is a version that is not in use. One that a script names goes first, and then the newest. */
export function otherVersions(workspace: Workspace, folders: readonly string[]): Map<string, string> {
  const isNamed = (version: string): boolean =>
    filesMentioning(workspace, version, isScript).some(({ text }) => text.split(/:-|[^\w.-]+/).includes(version));
  const reasons = new Map<string, string>();
  for (const [app, overlays] of groupBy(versionedAmong(folders), (each) => each.app)) {
    const versions = overlays
      .map(({ version }) => version)
      .sort((left, right) => right.localeCompare(left, 'en', { numeric: true }));
    const chosen = versions.find(isNamed) ?? versions[0];
    for (const { folder, version } of overlays)
      if (version !== chosen) reasons.set(folder, `it is another version of ${app}/${chosen}`);
  }
  return reasons;
}
