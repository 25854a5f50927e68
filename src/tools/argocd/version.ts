// Which Argo CD runs the cluster, as far as the repository shows it.

import { remember } from '../../base/collections.ts';
import { releaseName, releaseNumberOf } from '../../base/release-numbers.ts';
import { imagesOf } from '../../kube/pod.ts';
import type { Unit } from '../../model/types.ts';
import { documentsIn, type Survey } from '../../render/survey.ts';
import { type Json, textAt, valueAt } from '../../repo/json.ts';

/** The releases that it may be, each as 100 × major + minor. */
export interface Version {
  readonly oldest: number;
  readonly newest: number;
}

const ANY: Version = { oldest: 208, newest: Number.POSITIVE_INFINITY };

/** The releases that the argo-cd chart has shipped, from each of these chart versions on. */
const BY_CHART: readonly (readonly [chart: number, Version])[] = [
  [904, { oldest: 303, newest: Number.POSITIVE_INFINITY }],
  [803, { oldest: 301, newest: 302 }],
  [800, { oldest: 300, newest: 300 }],
  [700, { oldest: 211, newest: 214 }],
];

const INSTALL_URL = /argoproj\/argo-cd\b/;
export const isInstallUrl = (url: string): boolean => INSTALL_URL.test(url);

/** The version in the tag of an image that is named as Argo CD's is, in any registry. */
export const versionOfImage = (image: string): string | undefined => /\/argocd:v?(\d+\.\d+(?:\.\d+)?)/.exec(image)?.[1];

/**
 * The version in the config, else that of the running image, else every release that an install URL or a chart version
 * names. The one `seen` on the cluster counts if it is among those.
 */
export function versionOf(
  configured: string | undefined,
  units: readonly Pick<Unit, 'manifests'>[],
  survey: Survey,
  seen?: string,
): Version {
  const images = units.flatMap(({ manifests }) => manifests.flatMap(({ object }) => imagesOf(object)));
  // Another publisher's image of that name may be a plugin or a client, with versions of its own.
  const upstream = images.filter((image) => image.includes('argoproj/'));
  const exact = [configured, ...upstream.map(versionOfImage)].map(releaseNumberOf).find(Boolean);
  if (exact) return { oldest: exact, newest: exact };
  const named = remember(surveyed, survey, () =>
    survey.mentioning('argo-cd').flatMap((file) => documentsIn(file).flatMap(({ value }) => [...versionsIn(value)])),
  );
  const range =
    named.length === 0
      ? ANY
      : {
          oldest: Math.min(...named.map(({ oldest }) => oldest)),
          newest: Math.max(...named.map(({ newest }) => newest)),
        };
  const running = releaseNumberOf(seen) ?? 0;
  return running >= range.oldest && running <= range.newest ? { oldest: running, newest: running } : range;
}

const surveyed = new WeakMap<Survey, Version[]>();

function* versionsIn(value: Json | undefined): Generator<Version> {
  if (typeof value === 'string' && isInstallUrl(value) && /^\S+\/manifests\/\S+$/.test(value)) {
    const release = releaseNumberOf(/[/=](v\d+\.\d+)/.exec(value)?.[1]);
    yield release ? { oldest: release, newest: release } : ANY;
  }
  if (typeof value !== 'object' || value === null) return;
  const written = valueAt(value, 'version') ?? valueAt(value, 'targetRevision');
  const isDependency = valueAt(value, 'repo') ?? valueAt(value, 'repository');
  if (written && /(^|\/)argo-cd$/.test(textAt(value, isDependency ? 'name' : 'chart') ?? '')) {
    yield BY_CHART.find(([from]) => (releaseNumberOf(String(written)) ?? 0) >= from)?.[1] ?? ANY;
  }
  for (const child of Object.values(value)) yield* versionsIn(child);
}

/** Undefined where the releases that it may be disagree. */
export function since({ oldest, newest }: Version, release: number): boolean | undefined {
  if (oldest >= release) return true;
  return newest < release ? false : undefined;
}

export function describeVersion({ oldest, newest }: Version): string {
  return oldest === newest ? `Argo CD ${releaseName(oldest)}` : 'Argo CD';
}
