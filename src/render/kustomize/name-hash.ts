// The suffix that a generated ConfigMap or Secret gets from its content.

import { sha256 } from '../../base/sha256.ts';
import { isObject, withValue } from '../../repo/json.ts';
import { formatJson } from '../template/format.ts';
import { fromData } from '../template/values.ts';
import { type Resource, rememberIdentity } from './resource.ts';
import { decline } from './stop.ts';

const HASH_LETTERS: Record<string, string> = { 0: 'g', 1: 'h', 3: 'k', a: 'm', e: 't' };

export function withHashedName(resource: Resource): Resource {
  if (!resource.hashed) return resource;
  const { kind, data, type, binaryData, stringData, metadata } = resource.object;
  if (kind !== 'ConfigMap' && kind !== 'Secret') decline('a hash for another kind', resource.origin);
  const extra = kind === 'Secret' ? { stringData } : { binaryData };
  const content = {
    kind,
    name: '',
    data: data ?? '',
    ...(kind === 'Secret' && { type: type ?? '' }),
    ...(Object.values(extra).every(isObject) && extra),
  };
  const digest = sha256(formatJson(fromData(content, 'float'))).slice(0, 10);
  const name = `${metadata.name}-${digest.replace(/[013ae]/g, (digit) => HASH_LETTERS[digit] ?? digit)}`;
  return { ...rememberIdentity(resource), object: withValue(resource.object, ['metadata', 'name'], name) };
}
