import gt from 'semver/functions/gt.js';
import parse from 'semver/functions/parse.js';
import satisfies from 'semver/functions/satisfies.js';
import intersects from 'semver/ranges/intersects.js';
import minVersion from 'semver/ranges/min-version.js';
import validRange from 'semver/ranges/valid.js';
import type { DatedFact, Recording } from './entry.ts';

export function factsAt({ versions, facts }: Recording, version: string): DatedFact[] {
  const index = versions.indexOf(version);
  return facts.filter(({ from, to }) => versions.indexOf(from) <= index && index <= versions.indexOf(to));
}

/** The recorded version that stands for the wanted version or range, and why it may not. */
export function chooseVersion(chart: string, recording: Recording, wanted = ''): { version: string; doubt?: string } {
  const { versions } = recording;
  const [oldest = '', newest = ''] = [versions[0], versions.at(-1)];
  const asked = wanted.trim() || 'the newest version';
  const outside = `the catalogue knows chart ${chart} from ${oldest} to ${newest}, not ${asked}`;
  // An OCI tag has `_` for `+` and may carry a digest. Helm lets commas join constraints.
  const written = wanted.replace(/@.*/, '').replace('_', '+').replaceAll(',', ' ');
  // Reading a range costs far more than reading a version.
  const plain = parse(written)?.version;
  const range = plain ?? validRange(written);
  if (range === null) return { version: newest, doubt: outside };
  const exact = plain ?? parse(range)?.version;
  if (exact && versions.includes(exact)) return { version: exact };
  const reaches = (version: string): boolean => (exact ? gt(exact, version) : intersects(range, `>${version}`));
  if (reaches(newest)) return { version: newest, doubt: outside };

  // Helm takes the highest match, which is at or below `upper`.
  const index = versions.findIndex((version) => !reaches(version));
  const [lower, upper = newest] = [versions[index - 1], versions[index]];
  if (!exact && satisfies(upper, range)) return { version: upper };
  if (!lower) return { version: oldest, doubt: outside };
  const least = exact ?? minVersion(range)?.version ?? lower;
  const version = sharedParts(least, upper) > sharedParts(least, lower) ? upper : lower;
  if (!changesAfter(recording, lower, upper)) return { version };
  return { version, doubt: `chart ${chart} changes between ${lower} and ${upper}, and the catalogue lacks ${asked}` };
}

function sharedParts(one: string, other: string): number {
  const parts = other.split('.');
  return [...one.split('.'), ''].findIndex((part, index) => part !== parts[index]);
}

const INCIDENTAL = /^(Deployment|DaemonSet|StatefulSet|Service|ServiceMonitor|PodMonitor|PrometheusRule)$/;

/** Labels, images and the names of monitors drift without changing what a chart needs or provides. */
function changesAfter({ facts }: Recording, lower: string, upper: string): boolean {
  return facts.some(
    ({ from, to, object, edit }) => (to === lower || from === upper) && !INCIDENTAL.test((object ?? edit)?.kind ?? ''),
  );
}
