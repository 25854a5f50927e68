// One instance of a module. Its values are worked out on first use, which also puts its resources in order.

import { posix } from 'node:path';
import { addTo } from '../../base/collections.ts';
import { LIMITS, LimitError } from '../../base/limits.ts';
import type { FieldPath, Json, JsonObject } from '../../repo/json.ts';
import { valueAt } from '../../repo/json.ts';
import { hasPlaceholder, pathInCheckout, placeholder, readable } from '../placeholders.ts';
import { addressIn, lifecycleFlagOf, withoutKeys } from './addresses.ts';
import type { HclScope } from './evaluate.ts';
import { convertHcl, tryHcl, withNames } from './evaluate.ts';
import type { TerraformLoader } from './loader.ts';
import type { HclAttribute, HclBlock, HclBody } from './syntax.ts';
import type { TerraformResource } from './types.ts';
import { entriesOfValue, HclValueError, UNKNOWN, withComputed } from './values.ts';

export interface ModuleCall {
  readonly folder: string;
  /** Such as `module.apps.`, and empty for the root. */
  readonly prefix: string;
  /** Undefined for a variable that the caller does not set. */
  readonly input: (name: string) => Json | undefined;
  /** The addresses that all its resources come after. */
  readonly dependsOn: readonly string[];
  readonly doubt?: string;
  readonly blocks?: readonly HclBlock[];
}

/** One of the repetitions of a block. */
interface Instance {
  readonly key?: Json;
  readonly address: string;
  readonly scope: HclScope;
  readonly doubt?: string;
}

/** Only a module that calls itself goes deeper. */
const MOST_NESTED_MODULES = 12;
const META_ARGUMENTS = new Set(['count', 'for_each', 'depends_on', 'provider', 'providers', 'lifecycle', 'connection']);

/** Attributes that a provider copies from the arguments. */
const COPIED: readonly (readonly [type: RegExp, attribute: string, from: FieldPath])[] = [
  [/^terraform_data$/, 'output', ['input']],
  [/^kubernetes_namespace(_v1)?$/, 'id', ['metadata', 0, 'name']],
  [/^helm_release$/, 'id', ['name']],
];

export class TerraformModule {
  readonly #values = new Map<string, () => Json>();
  readonly #calls = new Map<string, () => (readonly [Instance, TerraformModule | undefined])[]>();
  readonly #resources: (() => Json)[] = [];
  readonly #scope: HclScope;

  constructor(
    private readonly loader: TerraformLoader,
    private readonly site: ModuleCall,
  ) {
    this.#scope = { resolve: (names) => this.#resolve(names), call: loader.call, spend: loader.spend };
    for (const block of site.blocks ?? loader.blocksIn(site.folder)) this.#declare(block);
  }

