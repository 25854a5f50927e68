// What all modules of one configuration share: files, limits, and the record of what each value was made from.

import { posix } from 'node:path';
import { groupBy, remember } from '../../base/collections.ts';
import { ifReadable, UnreadableError } from '../../base/errors.ts';
import { matchesGlob } from '../../base/glob.ts';
import { LIMITS, LimitError } from '../../base/limits.ts';
import type { Json } from '../../repo/json.ts';
import { objectAt } from '../../repo/json.ts';
import type { Origin, SourceFile } from '../../repo/source-file.ts';
import type { FileTree } from '../../repo/tree.ts';
import { joinPath, walkFiles } from '../../repo/tree.ts';
import type { OutsideNeed } from '../placeholders.ts';
import { CHECKOUT, hasPlaceholder, pathInCheckout, placeholder, readable } from '../placeholders.ts';
import type { AddressMove, AddressRemoval } from './addresses.ts';
import type { HclScope } from './evaluate.ts';
import { evaluateHcl, withNames } from './evaluate.ts';
import { callHclFunction } from './functions.ts';
import { parseHcl, parseHclTemplate } from './parse.ts';
import { parseHclJson } from './parse-json.ts';
import type { HclBlock, HclBody } from './syntax.ts';
import { HclSyntaxError } from './syntax.ts';
import type { TerraformConfiguration, TerraformResource } from './types.ts';
import { invalid, setOf, textOfValue, UNKNOWN } from './values.ts';

export const TERRAFORM_FILE = /\.(tf|tofu)(\.json)?$/;

/** What was read to work out a value. */
export interface ValueTrace {
  readonly references: Set<string>;
  readonly needs: Map<string, OutsideNeed>;
}

const newTrace = (): ValueTrace => ({ references: new Set(), needs: new Map() });
const parsed = new WeakMap<SourceFile, HclBody>();

export class TerraformLoader implements TerraformConfiguration {
  readonly resources: TerraformResource[] = [];
  readonly files: SourceFile[] = [];
  readonly blocks = new Map<string, HclBlock>();
  readonly moves: AddressMove[] = [];
  readonly removals: AddressRemoval[] = [];
  readonly modules = new Set<string>();
  readonly unread: { why: string; origin: Origin }[] = [];
  readonly required: OutsideNeed[] = [];
  readonly secrets: string[] = [];
  readonly inputs = new Set<string>();
  variableFile?: string;
  #trace = newTrace();
  #work = 0;
  #depth = 0;

  /** @param root The folder that Terraform runs in. */
  constructor(
    readonly tree: FileTree,
    readonly root: string,
  ) {}

  bodyOf(file: SourceFile): HclBody {
    if (!this.files.includes(file)) this.files.push(file);
    try {
      return remember(parsed, file, () => (file.path.endsWith('.json') ? parseHclJson(file) : parseHcl(file)));
    } catch (error) {
      if (!(error instanceof UnreadableError)) throw error;
      this.unread.push({
        why: error.message,
        origin: { file, offset: error instanceof HclSyntaxError ? error.offset : undefined },
      });
      return { attributes: new Map(), blocks: [] };
    }
  }

  /** The blocks of a module's files, with its override files laid over them. */
  blocksIn(folder: string): HclBlock[] {
    const entries = this.tree.list(folder);
    const blocks = [...(entries?.keys() ?? [])]
      .filter(
        (name) => TERRAFORM_FILE.test(name) && !(name.endsWith('.tf') && entries?.has(`${name.slice(0, -2)}tofu`)),
      )
      .flatMap((name) => this.tree.file(joinPath(folder, name)) ?? [])
      .flatMap((file) => this.bodyOf(file).blocks);
    const byKind = groupBy(blocks, ({ file, type }) => type !== 'locals' && /(^|[/_])override\.\w+$/.test(file.path));
    return (byKind.get(false) ?? []).map((block) => {
      const overrides = byKind
        .get(true)
        ?.filter(({ type, labels }) => type === block.type && `${labels}` === `${block.labels}`);
      return {
        ...block,
        attributes: new Map([block, ...(overrides ?? [])].flatMap(({ attributes }) => [...attributes])),
      };
    });
  }

