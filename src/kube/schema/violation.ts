import type { FieldPath, Json } from '../../repo/json.ts';

/** One way in which an object does not fit its kind. It is plain JSON, since the cache and the lock file hold it. */
export interface Violation {
  /**
   * - `unknown`: a field that the schema does not declare.
   * - `unlisted`: the same, in a place where server-side apply lets it through.
   * - `mistyped`: a value that cannot be decoded.
   * - `unmergeable`: a list entry whose key is missing or repeated, which only server-side apply minds.
   * - `null`: an empty field of a custom resource, which the server drops from all but a server-side apply.
   * - `repeated-key`: a YAML key that a chart renders twice.
   * - `missing`, `invalid`, `rule`: what validation finds, once mutating admission has run.
   */
  readonly type:
    | 'unknown'
    | 'unlisted'
    | 'mistyped'
    | 'unmergeable'
    | 'null'
    | 'repeated-key'
    | 'missing'
    | 'invalid'
    | 'rule';
  readonly path: FieldPath;
  /** The server's words for what is wrong, without the field's name or value. */
  readonly detail: string;
  /** The server's name for this sort of error, such as `Invalid value`. */
  readonly category?: string;
  /** The offending value as the server quotes it. Absent where it may be secret. */
  readonly quoted?: string;
  readonly correction?: Correction;
  /** Another release of Kubernetes may accept it. */
  readonly isVersionBound?: boolean;
  /** The value looks as if something is meant to replace it. */
  readonly isPlaceholder?: boolean;
  /** A chart rendered the field with no value. */
  readonly isRenderedEmpty?: boolean;
}

/** `quote` turns a number or a boolean into text. */
export type Correction =
  | { readonly type: 'rename'; readonly name: string }
  | { readonly type: 'set'; readonly value: Json }
  | { readonly type: 'quote' | 'remove' };

/**
 * - `server-side`: a server-side apply.
 * - `strict`: a create that asks the server to refuse unknown fields.
 * - `lenient`: a create whose unknown fields the server drops.
 * - `decoded`: a server-side apply of an object that the tool has first decoded into its Go type.
 */
export type RequestMode = 'server-side' | 'strict' | 'lenient' | 'decoded';

export function effectOf({ type, category }: Violation, mode: RequestMode): 'refused' | 'dropped' | undefined {
  if (type === 'unknown') return mode === 'server-side' || mode === 'strict' ? 'refused' : 'dropped';
  if (type === 'unlisted') return mode === 'strict' ? 'refused' : 'dropped';
  if (type === 'null') return mode === 'server-side' ? 'refused' : undefined;
  if (type !== 'unmergeable') return 'refused';
  // Decoding gives a missing key its zero value.
  return mode === 'server-side' || (mode === 'decoded' && category === 'Duplicate value') ? 'refused' : undefined;
}

export const dotted = (path: FieldPath): string =>
  path
    .map((key) => (typeof key === 'number' ? `[${key}]` : `.${key}`))
    .join('')
    .slice(1);

const PLACEHOLDER =
  /\$\{|\$\(|\$[A-Z_]{2}|\{\{|<[^<>]+>|__[A-Z_]+__|%[A-Z_]+%|REPLACE|REDACTED|CHANGE_?(ME|TO_|THIS)|(\b|_)YOUR[-_][A-Z]|PLACEHOLDER|^ref\+/;
const SENSITIVE_FIELD = /passw|secret|token|key$|credential|auth|^(data|stringData|binaryData)$/i;
const LONGEST_QUOTE = 100;

export const looksLikePlaceholder = (value: Json | undefined): boolean =>
  typeof value === 'string' && PLACEHOLDER.test(value);

export const isSensitive = (path: FieldPath): boolean => path.some((key) => SENSITIVE_FIELD.test(String(key)));

export function invalid(
  path: FieldPath,
  value: Json | undefined,
  detail: string,
  category = 'Invalid value',
): Violation {
  const text = typeof value === 'object' || isSensitive(path) ? undefined : JSON.stringify(value);
  const quoted = text && text.length <= LONGEST_QUOTE ? text : undefined;
  return { type: 'invalid', path, detail, category, quoted, isPlaceholder: looksLikePlaceholder(value) || undefined };
}

export const missing = (path: FieldPath, detail = ''): Violation => ({
  type: 'missing',
  path,
  detail,
  category: 'Required value',
});

export function unsupported(path: FieldPath, value: Json, allowed: readonly Json[]): Violation {
  const detail = `supported values: ${allowed.map((each) => JSON.stringify(each)).join(', ')}`;
  const [meant, other] = allowed.filter((each) => String(each).toLowerCase() === String(value).toLowerCase());
  const correction = meant !== undefined && other === undefined ? ({ type: 'set', value: meant } as const) : undefined;
  return { ...invalid(path, value, detail, 'Unsupported value'), correction };
}
