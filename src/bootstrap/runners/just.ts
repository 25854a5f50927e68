import { posix } from 'node:path';
import { remember } from '../../base/collections.ts';
import { withoutIndent } from '../../base/words.ts';
import { isCredential } from '../../render/applied-sources.ts';
import { blankFor, placeholder, shellQuoted } from '../../render/placeholders.ts';
import { isShellScript, RUNNER_FILES } from '../../render/shell/files.ts';
import { SourceFile } from '../../repo/source-file.ts';
import { joinPath } from '../../repo/tree.ts';
import { absolutePath, type ShellEnvironment } from '../shell/environment.ts';
import { type Script, scriptAt } from '../shell/script.ts';
import type { Stream } from '../shell/transcript.ts';
import { Justfile, type JustRecipe, type JustScope } from './just-syntax.ts';
import {
  logicalLines,
  outputOf,
  type Runner,
  type RunnerStart,
  type RunnerTask,
  runScripts,
  runTask,
} from './runner.ts';

const FILE_NAMES = ['justfile', 'Justfile', '.justfile', 'JUSTFILE'];
const parsed = new WeakMap<SourceFile, Justfile>();

export const just: Runner = {
  command: 'just',
  pattern: RUNNER_FILES.just,
  fileNames: FILE_NAMES,
  fileFlags: ['f', 'justfile'],
  folderFlags: ['d', 'working-directory'],
  open(start) {
    const tasks = new Map<string, RunnerTask>();
    const root = new JustModule(start, tasks, '', start.file);
    return { tasks, defaultTask: root.firstRecipe };
  },
};

/** A justfile with those that it imports. */
class JustModule {
  firstRecipe?: string;
  readonly #variables = new Map<string, { value: () => string; isExported: boolean }>();
  readonly #settings = new Map<string, string>();
  readonly #files = new Set<SourceFile>();
  readonly #done = new Set<string>();

