import { mayDefineSecret } from '../kube/secret-paths.ts';
import type { Unit } from '../model/types.ts';
import { valueAt } from '../repo/json.ts';
import { lineOf, locate } from '../repo/locate.ts';
import type { Origin } from '../repo/source-file.ts';
import { lineageOf } from '../rules/situation.ts';
import type { Place } from './result.ts';

const NAMES_ONLY = /^[\s-]*(apiVersion|kind|name|namespace|metadata|resources):[^{[]*$|^\s*- [\w./-]+\s*$/;
const BLOCK_HEADER = /^\s*(resource|module)( +"[\w-]{1,100}"){1,2} *\{\s*$/;
const LONGEST_LINE = 400;

export function placeOf(origin: Origin, label: string): Place {
  const location = locate(origin);
  const { file, document } = origin;
  if (!document && origin.offset === undefined) return { label, location, lines: [] };
  const line = lineOf(file, location.line) ?? '';
  const before = lineOf(file, location.line - 1) ?? '';
  // A document of bare text is some other file, such as one of variables.
  const isYaml = document ? typeof document.value === 'object' : /\.(ya?ml|json|gotmpl|tpl)$|^<stdin>$/.test(file.path);
  if (BLOCK_HEADER.test(line) && !document) return { label, location, lines: [line] };
  if (!isYaml || line.length > LONGEST_LINE || (mayHoldSecrets(origin) && !isAboutNames(origin, line)))
    return { label, location, lines: [] };
  const withVersion = /^[\s-]*kind:/.test(line) && /^[\s-]*apiVersion:/.test(before);
  return { label, location, lines: withVersion ? [before, line] : [line] };
}

function isAboutNames({ document, path = [] }: Origin, line: string): boolean {
  return !!document && !path.some((key) => /data$|literals/i.test(`${key}`)) && NAMES_ONLY.test(line);
}

/** A reference such as `- kind: Secret` in a release's spec does not make that a Secret. */
function mayHoldSecrets(origin: Origin): boolean {
  const text = origin.document?.text ?? origin.file.text;
  if (/path\W{1,6}\/(data|stringData)\b/.test(patchAround(origin)) && mayPatchSecret(origin)) return true;
  return mayDefineSecret(text) && /\b(data|stringData|literals)["']?:/.test(text);
}

function mayPatchSecret(origin: Origin): boolean {
  return !/"target":\{[^}]*"kind":"(?!Secret")\w+"/.test(patchAround(origin));
}

/** The entry of a list of patches that a place lies in, or the file that is a JSON patch. */
function patchAround({ file, document, path = [] }: Origin): string {
  if (!document) return file.text;
  if (Array.isArray(document.value)) return document.text;
  const list = path.findLastIndex(
    (key, at) => /^patches/.test(`${key}`) && valueAt(document.value, ...path.slice(0, at + 2)),
  );
  return list < 0 ? '' : JSON.stringify(valueAt(document.value, ...path.slice(0, list + 2)));
}

/** The nearest line of the user's own that leads to a unit. */
export function ownOrigin(unit: Unit | undefined): Origin | undefined {
  return lineageOf(unit)
    .map(({ origin }) => origin)
    .find((origin) => origin && !origin.file.external);
}