  /** Works a value out apart from what is under way. */
  traced<T>(work: () => T): [T, ValueTrace] {
    const [outer, trace] = [this.#trace, newTrace()];
    if (++this.#depth > LIMITS.nesting) throw new LimitError(this.root, 'nesting');
    this.#trace = trace;
    try {
      return [work(), trace];
    } finally {
      this.#trace = outer;
      this.#depth--;
    }
  }

  /** Adds to the trace of the value that is under way. */
  use({ references, needs }: Partial<ValueTrace>): void {
    for (const address of references ?? []) this.#trace.references.add(address);
    for (const [key, need] of needs ?? []) this.#trace.needs.set(key, need);
  }

  need(type: OutsideNeed['type'], name: string): void {
    this.#trace.needs.set(`${type} ${name}`, { type, name });
  }

  /** Works it out once. Each use takes on its trace, and a use from within itself gets `circular`. */
  once<T>(work: () => T, circular: T): () => T {
    let result: [T, ValueTrace] | undefined;
    return () => {
      if (!result) {
        result = [circular, newTrace()];
        result = this.traced(work);
      }
      this.use(result[1]);
      return result[0];
    };
  }

  readonly spend = (value: Json): void => {
    this.#work += 1 + (typeof value === 'string' ? value.length / 100 : Array.isArray(value) ? value.length / 10 : 0);
    if (this.#work > LIMITS.expandedValues) throw new LimitError(this.root, 'expandedValues');
  };

  readonly call = (name: string, values: readonly Json[]): Json => {
    const [first, second] = values;
    const path = typeof first === 'string' ? first : UNKNOWN;
    switch (name) {
      case 'file':
        return this.textAt(path);
      case 'filebase64':
        return callHclFunction('base64encode', [this.textAt(path)]);
      case 'fileexists':
        return this.#fileAt(path) ? true : UNKNOWN;
      case 'fileset':
        return this.#matching(path, textOfValue(second));
      case 'templatefile':
        return this.#render(this.textAt(path), second);
      case 'templatestring':
        return this.#render(path, second);
      case 'abspath':
        return posix.resolve(CHECKOUT, this.root, path);
      case 'get_terragrunt_dir':
        return posix.join(CHECKOUT, this.root);
      case 'get_repo_root':
        return CHECKOUT;
      default:
        return callHclFunction(name, values);
    }
  };

  #fileAt(written: string): SourceFile | undefined {
    const path = pathInCheckout(this.root, written);
    return path === undefined ? undefined : this.tree.file(path);
  }

  textAt(written: string): string {
    const file = this.#fileAt(written);
    const text = ifReadable(() => file?.text);
    if (file) this.inputs.add(file.path);
    if (text !== undefined) return text;
    this.need('file', readable(pathInCheckout(this.root, written) ?? written));
    return placeholder('file');
  }

  #matching(written: string, pattern: string): Json {
    const folder = pathInCheckout(this.root, written);
    if (folder === undefined || hasPlaceholder(written + pattern) || !pattern) return UNKNOWN;

    return setOf(
      [...walkFiles(this.tree, folder)]
        .map((path) => posix.relative(folder, path))
        .filter((path) => matchesGlob(posix.normalize(pattern), path, 'doublestar')),
    );
  }

  #render(text: string, variables: Json | undefined): Json {
    const scope: HclScope = { resolve: (names) => [UNKNOWN, names.length], call: this.call, spend: this.spend };
    const template = ifReadable(() => parseHclTemplate(text)) ?? invalid('it is not a valid template');
    const [value, trace] = this.traced(() => evaluateHcl(template, withNames(scope, objectAt(variables))));
    this.use(trace);
    return value;
  }
}
