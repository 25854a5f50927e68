// Another repository may hold Secrets in the clear. What we keep of it does not.

import { posix } from 'node:path';
import { remember } from '../../base/collections.ts';
import { ifReadable } from '../../base/errors.ts';
import { isEncryptedValue } from '../../kube/opaque.ts';
import { mayDefineSecret, WITHHELD } from '../../kube/secret-paths.ts';
import { isObject, type Json, type JsonObject, listAt, mapValues, textAt, textsAt, valueAt } from '../../repo/json.ts';
import { parseYamlOrJson } from '../../repo/json-stream.ts';
import { decodeText } from '../../repo/source-file.ts';
import { isWithin, joinPath } from '../../repo/tree.ts';
import { toYaml } from '../../repo/yaml.ts';
import type { Files } from '../cache/pack.ts';
import { isChartFile } from '../survey.ts';
import { URL_CONTENT } from './source.ts';

const MENTIONS_PATCH = /\b(op|patches\w*)["']?\s*:/;
const BUILD_INPUT =
  /(\.(ya?ml|json|gotmpl|tpl|sourceignore|helmignore|gitmodules|gitattributes)|(^|\/)Kustomization)$/i;
const NAMES_FILES = /\b(resources|bases|patches\w*|\w+Generator|path|values\w*|valueFiles|files|envs?)["']?\s*:/;
const PATCH_LISTS = ['patches', 'patchesJson6902'];
const DATA_POINTER = /^(\/(data|stringData)(\/|$)|$)/;

/**
 * What a document is. `secret` is a patch whose target may be a Secret, whatever kind it names itself. `other` is a
 * patch that is sure to go to another kind.
 */
type Role = 'secret' | 'other' | undefined;

/** Undefined for a text that cannot be parsed. */
type Documents = readonly { value: Json; text: string }[] | undefined;

/** For each file that may hold a Secret's value, a copy that has only the keys. */
export function withoutSecretValues(files: Files): Files {
  const textOf = (path: string): string => decodeText(files.get(path));
  const parsed = new Map<string, Documents>();
  const parse = (path: string): Documents => remember(parsed, path, () => documentsIn(textOf(path)));
  const suspects = [...files.keys()].filter((path) => !isChartTemplate(path, files) && isSuspect(textOf(path)));
  const roles = new Map<string, Role>();
  const inputs = new Map<string, string>();
  for (const path of suspects) {
    const beside = (name: string): string => joinPath(posix.dirname(path), name);
    const values = parse(path)?.map(({ value }) => value) ?? [];
    for (const [name, role] of values.flatMap(patchFilesOf)) {
      if (roles.get(beside(name)) !== 'secret') roles.set(beside(name), role);
    }
    for (const generator of values.flatMap((value) => listAt(value, 'secretGenerator'))) {
      for (const name of textsAt(generator, 'files')) inputs.set(beside(name.replace(/^.*=/, '')), WITHHELD);
      for (const name of [...textsAt(generator, 'envs'), textAt(generator, 'env') ?? '.'].map(beside))
        inputs.set(name, withheldEnvironment(textOf(name)));
    }
  }
  for (const path of strayFilesOf(files, textOf)) if (!inputs.has(path)) inputs.set(path, WITHHELD);
  const paths = [...new Set([...suspects, ...roles.keys(), ...inputs.keys()])].filter((path) => files.has(path));
  return new Map(
    paths.flatMap((path) => {
      const copy = inputs.get(path) ?? withheldFile(textOf(path), parse(path), roles.get(path));
      return copy === undefined ? [] : [[path, Buffer.from(copy)] as const];
    }),
  );
}

/** The files that no build reads, such as a `.env` or a key. Nothing tells their secrets from the rest. */
function strayFilesOf(files: Files, textOf: (path: string) => string): string[] {
  const paths = [...files.keys()];
  const charts = paths.filter(isChartFile).map((path) => posix.dirname(path));
  const others = paths.filter((path) => !BUILD_INPUT.test(path) && path !== URL_CONTENT);
  const settings = others.length > 0 ? paths.filter((path) => BUILD_INPUT.test(path)).map(textOf) : [];
  const named = new Set(
    settings.filter((text) => NAMES_FILES.test(text)).flatMap((text) => text.split(/[\s"',=/[\]{}]+/)),
  );
  const isInChart = (path: string): boolean =>
    !posix.basename(path).startsWith('.env') && charts.some((chart) => isWithin(path, chart));
  return others.filter((path) => !named.has(posix.basename(path)) && !isInChart(path));
}

/** Undefined if the file has nothing to withhold. */
function withheldFile(whole: string, documents: Documents, role: Role): string | undefined {
  if (!documents) return role === 'secret' || mayDefineSecret(whole) ? `${WITHHELD}: {` : undefined;
  const blanked = documents.map(({ value, text }) => {
    const copy = withheldFrom(value, role);
    return JSON.stringify(copy) === JSON.stringify(value) ? text : `\n${toYaml(copy)}`;
  });
  return blanked.some((text, index) => text !== documents[index]?.text) ? blanked.join('\n---') : undefined;
}

/** The patch files that a kustomization or a transformer sends to a target. */
function patchFilesOf(document: Json): [name: string, role: Role][] {
  return [document, ...PATCH_LISTS.flatMap((list) => listAt(document, list))].flatMap((patch) => {
    const [name, role] = [textAt(patch, 'path'), roleOf(patch)];
    return name && role ? [[name, role]] : [];
  });
}

function isSuspect(text: string): boolean {
  return mayDefineSecret(text) || MENTIONS_PATCH.test(text);
}

/** A target's kind is a regular expression, so only a plain name rules a Secret out. */
function roleOf(patch: Json): Role {
  if (!isObject(valueAt(patch, 'target'))) return undefined;
  return /^(?!Secret$)\w+$/.test(textAt(patch, 'target', 'kind') ?? '') ? 'other' : 'secret';
}

/** A chart's templates are code, and are kept as their author published them. */
function isChartTemplate(path: string, files: Files): boolean {
  const top = /^((?:.*?\/)?)templates\//.exec(path)?.[1];
  return top !== undefined && files.has(`${top}Chart.yaml`);
}

function documentsIn(text: string): Documents {
  const parsed = ifReadable(() => parseYamlOrJson(text, 'a downloaded file'));
  return parsed?.error ? undefined : parsed?.documents;
}

function withheldFrom(value: Json, role?: Role): Json {
  if (Array.isArray(value)) {
    // A `test` would fail on a withheld value.
    const kept = value.filter((item) => !(writesData(item, role) && textAt(item, 'op') === 'test'));
    return kept.map((item) => withheldFrom(item, role));
  }
  if (typeof value === 'string' && (role === 'secret' || isSuspect(value))) return withheldPatch(value, role);
  return isObject(value) ? withheldMap(value, role) : value;
}

/** A patch is YAML inside a string. */
function withheldPatch(text: string, role: Role): string {
  const inner = documentsIn(text)?.map((document) => document.value);
  if (!inner) return role === 'secret' ? WITHHELD : text;
  const copies = inner.map((each) => (typeof each === 'string' ? each : withheldFrom(each, role)));
  return JSON.stringify(copies) === JSON.stringify(inner) ? text : copies.map(toYaml).join('---\n');
}

function withheldMap(value: JsonObject, role: Role): JsonObject {
  const copy = mapValues(value, (each, key) => withheldFrom(each, key === 'patch' ? roleOf(value) : undefined));
  if (writesData(value, role) && value.value !== undefined)
    copy.value = value.path === '' ? withheldFrom(value.value, 'secret') : withheldData(value.value, WITHHELD);
  if (value.kind === 'Secret' || role === 'secret' || (typeof value.kind === 'string' && value.stringData)) {
    const inData = value.kind === 'Secret' ? Buffer.from(WITHHELD).toString('base64') : WITHHELD;
    if (value.data) copy.data = withheldData(value.data, inData);
    if (value.stringData) copy.stringData = withheldData(value.stringData, WITHHELD);
  }
  if (Array.isArray(value.secretGenerator)) {
    copy.secretGenerator = value.secretGenerator.map((generator) =>
      isObject(generator) && generator.literals
        ? { ...generator, literals: textsAt(generator, 'literals').map(withheldAssignment) }
        : generator,
    );
  }
  return copy;
}

/** An operation of a JSON patch on the data of what may be a Secret. */
function writesData(operation: Json, role: Role): boolean {
  return role !== 'other' && !!textAt(operation, 'op') && DATA_POINTER.test(textAt(operation, 'path') ?? '-');
}

function withheldData(data: Json, placeholder: string): Json {
  if (isObject(data))
    return mapValues(data, (each, key) => (key === '$patch' ? each : withheldData(each, placeholder)));
  return data === '' || data === null || isEncryptedValue(data) ? data : placeholder;
}

function withheldEnvironment(text: string): string {
  return text
    .replace(/^\s*#.*/gm, '')
    .split('\n')
    .map(withheldAssignment)
    .join('\n');
}

function withheldAssignment(line: string): string {
  return line.replace(/=.*/s, `=${WITHHELD}`);
}
