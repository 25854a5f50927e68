// What a chart's templates ask of the cluster, read from their text.
import { withoutComments } from '../../base/words.ts';
import { BUILT_IN_APIS, isBuiltInGroup } from '../../kube/built-in.ts';
import type { JsonObject } from '../../repo/json.ts';
import { decodeText } from '../../repo/source-file.ts';
import { type Chart, chartsIn } from './chart.ts';

const CAPABILITY_TEST = /(APIVersions\)?\.Has\s+["`])([^"`\s]+)(?=["`])/g;
const LOOKUP = /(?<![\w.$"'-])lookup(?=\s+["`($.])(?:\s+"([^"]*)"(?:\s+"(\w+)")?)?/g;
const GROUP = String.raw`[a-z][a-z\d-]{0,62}(?:\.[a-z\d-]{1,63}){1,8}`;
const CAPABILITY = String.raw`${GROUP}/v\d+(?:(?:alpha|beta)\d+)?(?:/[A-Z]\w*)?`;
const IS_CAPABILITY = new RegExp(`^${CAPABILITY}$`);
const QUOTED = new RegExp(String.raw`["\x60](${CAPABILITY}|${GROUP})(?=["\x60]|/[%"])`, 'g');
const IN_VALUES = new RegExp(String.raw`(?<![\w./-])(${CAPABILITY})(?![\w/])`, 'g');
const TEMPLATE_NAME = /\b(define|include|template)\s+"[^"]*"/g;
const BUILT_IN = new Set(BUILT_IN_APIS);

export interface Questions {
  /** As `ChartFacts.asks`. */
  readonly asks: readonly string[];
  /** It works out some of the capabilities that it tests for. */
  readonly computed: boolean;
  readonly usesLookup: boolean;
  /** The custom API versions that it looks into, each with a kind. */
  readonly lookups: ReadonlyMap<string, string | undefined>;
}

export function questionsOf(chart: Chart, values: JsonObject, templateOnly: boolean): Questions {
  const files = [...chartsIn(chart)].flatMap(([each]) => [...each.files]);
  const inValues = [JSON.stringify(values).replaceAll('\\"', '"')];
  const texts: string[] = [];
  for (const [path, bytes] of files) {
    if (path === 'values.yaml') inValues.push(withoutComments(decodeText(bytes)));
    else if (mayBeTemplate(path)) texts.push(decodeText(bytes));
  }
  const code = [...texts, ...inValues].flatMap(actionsIn).join('\n');
  const tested = [...code.matchAll(CAPABILITY_TEST)].map(([, , capability = '']) => capability);
  const computed = tested.length < code.split('APIVersions').length - 1;
  const mentioned = computed
    ? [...code.replace(TEMPLATE_NAME, '').matchAll(QUOTED), ...inValues.join('\n').matchAll(IN_VALUES)]
    : [];
  const calls = templateOnly ? [] : [...code.matchAll(LOOKUP)];
  const lookups = new Map(calls.flatMap(([, api = '', kind]) => (isCustom(api) ? [[api, kind] as const] : [])));
  const guessed = mentioned.map(([, text = '']) => text).filter((text) => !isBuiltInGroup(`${text}/`));
  const asks = [...new Set([...tested.filter(isCustom), ...guessed, ...lookups.keys()])].sort();
  return { asks, computed, usesLookup: calls.length > 0, lookups };
}

/** The kinds that a template's text gives its objects, each with the offset of that word. */
export function kindsWrittenIn(template: string): { kind: string; offset: number }[] {
  return [...template.matchAll(/^(kind: *["']?)(\w+)/gm)].map(({ 1: key = '', 2: kind = '', index }) => ({
    kind,
    offset: index + key.length,
  }));
}

export const writesKind = (template: string, kind: string): boolean =>
  kindsWrittenIn(template).some((each) => each.kind === kind);

/** `tpl` can run any file, but not these. */
export function mayBeTemplate(path: string): boolean {
  return path.startsWith('templates/') || !/^crds\/|\.(md|json|png|tgz|gz|bz2|gotmpl)$/.test(path);
}

/** Offline, helm claims beta APIs that clusters dropped long ago. This makes tests for them fail, as they would there. */
export function withoutRemovedApis(template: string): string {
  return template.replace(CAPABILITY_TEST, (test, head: string, capability: string) =>
    /\/v\d(alpha|beta)\d$/.test(capability) && isBuiltInGroup(capability) && !BUILT_IN.has(capability)
      ? `${head}removed.${capability}`
      : test,
  );
}

/** Makes the chosen `lookup` calls fail if they are reached, since text cannot be called. */
export function withFailingLookups(template: string, fails: (apiVersion: string | undefined) => boolean): string {
  const fail = (call: string, api?: string): string =>
    fails(api) ? call.replace('lookup', `call "${FAILED_LOOKUP}"`) : call;
  return template.replace(LOOKUP, fail);
}

export const FAILED_LOOKUP = 'coldstart-lookup';

function isCustom(capability: string): boolean {
  return IS_CAPABILITY.test(capability) && !isBuiltInGroup(capability);
}

/** What stands between `{{` and `}}`, less comments. */
function actionsIn(template: string): string[] {
  const pieces = template.split('{{').slice(1);
  return pieces.flatMap((piece) =>
    /^-?\s*\/\*/.test(piece) ? [] : piece.slice(0, piece.lastIndexOf('}}') + 1 || undefined),
  );
}