  /** Works out every resource, those of the modules that it calls too. */
  expand(): void {
    for (const resource of this.#resources) resource();
    for (const call of this.#calls.values()) for (const [, module] of call()) module?.expand();
  }

  #declare(block: HclBlock): void {
    const { type, labels, attributes } = block;
    const name = labels.join('.');
    const define = (key: string, work: () => Json): (() => Json) => {
      const value = this.loader.once(work, UNKNOWN);
      this.#values.set(key, value);
      return value;
    };
    if (type === 'locals')
      for (const [key, attribute] of attributes) define(`local.${key}`, () => this.#valueOf(attribute));
    if (type === 'variable') define(`var.${name}`, () => this.#variable(name, block));
    if (type === 'output') define(`output.${name}`, () => this.#valueOf(attributes.get('value')));
    if (type === 'module')
      this.#calls.set(
        name,
        this.loader.once(() => this.#call(block), []),
      );
    const addressAt = (argument: string): string => this.site.prefix + addressIn(block, argument);
    if (type === 'moved') this.loader.moves.push({ from: addressAt('from'), to: addressAt('to') });
    if (type === 'removed')
      this.loader.removals.push({ from: withoutKeys(addressAt('from')), destroys: lifecycleFlagOf(block, 'destroy') });
    if (type === 'resource') this.loader.blocks.set(withoutKeys(this.site.prefix + name), block);
    if (type === 'resource' || type === 'data') {
      const key = type === 'data' ? `data.${name}` : name;
      this.#resources.push(
        define(key, () => shaped(this.#instancesOf(block, key).map((each) => [each.key, this.#add(block, each)]))),
      );
    }
  }

  #valueOf(attribute: HclAttribute | undefined, scope = this.#scope): Json {
    const value = attribute ? tryHcl(attribute.expression, scope) : null;
    return value === undefined ? UNKNOWN : value;
  }

  #variable(name: string, { attributes }: HclBlock): Json {
    const given = this.site.input(name);
    const takesDefault = given === undefined || (given === null && this.#valueOf(attributes.get('nullable')) === false);
    const isSensitive = this.#valueOf(attributes.get('sensitive')) === true;
    if (takesDefault && !attributes.has('default')) {
      if (!this.site.prefix) this.loader.need('variable', `TF_VAR_${name}`);
      return placeholder(`var.${name}`);
    }
    const value = takesDefault ? this.#valueOf(attributes.get('default')) : given;
    if (isSensitive && typeof value === 'string' && !hasPlaceholder(value)) this.loader.secrets.push(value);
    try {
      return convertHcl(value, attributes.get('type')?.expression, this.#scope);
    } catch (error) {
      if (error instanceof HclValueError) return UNKNOWN;
      throw error;
    }
  }

  #resolve(names: readonly string[]): [Json, number] {
    const [first, second = '', third] = names;
    if (first === 'path')
      return [second === 'module' ? posix.relative(this.loader.root, this.site.folder) || '.' : '.', 2];
    if (first === 'module') return this.#outputs(second, names.slice(2));
    const used = first === 'data' ? 3 : 2;
    const key = [first, second, third].slice(0, used).join('.');
    const value = this.#values.get(key);
    return [value ? value() : placeholder(key), used];
  }

  /** Only the output that is named is worked out, as modules may use each other's outputs. */
  #outputs(name: string, rest: readonly string[]): [Json, number] {
    const instances = this.#calls.get(name)?.() ?? [];
    const isRepeated = instances[0]?.[0].key !== undefined;
    const used = isRepeated ? 2 : 1;
    const output = (module: TerraformModule | undefined, key: string): Json =>
      module ? module.#resolve(['output', key])[0] : placeholder(`module.${name}.${key}`);
    const chosen = instances.find(([{ key }]) => !isRepeated || String(key) === rest[0]);
    if (chosen && rest.length >= used) return [output(chosen[1], rest[used - 1] ?? ''), 2 + used];
    const entries = instances.map(([{ key }, module]): [Json | undefined, Json] => {
      module?.expand();
      const keys = module
        ? [...module.#values.keys()].flatMap((each) => /^output\.(.*)/.exec(each)?.[1] ?? [])
        : undefined;
      return [key, keys ? Object.fromEntries(keys.map((each) => [each, output(module, each)])) : UNKNOWN];
    });
    return [instances.some(([{ doubt }]) => doubt) ? UNKNOWN : shaped(entries), 2];
  }

  #instancesOf({ attributes, blocks }: HclBlock, name: string): Instance[] {
    const address = this.site.prefix + name;
    const argument = ['count', 'for_each'].find((each) => attributes.has(each));
    if (!argument) {
      // Only OpenTofu has this switch.
      const enabled = blocks.find(({ type }) => type === 'lifecycle')?.attributes.get('enabled');
      const isOn = enabled ? String(this.#valueOf(enabled)) : 'true';
      const doubt = isOn === 'true' ? undefined : `whether ${address} is enabled cannot be worked out`;
      return isOn === 'false' ? [] : [{ address, scope: this.#scope, doubt }];
    }
    const value = this.#valueOf(attributes.get(argument));
    const instance = (key: Json, item: Json): Instance => ({
      key,
      address: `${address}[${JSON.stringify(key)}]`,
      scope: withNames(this.#scope, { count: { index: key }, each: { key, value: item } }),
    });
    if (argument === 'count' && /^\d{1,4}$/.test(String(value)))
      return Array.from({ length: Number(value) }, (_, index) => instance(index, index));
    if (argument === 'for_each' && typeof value === 'object' && value)
      return entriesOfValue(value).map(([key, item]) => instance(Array.isArray(value) ? item : key, item));
    const doubt = `the ${argument} of ${address} cannot be worked out`;
    return [{ ...instance(argument === 'count' ? 0 : UNKNOWN, UNKNOWN), address, doubt }];
  }

  #dependenciesOf({ attributes }: HclBlock): string[] {
    const [, { references }] = this.loader.traced(() => this.#valueOf(attributes.get('depends_on')));
    return [...new Set([...this.site.dependsOn, ...references])];
  }

  #add(block: HclBlock, { address, scope, doubt }: Instance, source?: string): Json {
    const { loader } = this;
    const type = source ?? block.labels[0] ?? '';
    const dependsOn = this.#dependenciesOf(block);
    const [values, { references, needs }] = loader.traced(() => {
      for (const name of ['count', 'for_each']) this.#valueOf(block.attributes.get(name));
      return this.#argumentsOf(block, scope, address);
    });
    for (const [types, attribute, from] of COPIED) if (types.test(type)) values[attribute] = valueAt(values, ...from);
    if (/^local_(sensitive_)?file$/.test(type) && block.type === 'data')
      values.content = loader.textAt(String(values.filename));
    if (type === 'sops_file') {
      const name = readable(pathInCheckout(loader.root, String(values.source_file)) ?? String(values.source_file));
      needs.set(`key ${name}`, { type: 'key', name });
    }
    if (loader.resources.length >= LIMITS.unitsPerCluster) throw new LimitError(loader.root, 'unitsPerCluster');
    loader.resources.push({
      address,
      mode: block.type as TerraformResource['mode'],
      type,
      values,
      block,
      origin: { file: block.file, offset: block.offset },
      references: [...references],
      dependsOn,
      needs: [...needs.values()],
      doubt: doubt ?? this.site.doubt,
    });
    loader.use({ references: new Set([address]), needs });
    return values;
  }

  #argumentsOf({ attributes, blocks }: HclBody, scope: HclScope, address: string): JsonObject {
    const nested = new Map<string, Json[]>();
    for (const block of blocks.filter(({ type }) => !META_ARGUMENTS.has(type))) {
      if (block.type !== 'dynamic') addTo(nested, block.type, this.#argumentsOf(block, scope, address));
      else for (const item of this.#dynamic(block, scope, address)) addTo(nested, block.labels[0] ?? '', item);
    }
    const own = [...attributes].filter(([name]) => !META_ARGUMENTS.has(name));
    return withComputed(
      Object.fromEntries([...own.map(([name, attribute]) => [name, this.#valueOf(attribute, scope)]), ...nested]),
      address,
    );
  }

  #dynamic({ labels, attributes, blocks: [content] }: HclBlock, scope: HclScope, address: string): Json[] {
    const items = this.#valueOf(attributes.get('for_each'), scope);
    if (!content || typeof items !== 'object' || !items) return [UNKNOWN];
    const iterator = attributes.get('iterator')?.expression;
    const name = iterator?.type === 'variable' ? iterator.name : (labels[0] ?? '');
    return entriesOfValue(items).map(([key, value]) =>
      this.#argumentsOf(content, withNames(scope, { [name]: { key, value } }), address),
    );
  }

  #call(block: HclBlock): [Instance, TerraformModule | undefined][] {
    const { loader, site } = this;
    const source = String(this.#valueOf(block.attributes.get('source')));
    const folder = /^[./]/.test(source) ? pathInCheckout(site.folder, source) : undefined;
    const isLocal =
      folder !== undefined && loader.tree.list(folder) && site.prefix.split('module.').length < MOST_NESTED_MODULES;
    const name = `module.${block.labels[0]}`;
    const instances = this.#instancesOf(block, name);
    // The blocks of a module with no instance still decide what becomes of its earlier resources.
    if (isLocal && instances.length === 0)
      new TerraformModule(loader, { folder, prefix: `${site.prefix}${name}.`, input: () => UNKNOWN, dependsOn: [] });
    return instances.map((instance) => {
      if (!isLocal) {
        this.#add(block, instance, source);
        return [instance, undefined];
      }
      loader.modules.add(folder);
      const input = (variable: string): Json | undefined =>
        block.attributes.has(variable) ? this.#valueOf(block.attributes.get(variable), instance.scope) : undefined;
      const doubt = instance.doubt ?? site.doubt;
      const call = { folder, prefix: `${instance.address}.`, input, dependsOn: this.#dependenciesOf(block), doubt };
      return [instance, new TerraformModule(loader, call)];
    });
  }
}

/** A block without repetition is one object, one with `count` a list, and one with `for_each` a map. */
function shaped(entries: readonly (readonly [key: Json | undefined, value: Json])[]): Json {
  const [first] = entries;
  if (first && first[0] === undefined) return first[1];
  if (hasPlaceholder(first?.[0])) return UNKNOWN;
  return typeof first?.[0] === 'string' ? Object.fromEntries(entries) : entries.map(([, value]) => value);
}
