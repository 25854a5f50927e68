// Task, of taskfile.dev.

import { posix } from 'node:path';
import { isCredential } from '../../render/applied-sources.ts';
import { blankFor, pathInCheckout, placeholder } from '../../render/placeholders.ts';
import { RUNNER_FILES } from '../../render/shell/files.ts';
import { documentsIn } from '../../render/survey.ts';
import { evaluateTemplate } from '../../render/template/index.ts';
import type { FieldPath, Json, JsonObject } from '../../repo/json.ts';
import { isObject, listAt, objectAt, textAt, textsAt, valueAt } from '../../repo/json.ts';
import type { SourceFile } from '../../repo/source-file.ts';
import { joinPath } from '../../repo/tree.ts';
import type { YamlDocument } from '../../repo/yaml.ts';
import { absolutePath } from '../shell/environment.ts';
import { scriptIn } from '../shell/script.ts';
import type { Stream } from '../shell/transcript.ts';
import type { Runner, RunnerStart, RunnerTask, TaskList } from './runner.ts';
import { outputOf, runScripts, runTask } from './runner.ts';

const FILE_NAMES = ['Taskfile', 'taskfile'].flatMap((name) =>
  ['yml', 'yaml', 'dist.yml', 'dist.yaml'].map((ending) => `${name}.${ending}`),
);

/** A Taskfile as one `includes` entry brings it in. */
interface Included {
  readonly file: SourceFile;
  readonly document?: YamlDocument;
  readonly prefix: string;
  readonly folder: string;
  readonly variables: () => JsonObject;
  readonly settings: readonly JsonObject[];
}

export const taskfile: Runner = {
  command: 'task',
  pattern: RUNNER_FILES.task,
  fileNames: FILE_NAMES,
  fileFlags: ['t', 'taskfile'],
  folderFlags: ['d', 'dir'],
  open: (start) => new Taskfile(start),
};

class Taskfile implements TaskList {
  readonly tasks = new Map<string, RunnerTask>();
  readonly defaultTask = 'default';
  /** The variables of the call that is about to be made. */
  #given: JsonObject = {};

  constructor(private readonly start: RunnerStart) {
    const { file, environment } = start;
    // A file that nothing includes is still written to be run from the root.
    const folder = file.path.includes('.taskfiles/') ? '.' : environment.folder;
    const root = absolutePath(folder);
    this.#include(file, '', folder, () => ({ ROOT_DIR: root, USER_WORKING_DIR: root, CLI_ARGS: '' }), []);
  }

