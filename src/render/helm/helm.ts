// Runs `helm template` on a scratch copy of a chart.

import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { remember } from '../../base/collections.ts';
import { releaseNumberOf } from '../../base/release-numbers.ts';
import { BUILT_IN_APIS } from '../../kube/built-in.ts';
import { expandLists, isKubeObject, type KubeObject } from '../../kube/object.ts';
import type { FieldPath } from '../../repo/json.ts';
import { type JsonObject, jsonAsYaml, textAt, withValue } from '../../repo/json.ts';
import { parseYamlOrJson } from '../../repo/json-stream.ts';
import { decodeText } from '../../repo/source-file.ts';
import { pathInside } from '../../repo/tree.ts';
import type { ChartRequest } from '../chart.ts';
import { runProgram, withDeadline } from '../remote/process.ts';
import { type Chart, chartsIn } from './chart.ts';
import { mayBeTemplate, withFailingLookups, withoutRemovedApis, writesKind } from './questions.ts';

/** Where YAML errors quote a value, which may be a Secret's. */
const QUOTED_INPUT =
  /(unknown anchor|cannot unmarshal !!\w+|cannot decode !!\w+|invalid map key:) (?:'.*?'|`.*?`|map\[.*)/g;

export const DEFAULT_KUBE_VERSION = '1.34.0';

export interface Printed {
  readonly object: KubeObject;
  /** As helm names it: `chart/templates/x.yaml`. */
  readonly source: string;
  readonly inCrds: boolean;
  /** The keys that its YAML has twice. The last one counts. */
  readonly repeatedKeys: readonly FieldPath[];
}

export type HelmOutput = { readonly objects: readonly Printed[] } | { readonly error: string };

export interface Trial {
  readonly values: JsonObject;
  readonly served: readonly string[];
  /** The API versions in which a `lookup` fails. */
  readonly failingLookups: readonly string[] | 'all';
}

const OUTSIDE_REFERENCE = /"\$(ref|dynamicRef|recursiveRef)":"(?!#)/;
const OTHER_DRAFT =
  /"\$schema":"(?!https?:\/\/json-schema\.org\/(draft-0[467]\/|draft\/(2019-09|2020-12)\/)?schema#?")/;

/** Whether helm would fetch a URL or read a file to follow this schema. */
function refersOutside(schema: Uint8Array): boolean {
  try {
    // Printed anew, since JSON has many spellings of one text.
    const text = JSON.stringify(JSON.parse(decodeText(schema)));
    return OUTSIDE_REFERENCE.test(text) || OTHER_DRAFT.test(text);
  } catch {
    // Helm may read more of it than we do, or else says what is wrong.
    return /\\u|\$\w*ref|\$schema/i.test(decodeText(schema));
  }
}

