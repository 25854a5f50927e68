import { messageOf, UsageError } from '../base/errors.ts';
import { readLimited } from './disk-tree.ts';
import { SourceFile } from './source-file.ts';

/** A file that the user named on the command line, and so may lie anywhere. Messages about its lines call it `shown`. */
export function readNamedFile(path: string, shown: string = path): SourceFile {
  try {
    const bytes = readLimited(path, 'it');
    return new SourceFile(shown, () => bytes);
  } catch (error) {
    throw new UsageError(`cannot read ${path}: ${messageOf(error)}`);
  }
}
