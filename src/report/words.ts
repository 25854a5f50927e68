// Phrases that several reports share.
import { firstFew } from '../base/words.ts';
import type { Location, Verdict } from '../check/result.ts';

export const VERDICT_MEANINGS: Record<Verdict, string> = {
  stuck: 'never comes up on an empty cluster',
  'gives-up': 'an attempt can fail for good, and a person has to rerun or reset it',
  unknown: 'no fault is proved, but not everything is known',
  retries: 'comes up, after attempts that can fail',
  clean: 'comes up, and no attempt fails',
};

export const verdictText = (verdict: Verdict): string => `${verdict} (${VERDICT_MEANINGS[verdict]})`;

export const contextText = ({ context, server }: { readonly context: string; readonly server: URL }): string =>
  `context ${context} (${server.origin})`;

export const USES_TITLE = 'Needed to work, but not waited for';

export const lineAt = ({ file, line }: Location): string => `${file}:${line}`;

export const columnAt = (location: Location): string => `${lineAt(location)}:${location.column}`;

/** To follow a sentence. Empty without a location. */
export const inBrackets = (location: Location | undefined): string => (location ? ` (${lineAt(location)})` : '');

export function cutTo(most: number, items: readonly string[]): readonly string[] {
  const [shown, { length }] = firstFew(items, most);
  return length > 0 ? [...shown, `${length} more; \`--verbose\` lists them`] : shown;
}
