// Walks plays, roles and task lists in the order in which Ansible runs them.

import { posix } from 'node:path';
import { groupBy } from '../../base/collections.ts';
import { isEncryptedValue } from '../../kube/opaque.ts';
import { isCredential } from '../../render/applied-sources.ts';
import { blankFor, pathInCheckout, placeholder } from '../../render/placeholders.ts';
import { documentsIn } from '../../render/survey.ts';
import { areEqualValues } from '../../render/terraform/values.ts';
import type { Json, JsonObject } from '../../repo/json.ts';
import { listAt, objectAt, textAt, textsAt, valueAt } from '../../repo/json.ts';
import type { Origin } from '../../repo/source-file.ts';
import { below, type SourceFile } from '../../repo/source-file.ts';
import { isWithin, isYaml, joinPath, withFoldersAbove } from '../../repo/tree.ts';
import type { JinjaScope } from '../jinja.ts';
import { evaluateJinja, fillJinja, fillJinjaValue } from '../jinja.ts';
import { absolutePath, type ShellEnvironment } from '../shell/environment.ts';
import type { Transcript } from '../shell/transcript.ts';
import type { ModuleRun } from './modules.ts';
import { ANSIBLE_MODULES, runOutsideRole } from './modules.ts';

/** The keys that Ansible takes for a module's name, without their collection. */
const shortName = (key: string): string => key.replace(/^\w+\.\w+\./, '');

/** Where a task stands. */
interface Place {
  /** Later layers win. */
  readonly layers: readonly JsonObject[];
  /** Where its relative paths are looked for. */
  readonly folders: readonly string[];
}

export class Playbook {
  readonly #facts: JsonObject = {};
  readonly #filling = new Set<string>();

  constructor(
    private readonly transcript: Transcript,
    private readonly environment: ShellEnvironment,
    private readonly folder: string,
  ) {}

