import { insideJson, isObject } from '../../repo/json.ts';

/** Anything shorter occurs all over by chance, and gives nothing away. */
const SHORTEST = 4;
const SHORTEST_RECASED = 12;
const TOKEN = /\u{F8FF}(\d+);/gu;

/** Keeps the values that a release took from Secrets out of messages and storage. */
export class Secrets {
  /** Longest first. */
  readonly #spellings: string[];

  constructor(private readonly values: readonly string[] = []) {
    const spellings = values.flatMap((value) =>
      value.length < SHORTEST ? [] : [value, base64(value), insideJson(value), ...value.split('\n')],
    );
    this.#spellings = [...new Set(spellings.map((each) => each.trim()))]
      .filter((each) => each.length >= SHORTEST)
      .sort()
      .sort((left, right) => right.length - left.length);
  }

  scrub(message: string): string {
    const plain = this.#replace(message, () => '***');
    return plain.replace(/[\w+/]{8,}={0,2}/g, (word) => (this.#encodesOne(word) ? '***' : word));
  }

  /**
   * A copy with numbered tokens, which only a request with the same Secrets can turn back.
   * Undefined if a value is there in a form that tokens cannot replace.
   */
  conceal<T>(value: T): T | undefined {
    if (this.#spellings.length === 0) return value;
    const concealed = mapStrings(value, (text) => this.#replace(text, (index) => `\u{F8FF}${index};`));
    const text = JSON.stringify(concealed);
    return this.#encodesOne(text) || this.#recasesOne(text) ? undefined : concealed;
  }

  reveal<T>(value: T): T {
    if (this.#spellings.length === 0) return value;
    return mapStrings(value, (text) => text.replace(TOKEN, (token, index) => this.#spellings[index] ?? token));
  }

  #replace(text: string, replacement: (index: number) => string): string {
    const replaceFrom = (piece: string, start: number): string => {
      const index = this.#spellings.findIndex((each, at) => at >= start && piece.includes(each));
      if (index < 0) return piece;
      const pieces = piece.split(this.#spellings[index] ?? '');
      return pieces.map((each) => replaceFrom(each, index + 1)).join(replacement(index));
    };
    return replaceFrom(text, 0);
  }

  /** As `lower` does to a name. A short word differs from a kind or a key in its case by chance. */
  #recasesOne(text: string): boolean {
    const long = this.#spellings.filter((each) => each.length >= SHORTEST_RECASED);
    return long.some((each) =>
      [each.toLowerCase(), each.toUpperCase()].some((other) => other !== each && text.includes(other)),
    );
  }

  /** Inside a longer base64 text, a value has one of three spellings, by where it starts. */
  #encodesOne(text: string): boolean {
    return this.values.some((value) =>
      [0, 1, 2].some((skipped) => {
        const bytes = Buffer.from(value).subarray(skipped);
        const whole = bytes.subarray(0, bytes.length - (bytes.length % 3));
        return whole.length > SHORTEST && text.includes(whole.toString('base64'));
      }),
    );
  }
}

function base64(text: string): string {
  return Buffer.from(text).toString('base64');
}

/** Changes every string, and inside Kubernetes objects every key too. Our own `status` words stay. */
function mapStrings<T>(value: T, change: (text: string) => string, inObject = false): T {
  if (typeof value === 'string') return change(value) as T;
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change, inObject)) as T;
  if (!isObject(value)) return value;
  const entries = Object.entries(value).map(([key, field]) => {
    if (inObject) return [change(key), mapStrings(field, change, true)];
    return [key, key === 'status' ? field : mapStrings(field, change, key === 'object')];
  });
  return Object.fromEntries(entries);
}
