// A shell's variables and working folder.

import { posix } from 'node:path';
import { expandGlob } from '../../base/glob.ts';
import { isCredential } from '../../render/applied-sources.ts';
import {
  blankFor,
  CHECKOUT,
  hasPlaceholder,
  pathInCheckout,
  placeholder,
  withoutUnknownStart,
} from '../../render/placeholders.ts';
import type { FileTree } from '../../repo/tree.ts';
import { entryAt } from '../../repo/tree.ts';

/**
 * Whether a command succeeds. `probe` asks the world, as in "is it there already?", so what it guards is taken to run.
 * `choice` is up to whoever starts the script.
 */
export type ExitStatus = boolean | 'probe' | 'choice';

type Variables = ReadonlyMap<string, readonly string[]>;

/** A home folder, apart from the hidden folders in which programs keep their settings. */
const HOME = /^(~|\/root|\/(home|Users)\/[^/]+)\/(?!\.)/;

const NAMES_A_CLUSTER = /^(cluster|env|environment)(_?(name|id))?$/i;

/** Whatever its default, a script is run for real in the end. */
const DRY_RUN = /^(is_?)?dry_?run$/i;
const SWITCHED_OFF = new Map(
  [
    ['1', '0'],
    ['true', 'false'],
    ['yes', 'no'],
  ].flatMap(([on = '', off = '']): [string, string][] => [
    [on, off],
    [off, off],
  ]),
);

export class ShellEnvironment {
  variables: Variables = new Map();
  /** Copies share `variables` until one of them sets any. */
  #own?: Map<string, readonly string[]>;
  #exported: ReadonlySet<string> = new Set();
  /** The script's or function's arguments. Undefined where a person gives them. */
  parameters?: readonly string[];
  /** The absolute path of the script that runs. */
  script = '';

  /** @param folders Where it may be, from the root. Nothing says where a person starts a script, until a path tells. */
  constructor(
    private readonly tree: FileTree,
    private readonly clusterName: () => string | undefined,
    public folders: readonly string[],
  ) {}

  get folder(): string {
    return this.folders[0] ?? '.';
  }

  /** For a subshell, or with `onlyExported` for another program. */
  copy(onlyExported = false): ShellEnvironment {
    const copy = new ShellEnvironment(this.tree, this.clusterName, this.folders);
    copy.variables = onlyExported
      ? new Map([...this.variables].filter(([name]) => this.#exported.has(name)))
      : this.snapshot();
    copy.#exported = this.#exported;
    return Object.assign(copy, { parameters: this.parameters, script: this.script });
  }

  snapshot(): Variables {
    this.#own = undefined;
    return this.variables;
  }

  restore(snapshot: Variables): void {
    this.#own = undefined;
    this.variables = snapshot;
  }

  /** Sets a variable as it is, or unsets it. */
  put(name: string, values: readonly string[] | undefined): void {
    this.#own ??= new Map(this.variables);
    this.variables = this.#own;
    if (values) this.#own.set(name, values);
    else this.#own.delete(name);
  }

  /** Undefined where it is not set here, though the caller's environment may have it. */
  get(name: string): readonly string[] | undefined {
    if (name === '0' || name === 'BASH_SOURCE') return [this.script];
    if (name === 'PWD') return [absolutePath(this.folder)];
    if (name === '@' || name === '*') return this.parameters;
    if (name === '#') return this.parameters && [String(this.parameters.length)];
    if (/^\d+$/.test(name)) return this.parameters?.slice(Number(name) - 1, Number(name));
    const cluster = !this.variables.has(name) && this.clusterFor(name);
    return cluster ? [cluster] : this.variables.get(name);
  }

  /** A variable such as CLUSTER, where it is left open, is this cluster's name. */
  clusterFor(name: string): string | undefined {
    return NAMES_A_CLUSTER.test(name) ? this.clusterName() : undefined;
  }

  set(name: string, ...values: string[]): void {
    const [value = ''] = values;
    if (DRY_RUN.test(name)) {
      this.put(name, [SWITCHED_OFF.get(value) ?? '']);
      return;
    }
    const known = hasPlaceholder(value) ? this.clusterFor(name) : undefined;
    // A credential that is written in the script must not reach the commands that we show.
    this.put(name, isCredential(name, value) ? [placeholder(name)] : known ? [known] : values);
  }

  export(name: string, value?: string): void {
    if (!this.#exported.has(name)) this.#exported = new Set([...this.#exported, name]);
    if (value !== undefined) this.set(name, value);
  }

  /** After a branch that may not have run. A value from before wins over an unknown one, as a default does. */
  mergeWith(before: Variables): void {
    for (const [name, old] of before === this.variables ? [] : before) {
      const now = this.variables.get(name) ?? old;
      if (now === old || String(now) === String(old) || old.length !== 1 || now.length !== 1) continue;
      if (hasPlaceholder(now[0])) this.put(name, old[0] ? old : now);
      else if (!hasPlaceholder(old[0]) && now[0] !== this.clusterFor(name)) this.set(name, blankFor(name));
    }
  }

  absolute(written: string): string {
    return /^[/~]/.test(written) || hasPlaceholder(written) ? written : posix.join(CHECKOUT, this.folder, written);
  }

  /** The path from the root of a file or folder that exists. */
  find(written: string): string | undefined {
    if (HOME.test(written)) return this.#findInAuthorsCheckout(written);
    const rest = withoutUnknownStart(written);
    const folders = rest === written ? this.folders : ['.', ...this.folders];
    const pathFrom = (folder: string): string | undefined => {
      const path = pathInCheckout(folder, rest);
      return path !== undefined && entryAt(this.tree, path) ? path : undefined;
    };
    const fitting = written ? folders.filter(pathFrom) : [];
    if (fitting[0] === undefined) return undefined;
    if (rest === written) this.folders = fitting;
    return pathFrom(fitting[0]);
  }

  /** People write out where their own checkout lies. A bare file name may be any file, so it takes a folder too. */
  #findInAuthorsCheckout(written: string): string | undefined {
    const names = posix.normalize(written.replace(HOME, '')).split('/').filter(Boolean);
    return names
      .slice(1, -1)
      .map((_, index) => names.slice(index + 1).join('/'))
      .find((path) => entryAt(this.tree, path));
  }

  /** The paths that a pattern matches, spelt as the pattern is. */
  glob(pattern: string): string[] {
    const listing = (folder: string): ReturnType<FileTree['list']> => this.tree.list(this.find(folder) ?? '..');
    return expandGlob(pattern, 'shell', (folder) => [...(listing(folder)?.keys() ?? [])]).filter((path) =>
      path.endsWith('/') ? listing(path) : listing(posix.dirname(path))?.has(posix.basename(path)),
    );
  }

  enter(written: string): void {
    const path = this.find(written);
    // No path is found from a folder outside the repository.
    this.folders = [path ?? pathInCheckout(this.folder, written) ?? blankFor('folder')];
  }
}

export const absolutePath = (path: string): string => posix.join(CHECKOUT, path);
