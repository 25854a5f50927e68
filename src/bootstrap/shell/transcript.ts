// What one run of a script or task has done so far, across all its shells.

import { posix } from 'node:path';
import * as unbash from 'unbash';
import { remember, uniqueBy } from '../../base/collections.ts';
import { ifReadable, UnreadableError } from '../../base/errors.ts';
import { LIMITS } from '../../base/limits.ts';
import type { AppliedSource } from '../../render/applied-sources.ts';
import { textSource, unknownSource } from '../../render/applied-sources.ts';
import type { OutsideNeed } from '../../render/placeholders.ts';
import {
  CHECKOUT,
  isOnlyPlaceholders,
  nameOfBlank,
  PLACEHOLDERS,
  placeholder,
  readable,
} from '../../render/placeholders.ts';
import type { WordScope } from '../../render/shell/words.ts';
import type { Workspace } from '../../render/workspace.ts';
import type { Origin, SourceFile } from '../../repo/source-file.ts';
import type { FileTree } from '../../repo/tree.ts';
import { isEngine } from '../marks.ts';
import type { BootstrapCommand, CommandEffects, DeletingCommand, ReadContext } from '../reader.ts';
import { deletionBy } from './deletions.ts';
import type { ExitStatus, ShellEnvironment } from './environment.ts';
import { absolutePath } from './environment.ts';
import { withoutPrintedSecrets } from './paste.ts';

/** What a command prints, with the command line that prints it. */
export interface Stream {
  readonly text: string;
  readonly pasted: string;
  readonly needs: readonly OutsideNeed[];
}

/** Output that we cannot spell out. A placeholder stands for it, so that it can pass through variables and pipes. */
export interface Output extends Omit<Stream, 'text'> {
  /** The manifests that it is. */
  readonly sources?: readonly AppliedSource[];
}

/** Stands for a program. It returns what the program prints; with nothing, that is unknown. */
export type Program = (call: ProgramCall) => string | undefined;

/** One run of a program, as its stand-in sees it. */
export interface ProgramCall {
  readonly transcript: Transcript;
  readonly name: string;
  readonly words: readonly string[];
  readonly stdin?: Stream;
  readonly origin: Origin;
  readonly environment: ShellEnvironment;
  /** The command line, with what feeds it. */
  pasted: string;
  readonly needs: OutsideNeed[];
  /** Set by a program that knows whether it succeeds. */
  status?: ExitStatus;
}

/** Far above any real script. It ends loops and recursion that we cannot see the end of. */
const MOST_COMMANDS = 20_000;
const MOST_TEXT = 1_000_000;
/** How many statements may be given up before the rest of a run is. After each, fewer further commands are followed. */
const MOST_GIVEN_UP = 40;
/** After this many, a script that another runs is given up whole, so that it does not cost its caller the rest. */
const MOST_GIVEN_UP_WITHIN = 3;

const scripts = new WeakMap<Workspace, Map<string, unbash.ParsedScript>>();

export class Transcript {
  readonly commands: BootstrapCommand[] = [];
  readonly deletions: DeletingCommand[] = [];
  readonly calls = new Set<string>();
  /** The ids of the scripts and tasks that have started and not ended. */
  readonly running = new Set<string>();
  readonly files = new Set<SourceFile>();
  /** Files that commands have written, by absolute path. */
  readonly written = new Map<string, Stream>();
  /** The addresses that `helm repo add` has named. */
  readonly repositories = new Map<string, string>();
  /** Settings files that were sourced and are not in the repository. The next command needs them. */
  readonly pendingNeeds: OutsideNeed[] = [];
  /** Why the commands that run now may not run. */
  doubt?: string;
  /** Whether anything reads the output of the commands that run now. */
  isObserved = false;
  /** How often the cluster's name has been asked for. */
  nameAsked = 0;
  /** The program that has ended last. */
  lastCall?: ProgramCall;
  readonly #outputs = new Map<string, Output>();
  #spent = 0;
  #depth = 0;
  #givenUp = 0;
  /** How many scripts and tasks were running at the first statement. */
  #outermost?: number;
  /** For each attempt under way, how many scripts were running when it began. */
  readonly #attempts: number[] = [];

