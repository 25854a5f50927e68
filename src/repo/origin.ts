import type { FieldPath } from './json.ts';
import type { SourceFile } from './source-file.ts';
import type { YamlDocument } from './yaml.ts';

/**
 * A place in a file, cheap to make: lines and columns are worked out only for what gets reported.
 * It is a YAML node (`document` and `path`), a character (`offset`), or else the file as a whole.
 * A path may lead into a block scalar that holds YAML, such as an inline patch.
 */
export interface Origin {
  readonly file: SourceFile;
  readonly document?: YamlDocument;
  readonly path?: FieldPath;
  readonly offset?: number;
}

export function below(origin: Origin, ...path: FieldPath): Origin {
  const { file, document } = origin;
  return document ? { file, document, path: origin.path?.concat(path) ?? path } : origin;
}
