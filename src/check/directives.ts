import { ifReadable } from '../base/errors.ts';
import type { SourceFile } from '../repo/source-file.ts';

const DIRECTIVE = /(?<=^|\s)#\s*coldstart:\s*((?:(?!\s#\s*coldstart:).)*)/gm;

/** The comments that start with `# coldstart:` in one of the user's files, each with the text after that. */
export function directivesIn(file: SourceFile | undefined): { text: string; offset: number }[] {
  const content = file && !file.external ? ifReadable(() => file.text) : undefined;
  if (!content?.includes('coldstart:')) return [];
  return [...content.matchAll(DIRECTIVE)].map(({ 1: text = '', index: offset }) => ({ text, offset }));
}
