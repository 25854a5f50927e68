import { STATUS_DEFAULT } from '../kube/crd.ts';
import type { KubeObject } from '../kube/object.ts';
import { type Json, type JsonObject, mergeMaps, withValue } from '../repo/json.ts';

export const CRD = 'CustomResourceDefinition';

/**
 * A row is `Kind plural Scope version...`. `*` after a version marks the stored one (else the last), and `-` one that
 * is not served. `shared` is merged in; its `statusDefaults` holds the default status of each version that has one.
 */
export function crdOf(group: string, row: string, { statusDefaults, ...shared }: JsonObject = {}): KubeObject {
  const [kind, plural, scope, ...marked] = row.split(' ');
  const stored = marked.find((version) => version.includes('*')) ?? marked.at(-1);
  const versions = marked.map((version): Json => {
    const name = version.replace(/[*-]+$/, '');
    const plain = { name, served: !version.includes('-'), storage: version === stored };
    const status = (statusDefaults as JsonObject | undefined)?.[name];
    return status === undefined ? plain : withValue(plain, STATUS_DEFAULT, status);
  });
  const spec = { group, scope, names: { kind, plural }, versions };
  const crd = { apiVersion: 'apiextensions.k8s.io/v1', kind: CRD, metadata: { name: `${plural}.${group}` }, spec };
  return (Object.keys(shared).length > 0 ? mergeMaps(crd, shared) : crd) as KubeObject;
}

/** Rows by API group. */
export type CrdTable = Readonly<Record<string, readonly string[]>>;

export function crdsOf(table: CrdTable): KubeObject[] {
  return Object.entries(table).flatMap(([group, rows]) => rows.map((row) => crdOf(group, row)));
}

export const listsKind = (rows: readonly string[], kind: string): boolean =>
  rows.some((row) => kindOfRow(row) === kind);

export function kindOfRow(row: string): string {
  return row.slice(0, row.indexOf(' '));
}