  constructor(
    readonly context: ReadContext,
    readonly programs: Readonly<Record<string, Program>>,
  ) {}

  get tree(): FileTree {
    return this.context.workspace.tree;
  }

  spend(text = '', commands = 1): void {
    this.#spent += commands;
    if (this.#spent > MOST_COMMANDS || text.length > MOST_TEXT)
      throw new UnreadableError('it does more than coldstart follows');
  }

  /**
   * Past a limit, it gives up a script's outermost statement, or one of a script that this runs, and reads on.
   * With `isDivisible`, the statements inside it are given up before it is.
   */
  attempt<T>(work: () => T, giveUp: (why: string) => T, isDivisible: boolean): T {
    const isNested = this.#attempts.length > 1 || this.#attempts.includes(this.running.size);
    if (isNested) return work();
    this.#outermost ??= this.running.size;
    const most = this.running.size > this.#outermost ? MOST_GIVEN_UP_WITHIN : MOST_GIVEN_UP;
    const [doubt, isObserved, depth, running] = [this.doubt, this.isObserved, this.#depth, this.running.size];
    if (!isDivisible) this.#attempts.push(running);
    try {
      return work();
    } catch (error) {
      if (!(error instanceof UnreadableError) || this.#givenUp >= most) throw error;
      [this.doubt, this.isObserved, this.#depth] = [doubt, isObserved, depth];
      for (const id of [...this.running].slice(running)) this.running.delete(id);
      this.#givenUp++;
      this.#spent = MOST_COMMANDS - MOST_COMMANDS / 2 / this.#givenUp;
      return giveUp(error.message);
    } finally {
      if (!isDivisible) this.#attempts.pop();
    }
  }

  /** One that may not run has to stay a bootstrap of its own. */
  called(id: string): void {
    if (!this.doubt) this.calls.add(id);
  }

  /** Runs a script, task or playbook, unless it is running already. */
  within<T>(id: string, work: () => T): T | undefined {
    if (this.running.has(id)) return undefined;
    this.called(id);
    this.running.add(id);
    const result = work();
    this.running.delete(id);
    return result;
  }

  nested<T>(work: () => T): T {
    if (++this.#depth > LIMITS.nesting / 4)
      throw new UnreadableError('it calls itself without an end that coldstart can see');
    const result = work();
    this.#depth--;
    return result;
  }

  parsed(text: string): unbash.ParsedScript {
    return remember(
      remember(scripts, this.context.workspace, () => new Map()),
      text,
      () => unbash.parse(text),
    );
  }

  readonly clusterName = (): string | undefined => {
    this.nameAsked++;
    return this.context.clusterName();
  };

  observing<T>(work: () => T): T {
    const outer = this.isObserved;
    this.isObserved = true;
    const result = work();
    this.isObserved = outer;
    return result;
  }

  doubting<T>(doubt: string | undefined, work: () => T): T {
    const outer = this.doubt;
    this.doubt ??= doubt;
    const result = work();
    this.doubt = outer;
    return result;
  }

  /** The placeholder for what a call prints. */
  print(
    { name, pasted, needs }: Omit<Stream, 'text'> & { readonly name: string },
    sources?: readonly AppliedSource[],
  ): string {
    const word = placeholder(`${name}.${this.#outputs.size}`);
    this.#outputs.set(word, { pasted, needs, sources: sources?.map((source) => ({ ...source, isPrinted: true })) });
    return word;
  }

  outputsIn(text: string): Output[] {
    return [...text.matchAll(PLACEHOLDERS)].flatMap(([word]) => this.#outputs.get(word) ?? []);
  }

  /** The manifests that a text is. */
  sourcesIn(text: string, what: string): AppliedSource[] {
    const outputs = this.outputsIn(text);
    if (outputs.length === 0 || !isOnlyPlaceholders(text.replaceAll('---', ''))) return [textSource(text, what)];
    return outputs.flatMap(
      ({ sources, pasted }) => sources ?? unknownSource(what, 'coldstart runs no programs', pasted),
    );
  }

  /** The text of one file, where that is all that was printed. */
  textIn(text: string): string {
    const [source, another] = this.outputsIn(text).flatMap(({ sources }) => sources ?? []);
    const isWhole = source?.type === 'file' && !another && isOnlyPlaceholders(text);
    return (isWhole ? ifReadable(() => source.file.text) : undefined) ?? text;
  }

  add(
    call: ProgramCall,
    verb: string,
    applies: readonly AppliedSource[] = [],
    { startsEngine = applies.some(isEngine), ...effects }: CommandEffects & { startsEngine?: boolean } = {},
  ): void {
    const { folder } = call.environment;
    const needs = [...this.pendingNeeds.splice(0), ...call.needs];
    const blanks: string[] = [];
    const text = this.#spelledOut(call.pasted, needs, blanks).replace(
      new RegExp(`${CHECKOUT}([^\\s"']*)`, 'g'),
      (path) => posix.relative(absolutePath(folder), path) || '.',
    );
    this.commands.push({
      origin: call.origin,
      title: readable(`${call.name} ${verb}`.trim()),
      text: withoutPrintedSecrets(text),
      folder,
      applies,
      needs: uniqueBy(needs, ({ type, name }) => `${type} ${name}`),
      blanks,
      startsEngine,
      effects,
      doubt: this.doubt,
    });
  }

  /** Replaces the commands from `start` on, which `call` ran in a shell of its own, by that one call. */
  fold(start: number, call: ProgramCall, verb?: string): void {
    const inner = this.commands.splice(start);
    const [applies, startsEngine] = [inner.flatMap((each) => each.applies), inner.some((each) => each.startsEngine)];
    const effects = Object.assign({}, ...inner.map((each) => each.effects));
    const waits = inner.every((each) => each.effects?.waits);
    if (inner[0]) this.add(call, verb ?? inner[0].title, applies, { ...effects, waits, startsEngine });
  }

  /** What `work` does happens only if the script is given this argument. */
  startedWith<T>(argument: string | undefined, work: () => T): T {
    const { commands, deletions } = this;
    const [start, deleted] = [commands.length, deletions.length];
    const result = work();
    this.amend(start, () => ({ argument }));
    deletions.push(...deletions.splice(deleted).map((each) => ({ ...each, argument })));
    return result;
  }

  /** Notes the call if it can delete data. */
  noteDeletion(origin: Origin, program: string, words: readonly string[]): void {
    const title = deletionBy(program, words);
    if (title) this.deletions.push({ origin, title, doubt: this.doubt });
  }

  /** Changes the commands from `start` on. */
  amend(start: number, change: (command: BootstrapCommand) => Partial<BootstrapCommand>): void {
    this.commands.push(...this.commands.splice(start).map((command) => ({ ...command, ...change(command) })));
  }

  /** Turns placeholders back into the commands and variables that they stand for. */
  #spelledOut(pasted: string, needs: OutsideNeed[], blanks: string[]): string {
    return pasted.replace(PLACEHOLDERS, (word, name: string) => {
      const output = this.#outputs.get(word);
      this.spend();
      if (output) {
        needs.push(...output.needs);
        return `$(${this.#spelledOut(output.pasted, needs, blanks)}${output.pasted.includes('\n') ? '\n' : ''})`;
      }
      if (name.includes('.')) {
        blanks.push(nameOfBlank(name));
        return readable(word);
      }
      if (name !== 'HOME') needs.push({ type: 'variable', name });
      return `\${${name}}`;
    });
  }
}

/** A running shell, as its helpers see it. */
export interface Expander extends WordScope {
  readonly transcript: Transcript;
  readonly environment: ShellEnvironment;
}
