// `vars`: `$(NAME)` in certain fields stands for a field of another object.

import { groupOf, versionOf } from '../../kube/object.ts';
import { isObject, type Json, mapValues, objectAt, textAt, valueAt } from '../../repo/json.ts';
import type { Accumulation } from './accumulation.ts';
import { findField, splitFieldPath } from './field-paths.ts';
import { changeAll } from './field-specs.ts';
import type { Entry } from './kustomization.ts';
import type { Identity } from './resource.ts';
import { identitiesOf, type Resource, textOf } from './resource.ts';
import type { FilledSlot } from './resource-list.ts';
import { checkSize } from './size.ts';
import { decline, Failed, fail, Unseen } from './stop.ts';

export function addVar(into: Accumulation, entry: Entry): void {
  const name = textOf(entry.value.name);
  if (into.vars.has(name)) fail(entry.origin, `the var ${name} is declared twice`, `var '${name}' already encountered`);
  into.vars.set(name, entry);
}

/** Ties a var to its object, which may be renamed before the var is read. */
export function declareVar(into: Accumulation, entry: Entry): void {
  const { apiVersion, group, version, kind, name, namespace } = objectAt(entry.value, 'objref');
  const type = textOf(apiVersion) || `${textOf(group)}/${textOf(version)}`;
  const isNamed = (id: Identity): boolean =>
    id.kind === kind && id.name === name && (!namespace || id.namespace === namespace);
  const isMeant = ({ resource }: FilledSlot): boolean =>
    groupOf(resource.object.apiVersion) === (groupOf(type) || textOf(group)) &&
    versionOf(resource.object.apiVersion) === versionOf(type) &&
    identitiesOf(resource).some(isNamed);
  const [found, another] = into.resources.named(textOf(name)).filter(isMeant);
  if (another) decline('a var that matches several objects', entry.origin);
  const vars = [...(found?.resource.vars ?? []), textOf(entry.value.name)];
  if (found) into.resources.set(found, { ...found.resource, vars });
  addVar(into, entry);
}

export function resolveVars(into: Accumulation, resources: Resource[]): Resource[] {
  if (into.vars.size === 0) return resources;
  const owners = new Map(
    resources.flatMap((resource) => resource.vars?.map((name) => [name, resource] as const) ?? []),
  );
  const values = new Map([...into.vars].map(([name, entry]) => [name, varValue(into, entry, owners.get(name))]));
  const expand = (value: Json | undefined): Json => {
    if (typeof value !== 'string') return value ?? null;
    const whole = values.get(/^\$\(([^)]*)\)$/.exec(value)?.[1] ?? '');
    // Matching stops at the last bracket, or each `$(` after it would search to the end.
    const end = value.lastIndexOf(')') + 1;
    const head = value
      .slice(0, end)
      .replace(/\$\$|\$\(([^)]*)\)/g, (text, name) => (text === '$$' ? '$' : String(values.get(name) ?? text)));
    return whole ?? head + value.slice(end).replaceAll('$$', '$');
  };
  const set = (value: Json): Json => {
    let result = expand(value);
    if (isObject(value)) result = mapValues(value, expand);
    if (Array.isArray(value) && value.some((item) => typeof item !== 'string'))
      decline('vars in a list of more than text');
    if (Array.isArray(value)) result = value.map(expand);
    checkSize(result, 'the value of a var');
    return result;
  };
  return resources.map((resource) => changeAll(resource, into.configuration.varReference, { set }));
}

/** Undefined for a map or a list, which are not substituted. */
function varValue(into: Accumulation, { value, origin }: Entry, owner: Resource | undefined): Json | undefined {
  const fieldPath = textAt(value, 'fieldref', 'fieldPath') || 'metadata.name';
  const parts = splitFieldPath(fieldPath).flatMap((part) => /^(.*)\[(\d+)\]$/.exec(part)?.slice(1) ?? part);
  const path = owner && findField(owner.object, parts);
  if (!path) {
    if (owner ? owner.partial : into.incomplete)
      throw new Unseen(`the var ${value.name} reads something that is unseen`);
    const toolError = owner
      ? 'not found in corresponding resource'
      : 'cannot be mapped to a field in the set of known resources';
    const message = `the var ${value.name} names ${owner ? 'a field' : 'an object'} that is not in the build`;
    throw new Failed({ message, toolError, origin, isOpenToIncluder: !!owner });
  }
  const field = valueAt(owner.object, ...path);
  if (field === null) decline('a var whose value is null', origin);
  if (typeof field === 'object') return undefined;
  into.copies(owner, path, textOf(field));
  return field;
}