  constructor(
    private readonly start: RunnerStart,
    private readonly tasks: Map<string, RunnerTask>,
    private readonly prefix: string,
    private readonly file: SourceFile,
  ) {
    start.transcript.nested(() => this.#add(file));
  }

  #add(file: SourceFile): void {
    const { start, tasks, prefix } = this;
    if (this.#files.has(file)) return;
    this.#files.add(file);
    start.transcript.files.add(file);
    const { variables, settings, recipes, imports, modules, aliases } = remember(parsed, file, () =>
      new Justfile(file.text).parse(),
    );
    const fileAt = (...paths: string[]): SourceFile | undefined =>
      paths.flatMap((path) => start.transcript.tree.file(joinPath(posix.dirname(file.path), path)) ?? [])[0];
    for (const [name, value] of settings) this.#settings.set(name, value);
    for (const [name, { value, isExported }] of variables) {
      let result: string | undefined;
      const once = (): string => {
        result ??= start.overrides.get(name) ?? start.transcript.nested(() => value(this.#scope(file)));
        return isCredential(name, result) ? placeholder(name) : result;
      };
      this.#variables.set(name, { value: once, isExported });
    }
    this.firstRecipe ??= recipes[0]?.name;
    for (const recipe of recipes) tasks.set(prefix + recipe.name, this.#taskOf(file, recipe));
    for (const [alias, name] of aliases) {
      const run: RunnerTask['run'] = (...given) => runTask(start.transcript, { tasks }, prefix + name, ...given);
      tasks.set(prefix + alias, { name: alias, file, isPrivate: true, arity: tasks.get(prefix + name)?.arity, run });
    }
    for (const imported of imports.flatMap((path) => fileAt(path) ?? [])) this.#add(imported);
    for (const [name, path = name] of modules) {
      const found = fileAt(path, `${path}.just`, ...['mod.just', ...FILE_NAMES].map((each) => `${path}/${each}`));
      if (found) new JustModule(start, tasks, `${prefix}${name}::`, found);
    }
  }

  #taskOf(file: SourceFile, recipe: JustRecipe): RunnerTask {
    const { name, attributes, parameters } = recipe;
    return {
      name,
      file,
      isPrivate: name.startsWith('_') || /\bprivate\b/.test(attributes),
      arity: parameters.some(({ signs }) => /[+*]/.test(signs)) ? Number.POSITIVE_INFINITY : parameters.length,
      run: (given, stdin) => this.#run(file, recipe, given, stdin),
    };
  }

  #run(file: SourceFile, recipe: JustRecipe, given?: readonly string[], stdin?: Stream): Stream | undefined {
    const { transcript } = this.start;
    const key = JSON.stringify([recipe.name, given ?? []]);
    if (this.#done.has(key)) return undefined;
    this.#done.add(key);
    const environment = this.#environmentFor(recipe);
    const locals = new Map<string, string>();
    const scope = this.#scope(file, locals);
    for (const [index, { name, signs, fallback }] of recipe.parameters.entries()) {
      const words = given?.slice(index, /[+*]/.test(signs) ? undefined : index + 1) ?? [];
      const unset = signs.includes('*') ? '' : blankFor(name);
      const value =
        words.length > 0
          ? words.join(' ')
          : ((given ? undefined : environment.clusterFor(name)) ?? fallback?.(scope) ?? unset);
      locals.set(name, value);
      if (signs.includes('$') || this.#settings.get('export') === 'true') environment.export(name, value);
    }
    environment.parameters = [...locals.values()];
    const runDependencies = (later: boolean): void => {
      for (const { name, values } of recipe.dependencies.filter(({ isLater }) => isLater === later))
        runTask(
          transcript,
          { tasks: this.tasks },
          this.prefix + name,
          values.map((value) => value(scope)),
        );
    };
    runDependencies(false);
    const output = runScripts(transcript, environment, this.#scriptsOf(file, recipe, scope), stdin);
    runDependencies(true);
    return output;
  }

  #environmentFor({ attributes }: JustRecipe): ShellEnvironment {
    const environment = this.start.environment.copy();
    if (!attributes.includes('no-cd')) environment.folders = [posix.dirname(this.file.path)];
    const folders = [
      this.#settings.get('working-directory'),
      /working-directory[(: ]+['"]([^'"]*)/.exec(attributes)?.[1],
    ];
    for (const folder of folders) if (folder) environment.enter(folder);
    for (const [name, { value, isExported }] of this.#variables)
      if (isExported || this.#settings.get('export') === 'true') environment.export(name, value());
    return environment;
  }

  #scriptsOf(file: SourceFile, { body, offset, attributes }: JustRecipe, scope: JustScope): Script[] {
    const fill = (text: string): string => new Justfile(text).filled(scope);
    const text = withoutIndent(body);
    if (text.startsWith('#!'))
      return isShellScript(SourceFile.fromText('', text)) ? [scriptAt(file, offset, fill(text))] : [];
    if (/\bscript\b/.test(attributes) || this.#settings.get('default-script') === 'true')
      return [scriptAt(file, offset, fill(text))];
    return logicalLines(body, offset).map((line) =>
      scriptAt(file, line.offset, fill(line.text.replace(/^\s*[@-]*/, ''))),
    );
  }

  #scope(file: SourceFile, locals?: ReadonlyMap<string, string>): JustScope {
    const { start } = this;
    const places: Record<string, string> = {
      justfile: start.file.path,
      source: file.path,
      module: this.file.path,
      invocation: start.file.path,
    };
    const output = (command: string): string => outputOf({ ...start, file }, command);
    const call = (name: string, [first = '', ...rest]: readonly string[]): string => {
      const [, place = '', part] = /^(justfile|source|module|invocation)(?:_(dir|file))?/.exec(name) ?? [];
      const path = places[place];
      if (path) return absolutePath(part === 'dir' ? posix.dirname(path) : path);
      if (/^env(_var(_or_default)?)?$/.test(name))
        return start.environment.get(first)?.[0] ?? (rest[0] || placeholder(first));
      if (name === 'join') return posix.join(first, ...rest);
      if (name === 'quote') return shellQuoted(first);
      if (name.startsWith('parent_dir')) return posix.dirname(first);
      if (name === 'just_executable') return 'just';
      return /^(require|which|clean|canonicalize|absolute_path|trim)$/.test(name) ? first : blankFor(name);
    };
    return {
      variable: (name) => locals?.get(name) ?? this.#variables.get(name)?.value() ?? blankFor(name),
      call,
      output,
    };
  }
}