  #include(
    file: SourceFile,
    prefix: string,
    folder: string,
    outer: () => JsonObject,
    settings: readonly JsonObject[],
  ): void {
    const { transcript } = this.start;
    transcript.files.add(file);
    const [document] = documentsIn(file);
    const value = objectAt(document?.value);
    const own = { TASKFILE_DIR: absolutePath(posix.dirname(file.path)), TASK_DIR: absolutePath(folder) };
    let known: JsonObject | undefined;
    const variables = (): JsonObject => {
      known ??= this.#variables(
        { ...outer(), ...own },
        [value.env, value.vars],
        Object.fromEntries(this.start.overrides),
      );
      return known;
    };
    const included = { file, document, prefix, folder, variables, settings: [...settings, objectAt(value, 'env')] };
    for (const [name, task] of Object.entries(objectAt(value, 'tasks'))) {
      const entry = {
        name,
        file,
        isPrivate: valueAt(task, 'internal') === true,
        run: () => this.#run(included, name, task ?? null),
      };
      this.tasks.set(prefix + name, entry);
      for (const alias of textsAt(task, 'aliases')) this.tasks.set(prefix + alias, { ...entry, isPrivate: true });
    }
    for (const [name, entry] of Object.entries(objectAt(value, 'includes')))
      transcript.nested(() => this.#includeEntry(included, name, entry));
  }

  #includeEntry({ file, prefix, folder, variables, settings }: Included, name: string, entry: Json | undefined): void {
    const pathOf = (written: string): string =>
      pathInCheckout(posix.dirname(file.path), written.includes('{{') ? this.#fill(written, variables()) : written) ??
      '..';
    const path = pathOf(textAt(entry) ?? textAt(entry, 'taskfile') ?? '..');
    const [found] = [path, ...FILE_NAMES.map((each) => joinPath(path, each))].flatMap(
      (each) => this.start.transcript.tree.file(each) ?? [],
    );
    const dir = textAt(entry, 'dir');
    const inner = (): JsonObject => this.#variables(variables(), [valueAt(entry, 'vars')]);
    if (found)
      this.#include(
        found,
        valueAt(entry, 'flatten') ? prefix : `${prefix}${name}:`,
        dir ? pathOf(dir) : folder,
        inner,
        settings,
      );
  }

  /** Each may use those before it. `fixed` wins over them all. */
  #variables(outer: JsonObject, layers: readonly (Json | undefined)[], fixed: JsonObject = {}): JsonObject {
    const values = { ...outer, ...fixed };
    for (const [name, value] of layers.flatMap((layer) => Object.entries(objectAt(layer)))) {
      const command = textAt(value, 'sh');
      if (Object.hasOwn(fixed, name)) continue;
      if (command) values[name] = outputOf(this.start, this.#fill(command, values));
      else if (typeof value !== 'string') values[name] = value;
      else values[name] = isCredential(name, value) ? placeholder(name) : this.#fill(value, values);
    }
    return values;
  }

  #fill(text: string, variables: JsonObject): string {
    if (!text.includes('{{')) return text;
    const { environment, transcript } = this.start;
    const data = { ...variables };
    for (const [action] of text.matchAll(/\{\{.*?\}\}/gs)) {
      for (const [, name = ''] of action.matchAll(/(?<![\w)$])\.(\w+)/g)) {
        if (data[name] === placeholder(name)) delete data[name];
        data[name] ??= environment.get(name)?.[0] ?? (/\b(default|if)\b/.test(action) ? '' : placeholder(name));
      }
    }
    const fill = (source: string): string | undefined => {
      const result = evaluateTemplate(source, data, { numbers: 'integer' });
      return 'text' in result ? result.text : undefined;
    };
    const filled =
      fill(text) ??
      text.replace(
        /\{\{.*?\}\}/gs,
        (action) => fill(action) ?? (/^\W*(if|else|end|range)\b/.test(action) ? '' : blankFor('value')),
      );
    transcript.spend(filled);
    return filled;
  }

  #run(included: Included, name: string, task: Json): Stream | undefined {
    const { transcript } = this.start;
    const variables = this.#variables({ ...included.variables(), ...this.#given, TASK: included.prefix + name }, [
      valueAt(task, 'vars'),
    ]);
    this.#given = {};
    const environment = this.start.environment.copy();
    environment.folders = [included.folder];
    const dir = textAt(task, 'dir');
    if (dir) environment.enter(this.#fill(dir, variables));
    for (const layer of [...included.settings, objectAt(task, 'env')])
      for (const [key, value] of Object.entries(layer))
        if (!isObject(value)) environment.export(key, this.#fill(String(value), variables));
    const outputs = stepsOf(task).flatMap(({ step, path }) =>
      this.#itemsOf(step, variables).map((values) => {
        const called = textAt(step, 'task') ?? (path[0] === 'deps' ? textAt(step) : undefined);
        if (called) return this.#call(included, this.#fill(called, values), objectAt(step, 'vars'), values);
        const origin = { file: included.file, document: included.document, path: ['tasks', name, ...path] };
        return runScripts(transcript, environment, [
          scriptIn(origin, this.#fill(textAt(step) ?? textAt(step, 'cmd') ?? '', values)),
        ]);
      }),
    );
    return outputs.findLast(Boolean);
  }

  #call({ prefix }: Included, name: string, given: JsonObject, values: JsonObject): Stream | undefined {
    const all = this.#variables(values, [given]);
    this.#given = Object.fromEntries(Object.keys(given).map((key) => [key, all[key]]));
    return runTask(this.start.transcript, this, name.startsWith(':') ? name.slice(1) : prefix + name);
  }

  /** The variables for each round of a step's `for`. */
  #itemsOf(step: Json, variables: JsonObject): JsonObject[] {
    const loop = valueAt(step, 'for');
    if (!loop) return [variables];
    const source = Array.isArray(loop) ? loop : (variables[textAt(loop, 'var') ?? ''] ?? blankFor('item'));
    const items = Array.isArray(source)
      ? source
      : String(source)
          .trim()
          .split(textAt(loop, 'split') ?? /\s+/);
    return items.map((item) => ({
      ...variables,
      [textAt(loop, 'as') ?? 'ITEM']: typeof item === 'string' ? this.#fill(item, variables) : item,
    }));
  }
}

function stepsOf(task: Json): { step: Json; path: FieldPath }[] {
  const listed = (...path: FieldPath): { step: Json; path: FieldPath }[] =>
    listAt(task, ...path).map((step, index) => ({ step, path: [...path, index] }));
  if (!isObject(task)) return typeof task === 'string' ? [{ step: task, path: [] }] : listed();
  return [...listed('deps'), ...listed('cmds'), ...(task.cmd ? [{ step: task.cmd, path: ['cmd'] }] : [])];
}
