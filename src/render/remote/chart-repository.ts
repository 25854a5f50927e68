import { remember } from '../../base/collections.ts';
import { type Json, listAt, textAt, valueAt } from '../../repo/json.ts';
import { parseYamlOrJson } from '../../repo/json-stream.ts';
import { unpack } from './archive.ts';
import { repositoryAccess, repositoryNamed } from './credentials.ts';
import { download } from './http.ts';
import { fetchArtifact } from './oci.ts';
import { AbsentError } from './source.ts';
import type { Fetched, RepositoryChart } from './types.ts';
import { highestMatch, isExactVersion, pinOf } from './versions.ts';

/** The indexes of one run, by URL. */
export type Indexes = Map<string, Promise<string>>;

export async function fetchChart(chart: RepositoryChart, indexes: Indexes, signal: AbortSignal): Promise<Fetched> {
  const { name, version, insecure } = chart;
  const alias = /^(?:@|alias:)(.+)/.exec(chart.url)?.[1];
  const url = alias ? repositoryNamed(alias) : chart.url;
  if (!url) throw new Error(`helm knows no repository named ${alias}`);
  if (url.startsWith('oci://')) {
    const artifact = `${url.replace(/\/+$/, '')}/${name}`;
    return fetchArtifact({ type: 'oci', url: artifact, semver: version || '*', insecure }, signal);
  }
  const base = new URL(url);
  base.pathname = base.pathname.replace(/\/*$/, '/');
  const access = repositoryAccess(url);
  const get = (path: string): Promise<Buffer> => {
    const target = new URL(path, base);
    const own = target.origin === base.origin;
    if (own)
      Object.assign(target, { username: base.username, password: base.password, search: target.search || base.search });
    const authorization = (own || access.passCredentials) && access.authorization;
    return download(target, { signal, tls: access.tls, headers: authorization ? { authorization } : {} });
  };
  const index = remember(indexes, url, () => get('index.yaml').then(String));

  const releases = releasesOf(await index, name);
  const versionOf = (release: Json): string => String(valueAt(release, 'version'));
  const chosen = highestMatch(releases.map(versionOf), version);
  const release = releases.find((each) => versionOf(each) === chosen);
  const location = textAt(release, 'urls', 0);
  if (releases.length === 0) throw new AbsentError(`the repository has no chart named ${name}`);
  if (!location) {
    const message = `the repository has no version of ${name} that matches ${version || '*'}`;
    // Anything but an exact version may be a placeholder, which something fills in first.
    throw new AbsentError(message, isExactVersion(version) && !release ? 'version' : true);
  }
  const pinned = pinOf(version);
  if (location.startsWith('oci://'))
    return { ...(await fetchArtifact({ type: 'oci', url: location }, signal)), pinned };
  const files = await unpack(await get(location));
  if (![...files.keys()].some((path) => path.endsWith('Chart.yaml')))
    throw new Error('the archive holds no Chart.yaml');
  return { files, pinned, chart: true };
}

function releasesOf(index: string, name: string): Json[] {
  const parse = (text: string): Json | undefined => parseYamlOrJson(text, 'index.yaml').documents[0]?.value;
  // An index can be tens of megabytes. In one that helm wrote, a chart's part can be cut out unparsed.
  const start = index.indexOf(`\n  ${name}:\n`);
  const rest = index.slice(start + 1);
  const part = start < 0 ? [] : listAt(parse(rest.slice(0, /\n( {2})?[^\s#-]/.exec(rest)?.index)), name);
  if (part.length > 0) return part;
  const whole = parse(index);
  if (valueAt(whole, 'entries') === undefined) throw new Error('index.yaml is not the index of a chart repository');
  return listAt(whole, 'entries', name);
}
