// What the API server says of a violation.

import { valueAt } from '../../repo/json.ts';
import { isBuiltInGroup } from '../built-in.ts';
import { groupOf, type KubeObject, type ObjectType, withGroup } from '../object.ts';
import { dotted, type RequestMode, type Violation } from './violation.ts';

/** As server-side apply names the types. */
const APPLY_TYPES = {
  array: 'list',
  object: 'map',
  integer: 'numeric (int or float)',
  number: 'numeric (int or float)',
};

export function serverErrorOf(
  { kind, apiVersion, metadata }: KubeObject,
  { type, path, detail, category = 'Invalid value', quoted, isVersionBound }: Violation,
  mode: RequestMode,
): string {
  const field = dotted(path);
  const isApply = mode === 'server-side' || mode === 'decoded';
  const patchError = (text: string): string =>
    `failed to create typed patch object (${metadata.namespace ?? ''}/${metadata.name}; ${groupOf(apiVersion) ? '' : '/'}${apiVersion}, Kind=${kind}): .${text}`;
  const invalidError = (...parts: (string | undefined)[]): string =>
    `${withGroup(kind, { apiVersion })} "${metadata.name}" is invalid: ${[field, ...parts].filter(Boolean).join(': ')}`;
  if (type === 'unknown' || type === 'unlisted')
    return isApply
      ? patchError(`${field}: field not declared in schema`)
      : `strict decoding error: unknown field "${field}"`;
  if (type === 'unmergeable' || (isApply && detail.startsWith('duplicate')))
    return patchError(`${dotted(path.slice(0, -1))}: ${[detail, quoted].filter(Boolean).join(' ')}`);
  if (type === 'null') return invalidError(category, '"null"');
  // Another release lists other choices.
  if (isVersionBound && category === 'Unsupported value') return invalidError(category, quoted);
  if (category === 'Duplicate value') return invalidError(category, quoted);
  if (type !== 'mistyped') return invalidError(category, quoted, detail);
  if (detail === 'quantity') return 'quantities must match the regular expression';
  if (detail === 'base64') return 'illegal base64 data';
  if (detail === 'duration') return invalidError(category);
  if (isApply) return patchError(`${field}: expected ${valueAt(APPLY_TYPES, detail) ?? detail}`);
  return isBuiltInGroup(apiVersion)
    ? `cannot be handled as a ${kind}: json: cannot unmarshal`
    : invalidError(category, `must be of type ${detail}`);
}

/** What a client says of a kind that the server does not list. Some look a kind up by its group alone. */
export function noMatchesFor({ apiVersion, kind }: ObjectType, by: 'version' | 'group' = 'version'): string {
  return `no matches for kind "${kind}" in ${by} "${by === 'group' ? groupOf(apiVersion) : apiVersion}"`;
}

/** For a CRD that no longer lists a version which its objects have been stored in. */
export const storedVersionError = (version: string | undefined): string =>
  `status.storedVersions[0]: Invalid value: "${version}": missing from spec.versions`;
