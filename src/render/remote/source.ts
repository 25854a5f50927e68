import { remember } from '../../base/collections.ts';
import { digestOf } from '../cache/digest.ts';
import type { Absence } from '../pending.ts';
import type { RemoteSource } from './types.ts';
import { withoutCredentials } from './url.ts';

/** The path under which the download of a plain URL holds its one file. */
export const URL_CONTENT = 'content';

/** How messages and the lock file name a source. */
export function titleOf(source: RemoteSource): string {
  const url = withoutCredentials(source.url);
  if (source.type === 'url') return url;
  if (source.type === 'repository') return `${url.replace(/\/+$/, '')}/${source.name}@${source.version || '*'}`;
  const revision = source.type === 'git' ? source.semver || source.ref : source.digest || source.semver || source.tag;
  return revision ? `${url}@${revision}` : url;
}

const ids = new WeakMap<RemoteSource, string>();

/** The same for two sources that name the same content. */
export function idOf(source: RemoteSource): string {
  return remember(ids, source, () => digestOf({ ...source, insecure: undefined, isRefImplied: undefined }));
}

/** The server answered, and lacks what was asked for. */
export class AbsentError extends Error {
  constructor(
    message: string,
    readonly absence: Absence = true,
  ) {
    super(message);
  }
}
