// Silencing findings: `[[ignore]]` in the config, and comments beside the objects.

import { remember } from '../base/collections.ts';
import { didYouMean } from '../base/suggest.ts';
import { configNamesOf, refOf } from '../kube/object.ts';
import { withVariablesNamed } from '../kube/opaque.ts';
import { refsOfUnits } from '../model/units.ts';
import { CONFIG_FILE, type IgnoreConfig } from '../repo/config.ts';
import type { Origin, SourceFile } from '../repo/source-file.ts';
import { type FileTree, isWithin, joinPath } from '../repo/tree.ts';
import { isAuditRule } from '../rules/audit.ts';
import { ALL_RULES, inWords, isChangeRule, type Problem } from '../rules/index.ts';
import { idleIgnore, unusedIgnore } from '../rules/unused-ignore.ts';
import { directivesIn } from './directives.ts';

interface Ignore {
  readonly rule: string;
  readonly origin: Origin;
  /** Why it silences nothing, whatever the findings. */
  readonly flaw?: string;
  used?: boolean;
}

const IGNORE = /^ignore\[([^\]]*)\](.*)/;

export class Ignores {
  readonly #configured: (Ignore & IgnoreConfig)[];
  readonly #inline = new Map<SourceFile, Ignore[]>();

  constructor(tree: FileTree, configured: readonly IgnoreConfig[] = []) {
    const file = tree.file(CONFIG_FILE);
    const offsets = [...(file?.text.matchAll(/^[ \t]*\[\[ignore\]\]/gm) ?? [])].map(({ index }) => index);
    this.#configured = file ? configured.map((entry, at) => ({ ...entry, origin: { file, offset: offsets[at] } })) : [];
  }

  /** A finding about several objects is silenced only where each of them is. */
  silences(problem: Problem): boolean {
    const { origin, unit, objects, faults = [] } = problem;
    const members = faults.flatMap(({ step, link }) => {
      const written = link.reason?.manifests.filter((manifest) => !manifest.generated) ?? [];
      return written.length > 0
        ? written.map((manifest) => ({ origin: manifest.origin, unit: step.unit, objects: [refOf(manifest.object)] }))
        : [{ origin: link.reason?.origin, unit: step.unit, objects: faults.length > 1 ? [] : objects }];
    });
    const covered = (members.length > 1 ? members : [{ origin, unit, objects }]).map((each) =>
      this.covers(problem.rule, each),
    );
    return !covered.includes(false);
  }

  covers(wanted: string, { origin, unit, objects }: Pick<Problem, 'origin' | 'unit' | 'objects'>): boolean {
    // What a chart renders has no file of the user's, so a unit's own document speaks for all that it applies.
    const places = [origin, unit?.manifest?.origin, unit?.origin].filter((place) => place !== undefined);
    const names = [...objects, ...refsOfUnits(unit)].flatMap(configNamesOf);
    // Findings show a name that hangs on a variable with that variable, and it is copied from there.
    names.push(...names.map(withVariablesNamed));
    const matching = [
      ...this.#configured.filter(
        ({ object, file }) =>
          (!object || names.includes(object)) && (!file || isWithin(origin?.file.path ?? '', joinPath(file))),
      ),
      ...places.flatMap((place) => this.#commentsIn(place.file).filter((comment) => isInDocument(comment, place))),
    ].filter(({ rule, flaw }) => rule === wanted && !flaw);
    for (const ignore of matching) ignore.used = true;
    return matching.length > 0;
  }

  /** Ask after every problem has been through `silences`. With `partial`, a fuller run may need what looks unused. */
  unused(files: Iterable<SourceFile>, partial: boolean): Problem[] {
    return this.#unusedIn(files)
      .filter(({ rule, flaw }) => flaw || !(isChangeRule(rule) || isAuditRule(rule)))
      .map(({ rule, origin, flaw }) => inWords({ ...idleIgnore(rule, origin, partial, flaw), rule: unusedIgnore.id }));
  }

  /** Only `audit` can tell whether an ignore of its rules is in use. */
  unusedByAudit(files: Iterable<SourceFile>): Origin[] {
    return this.#unusedIn(files).flatMap(({ rule, origin }) => (isAuditRule(rule) ? origin : []));
  }

  #unusedIn(files: Iterable<SourceFile>): Ignore[] {
    const comments = [...new Set(files)].flatMap((file) => this.#commentsIn(file));
    return [...this.#configured, ...comments].filter(({ used }) => !used);
  }

  #commentsIn(file: SourceFile): Ignore[] {
    return remember(this.#inline, file, () =>
      directivesIn(file).flatMap(({ text, offset }) => {
        const [, rules, reason = ''] = IGNORE.exec(text) ?? [];
        return (rules?.split(',') ?? []).map((written) => {
          const rule = written.trim();
          return { rule, origin: { file, offset }, flaw: flawOf(rule, reason) };
        });
      }),
    );
  }
}

function flawOf(rule: string, reason: string): string | undefined {
  const known: string[] = ALL_RULES.map(({ id }) => id);
  if (!known.includes(rule))
    return `there is no such rule; ${didYouMean(rule, known) ?? '`coldstart explain` lists them'}`;
  return reason.trim() ? undefined : 'write the reason after the closing bracket';
}

/** A comment covers the YAML document that it stands in. */
function isInDocument({ origin: { offset = 0 } }: Ignore, { document }: Origin): boolean {
  return !document || (offset >= document.offset && offset < document.offset + document.text.length);
}