/** Each file's objects follow a comment that names it. `top` is the chart's name. */
export function filesPrinted(output: string, top: string): { text: string; source: string; inCrds: boolean }[] {
  const [, ...parts] = output.split(/^---\n# Source: (.*)\n/m);
  return parts.flatMap((printed, index) => {
    if (index % 2 === 1) return [];
    // Before 3.13, Helm names a file of any crds/ folder without its chart.
    const isBare = printed.startsWith('crds/') && !(top === 'crds' && /^crds\/(templates|crds|charts)\//.test(printed));
    const source = isBare ? `${top}/${printed}` : printed;
    return { text: parts[index + 1] ?? '', source, inCrds: /^[^/]+\/(charts\/[^/]+\/)*crds\//.test(source) };
  });
}

export class Helm {
  readonly #copies = new Map<string, string>();
  readonly #documents = new Map<string, Pick<Printed, 'object' | 'repeatedKeys'>[]>();

  constructor(
    private readonly chart: Chart,
    private readonly request: ChartRequest,
    private readonly scratch: string,
  ) {}

  /** Throws where helm itself could not do its work. */
  async template({ values, served, failingLookups }: Trial): Promise<HelmOutput> {
    const { releaseName, namespace, kubeVersion } = this.request;
    const args = [
      'template',
      '--include-crds',
      '--values=-',
      `--namespace=${namespace}`,
      `--kube-version=${kubeVersion || DEFAULT_KUBE_VERSION}`,
      `--api-versions=${[...BUILT_IN_APIS, ...served].join(',')}`,
      '--',
      releaseName,
      this.#copyWith(failingLookups),
    ];
    const nowhere = join(this.scratch, 'none');
    const env = { KUBECONFIG: nowhere, HELM_PLUGINS: nowhere, HELM_DEBUG: 'false', HELM_DRIVER: undefined };
    const options = { cwd: this.scratch, env, input: jsonAsYaml(values) };
    const { status, stdout, stderr } = await withDeadline((signal) => runProgram('helm', args, { ...options, signal }));
    if (status === 0) return { objects: this.#read(stdout.toString()) };
    const error = /^Error: (.*)/ms.exec(stderr)?.[1]?.replace(QUOTED_INPUT, '$1');
    if (!error)
      throw new Error(
        `helm ended with ${status === null ? 'a signal' : `status ${status}`}: ${stderr.trim().slice(0, 200)}`,
      );
    const message = error
      .replace(/\s*Use --debug flag to render out invalid YAML\s*$/, '')
      .replaceAll(this.scratch, '.');
    const line = message.replace(/\s*\n\s*/g, ' ').trim();
    // A chart may run a Secret's value as a template, and the parse error then quotes part of the value.
    return { error: /parse error at/.test(line) && this.#blamesSecret(line) ? line.replace(/".*"/, '"***"') : line };
  }

  #blamesSecret(error: string): boolean {
    return [...chartsIn(this.chart)].some(([{ files }]) =>
      [...files].some(([path, bytes]) => error.includes(`/${path}:`) && writesKind(decodeText(bytes), 'Secret')),
    );
  }

  #copyWith(failingLookups: Trial['failingLookups']): string {
    const key = String(failingLookups);
    const known = this.#copies.get(key);
    if (known) return known;
    const top = join(this.scratch, `chart-${this.#copies.size}`);
    const fails = (api = ''): boolean => failingLookups === 'all' || failingLookups.includes(api);
    const kubernetes = releaseNumberOf(this.request.kubeVersion || DEFAULT_KUBE_VERSION) ?? 0;
    const copy = (folder: string, path: string, bytes: Uint8Array): void => {
      if (path === 'values.schema.json' && (this.request.skipsSchema || refersOutside(bytes))) return;
      if (path.includes('\\') || !pathInside('.', path)) return;
      const text = mayBeTemplate(path) ? decodeText(bytes) : '';
      const adapted = withFailingLookups(kubernetes >= 125 ? withoutRemovedApis(text) : text, fails);
      mkdirSync(dirname(join(top, folder, path)), { recursive: true });
      writeFileSync(join(top, folder, path), adapted === text ? bytes : adapted);
    };
    for (const [chart, folder] of chartsIn(this.chart)) {
      for (const [path, bytes] of chart.files) copy(folder, path, bytes);
    }
    this.#copies.set(key, top);
    return top;
  }

  /** Most templates repeat from run to run, and are parsed once. */
  #read(output: string): Printed[] {
    return filesPrinted(output, this.chart.name).flatMap(({ text, source, inCrds }) =>
      remember(this.#documents, text, () => this.#parse(text, source)).map((each) => ({ ...each, source, inCrds })),
    );
  }

  #parse(text: string, source: string): Pick<Printed, 'object' | 'repeatedKeys'>[] {
    const { documents, error } = parseYamlOrJson(text, source);
    if (error) throw new Error(`cannot read what helm printed for ${source}: ${error.message}`);
    return documents.flatMap(({ value: document, quirks = [] }) => {
      // Kustomize rewrites the annotations as it reads an object, which leaves each key once.
      const repeated = quirks.filter(({ type, path }) => type === 'overwritten-key' && path[1] !== 'annotations');
      return expandLists(document, this.request.origin).flatMap(({ value }) => {
        const prefix = textAt(value, 'metadata', 'generateName');
        const object =
          prefix && !textAt(value, 'metadata', 'name') ? withValue(value, ['metadata', 'name'], prefix) : value;
        return isKubeObject(object)
          ? { object, repeatedKeys: value === document ? repeated.map(({ path }) => path) : [] }
          : [];
      });
    });
  }
}
