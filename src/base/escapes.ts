/** A text as it stands between the quotes of a JSON string. */
export const insideJson = (text: string): string => JSON.stringify(text).slice(1, -1);

/** Beyond those that JSON itself asks for. */
export const ESCAPED_BY_GO_JSON = /[<>&\u2028\u2029]/g;

export const hex = (code: number, digits: number): string => code.toString(16).padStart(digits, '0');

/** Each of `signs` becomes a `\u` escape, which changes no value in JSON. */
export const unicodeEscaped = (text: string, signs: RegExp): string =>
  text.replace(signs, (sign) => `\\u${hex(sign.charCodeAt(0), 4)}`);
