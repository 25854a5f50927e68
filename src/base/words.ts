export function numeral(count: number): string {
  // The first use of a locale loads its data, which is 2% of a whole check.
  return count < 1000 ? String(count) : count.toLocaleString('en');
}

export function plural(count: number, word: string): string {
  return `${numeral(count)} ${word}${count === 1 ? '' : 's'}`;
}

/** The first `most` items, and the others. A single other is shown too, since counting it takes as much room. */
export function firstFew<Item>(items: readonly Item[], most: number): [shown: Item[], hidden: Item[]] {
  const end = items.length > most + 1 ? most : items.length;
  return [items.slice(0, end), items.slice(end)];
}

/** `a, b and c`, or `a, b, c and 4 more`. */
export function listed(items: Iterable<string>, most = 3): string {
  const [shown, hidden] = firstFew([...new Set(items)], most);
  if (hidden.length > 0) shown.push(`${numeral(hidden.length)} more`);
  return shown.length > 1 ? `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}` : (shown[0] ?? '');
}

export function duration(seconds: number): string {
  const [size, unit] =
    seconds >= 3600 && seconds % 1800 === 0 ? [3600, 'h'] : seconds >= 60 && seconds % 30 === 0 ? [60, 'm'] : [1, 's'];
  return `${seconds / size}${unit}`;
}

/** Lines that are comments become spaces, so that every offset is kept. */
export const withoutComments = (text: string): string =>
  text.replace(/^[ \t]*(?:#|\/\/).*$/gm, (line) => ' '.repeat(line.length));

/** What stands between the `parts` of a text. Undefined unless it starts with the first and ends with the last. */
export function textsBetween([first = '', ...rest]: readonly string[], text: string): string[] | undefined {
  if (!text.startsWith(first)) return undefined;
  const found: string[] = [];
  let at = first.length;
  for (const [index, part] of rest.entries()) {
    const start = index === rest.length - 1 ? text.length - part.length : text.indexOf(part, at);
    if (start < at || !text.startsWith(part, start)) return undefined;
    found.push(text.slice(at, start));
    at = start + part.length;
  }
  return at === text.length ? found : undefined;
}

/** `(1) first; (2) second`. A single step has no number. */
export function numberedInLine(steps: readonly string[]): string {
  return steps.map((step, index) => (steps.length > 1 ? `(${index + 1}) ${step}` : step)).join('; ');
}

/** Takes off the indentation that all lines with text share. */
export function withoutIndent(text: string): string {
  const indents = text.match(/^[ \t]*(?=\S)/gm) ?? [];
  const least = indents.reduce((shortest, { length }) => Math.min(shortest, length), text.length);
  return text.replace(new RegExp(`^[ \\t]{${least}}(?=.*\\S)`, 'gm'), '');
}

/** The letters and digits of a text, in lower case and with a dash for each gap. It fits in an object's name. */
export const slugOf = (text: string): string => (text.toLowerCase().match(/[a-z\d]+/g) ?? []).join('-');
