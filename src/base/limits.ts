import { UnreadableError } from './errors.ts';
import { numeral } from './words.ts';

const MEGABYTE = 1024 * 1024;

/** What one repository may ask of us. Each is far above real use; docs/limits.md lists them. */
export const LIMITS = {
  fileBytes: 64 * MEGABYTE,
  documentsPerFile: 50_000,
  nesting: 200,
  /** Values in one document once its aliases are expanded, and those that aliases add to one file. */
  expandedValues: 1_000_000,
  downloadBytes: 256 * MEGABYTE,
  unpackedBytes: 1024 * MEGABYTE,
  archiveEntries: 200_000,
  objectsPerBuild: 100_000,
  /** Kustomization files visited by one build, counting a shared base each time. */
  kustomizationsPerBuild: 50_000,
  unitsPerCluster: 50_000,
  /** Helmfile state files read by one run, counting a shared one each time. */
  stateFilesPerRun: 1_000,
  /** Times that an Application or Kustomization repeats one above it, as when a chart renders Applications of itself. */
  repeatedSources: 100,
  templateOutputBytes: 64 * MEGABYTE,
} as const;

/** Input past one of our limits. */
export class LimitError extends UnreadableError {
  constructor(what: string, limit: keyof typeof LIMITS) {
    super(`${what} is past coldstart's limit (${limit}: ${numeral(LIMITS[limit])})`);
  }
}

/** Call before making a text or list that a few bytes of input can blow up. */
export function checkOutputSize(size: number, what: string): void {
  if (size > LIMITS.templateOutputBytes) throw new LimitError(what, 'templateOutputBytes');
}