  run(file: SourceFile): void {
    const role = /^(.*)\/tasks\//.exec(file.path)?.[1];
    const place = {
      layers: [this.#inventory(), { playbook_dir: absolutePath(this.folder) }],
      folders: withFoldersAbove(this.folder),
    };
    this.#file(file, role ? this.#inRole(role, place) : place);
  }

  #file(file: SourceFile | undefined, place: Place): void {
    const { transcript } = this;
    if (!file) return;
    transcript.files.add(file);
    const [document] = documentsIn(file);
    const inner = { ...place, folders: [posix.dirname(file.path), ...place.folders] };
    transcript.within(file.path, () => transcript.nested(() => this.#list(document?.value, { file, document }, inner)));
  }

  #list(items: Json | undefined, origin: Origin, place: Place): void {
    for (const [index, item] of listAt(items).entries()) {
      const task = Object.fromEntries(Object.entries(objectAt(item)).map(([key, value]) => [shortName(key), value]));
      const inner = { ...place, layers: [...place.layers, objectAt(task, 'vars')] };
      if (task.hosts) this.#play(task, below(origin, index), inner);
      else for (const round of this.#roundsOf(task, inner)) this.#task(task, below(origin, index), round);
    }
  }

  #play(play: JsonObject, origin: Origin, outer: Place): void {
    const files = textsAt(play, 'vars_files').map((path) =>
      this.#variablesIn(this.#find(fillJinja(path, this.#scope(outer)), outer)),
    );
    const place = { ...outer, layers: [...outer.layers, ...files] };
    this.#list(play.pre_tasks, below(origin, 'pre_tasks'), place);
    for (const role of listAt(play, 'roles')) {
      const inner = { ...place, layers: [...place.layers, objectAt(role), objectAt(role, 'vars')] };
      if (this.#holds(valueAt(role, 'when'), inner))
        this.#role(textAt(role) ?? textAt(role, 'role') ?? textAt(role, 'name') ?? '', 'main', origin, inner);
    }
    for (const key of ['tasks', 'post_tasks']) this.#list(play[key], below(origin, key), place);
  }

  #roundsOf(task: JsonObject, place: Place): Place[] {
    const loop = task.loop ?? task.with_items ?? task.with_list ?? this.#filesMatching(task.with_fileglob, place);
    const items = loop === undefined ? [undefined] : [fillJinjaValue(loop, this.#scope(place))].flat();
    const name = textAt(task, 'loop_control', 'loop_var') ?? 'item';
    return items
      .map((item) => (item === undefined ? place : { ...place, layers: [...place.layers, { [name]: item }] }))
      .filter((round) => this.#holds(task.when, round));
  }

  /** Undefined unless each pattern matches something in the repository. */
  #filesMatching(patterns: Json | undefined, place: Place): string[] | undefined {
    if (patterns === undefined) return undefined;
    const environment = this.environment.copy();
    const matches = [fillJinjaValue(patterns, this.#scope(place))].flat().map((pattern) => {
      environment.folders = place.folders.flatMap((folder) => [joinPath(folder, 'files'), folder]);
      return environment.glob(String(pattern)).map((path) => environment.absolute(path));
    });
    return matches.every((paths) => paths.length > 0) ? matches.flat() : undefined;
  }

  /** A condition that we cannot work out mostly asks whether the work is done already. */
  #holds(conditions: Json | undefined, place: Place): boolean {
    return [conditions ?? []]
      .flat()
      .every((condition) => evaluateJinja(String(condition), this.#scope(place)) !== false);
  }

  #task(task: JsonObject, origin: Origin, place: Place): void {
    const scope = this.#scope(place);
    const argumentOf = (...modules: string[]): Json | undefined => {
      const value = modules.map((module) => task[module]).find((each) => each !== undefined);
      return value === undefined ? undefined : fillJinjaValue(value, scope);
    };
    this.transcript.spend();
    for (const key of ['block', 'always']) this.#list(task[key], below(origin, key), place);
    const included = argumentOf('include_tasks', 'import_tasks', 'include', 'import_playbook');
    if (included) this.#file(this.#find(textAt(included) ?? textAt(included, 'file') ?? '', place), place);
    const role = argumentOf('include_role', 'import_role');
    if (role) this.#role(textAt(role, 'name') ?? '', textAt(role, 'tasks_from') ?? 'main', origin, place);
    const variables = argumentOf('include_vars');
    Object.assign(
      this.#facts,
      Object.fromEntries(
        Object.entries(objectAt(argumentOf('set_fact'))).flatMap(([name, value]) => {
          const known = task.when ? scope(name) : undefined;
          if (known === undefined) return [[name, value]];
          // A fact that is set under a condition does not replace a value that we know, but a switch may now be either way.
          return typeof known === 'boolean' && known !== value ? [[name, undefined]] : [];
        }),
      ),
      variables && this.#variablesIn(this.#find(textAt(variables) ?? textAt(variables, 'file') ?? '', place)),
    );
    for (const [module, stand] of Object.entries(ANSIBLE_MODULES)) {
      const given = argumentOf(module);
      if (given === undefined) continue;
      const result = this.transcript.observing(() =>
        stand({
          ...this.#moduleRun(origin, place),
          module,
          given,
          unfilled: task[module],
          extra: objectAt(argumentOf('args')),
        }),
      );
      if (typeof task.register === 'string')
        this.#facts[task.register] = typeof result === 'string' ? { stdout: result } : result;
    }
  }

  #moduleRun(origin: Origin, place: Place): Omit<ModuleRun, 'module' | 'given' | 'extra'> {
    const environment = this.environment.copy();
    environment.folders = place.folders;
    return {
      transcript: this.transcript,
      environment,
      origin,
      scope: this.#scope(place),
      find: (path) => this.#find(path, place),
    };
  }

  #role(name: string, tasks: string, origin: Origin, place: Place): void {
    const { tree } = this.transcript;
    const folder = place.folders
      .flatMap((each) => [joinPath(each, 'roles', name), joinPath(each, name)])
      .find((each) => tree.list(joinPath(each, 'tasks')));
    if (folder) this.#file(this.#yamlAt(joinPath(folder, 'tasks', tasks)), this.#inRole(folder, place));
    else runOutsideRole({ ...this.#moduleRun(origin, place), module: name, given: null, extra: {} });
  }

  #inRole(folder: string, { layers, folders }: Place): Place {
    const variables = (part: string): JsonObject => this.#variablesIn(this.#yamlAt(joinPath(folder, part, 'main')));
    return {
      layers: [variables('defaults'), ...layers, variables('vars'), { role_path: absolutePath(folder) }],
      folders: [folder, ...folders],
    };
  }

  #yamlAt(stem: string): SourceFile | undefined {
    return ['', '.yml', '.yaml'].flatMap((ending) => this.transcript.tree.file(stem + ending) ?? [])[0];
  }

  #find(written: string, { folders }: Place): SourceFile | undefined {
    const places = folders.flatMap((folder) =>
      ['.', 'files', 'templates', 'tasks', 'vars'].map((part) => joinPath(folder, part)),
    );
    return places.flatMap((folder) => this.transcript.tree.file(pathInCheckout(folder, written) ?? '..') ?? [])[0];
  }

  #variablesIn(file: SourceFile | undefined): JsonObject {
    return objectAt(file && documentsIn(file)[0]?.value);
  }

  /** The nearest `group_vars`. Where groups disagree, a variable is unknown. */
  #inventory(): JsonObject {
    const files = this.transcript.context.filesAt((path) => path.includes('group_vars/') && isYaml(path));
    const nearest = withFoldersAbove(this.folder)
      .map((folder) => files.filter(({ path }) => isWithin(path, folder)))
      .find((each) => each.length > 0);
    const entries = groupBy(
      (nearest ?? []).flatMap((file) => Object.entries(this.#variablesIn(file))),
      ([name]) => name,
    );
    return Object.fromEntries(
      [...entries].map(([name, [first, ...rest]]) => [
        name,
        rest.every(([, value]) => areEqualValues(value, first?.[1])) ? first?.[1] : blankFor(name),
      ]),
    );
  }

  #scope(place: Place): JinjaScope {
    const scope: JinjaScope = (name, argument) => {
      if (argument !== undefined) {
        const text = name === 'env' ? placeholder(argument) : this.#find(argument, place)?.text;
        return name === 'template' && text ? this.transcript.nested(() => fillJinja(text, scope)) : text;
      }
      const value = valueAt(
        [...place.layers, this.#facts].findLast((layer) => Object.hasOwn(layer, name)),
        name,
      );
      if (value === undefined || this.#filling.has(name)) return undefined;
      if (
        typeof value === 'string' &&
        (isCredential(name, value) || isEncryptedValue(value) || value.startsWith('$ANSIBLE_VAULT'))
      )
        return undefined;
      this.#filling.add(name);
      const filled = fillJinjaValue(value, scope);
      this.#filling.delete(name);
      this.transcript.spend(String(filled), 0.1);
      return filled;
    };
    return scope;
  }
}
