import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { compare } from 'semver';
import type { DatedFact, RecordedFact, Recording } from '../../src/catalog/entry.ts';
import { factsAt } from '../../src/catalog/versions.ts';
import { STATUS_DEFAULT } from '../../src/kube/crd.ts';
import type { KubeObject } from '../../src/kube/object.ts';
import { listAt, textAt, valueAt } from '../../src/repo/json.ts';

export function crdFact({ metadata: { annotations }, spec }: KubeObject): RecordedFact['crds'] {
  const versions = listAt(spec, 'versions');
  const marked = versions.map((version) => {
    const isStored = versions.length > 1 && valueAt(version, 'storage');
    return `${textAt(version, 'name')}${isStored ? '*' : ''}${valueAt(version, 'served') ? '' : '-'}`;
  });
  const row = [textAt(spec, 'names', 'kind'), textAt(spec, 'names', 'plural'), textAt(spec, 'scope'), ...marked].join(
    ' ',
  );
  const statuses = versions
    .map((version) => [textAt(version, 'name'), valueAt(version, ...STATUS_DEFAULT)])
    .filter(([, status]) => status !== undefined);
  const conversion = valueAt(spec, 'conversion');
  const shared = {
    ...(annotations ? { metadata: { annotations } } : {}),
    ...(conversion ? { spec: { conversion } } : {}),
    ...(statuses.length > 0 ? { statusDefaults: Object.fromEntries(statuses) } : {}),
  };
  return {
    group: textAt(spec, 'group') ?? '',
    rows: [row],
    shared: Object.keys(shared).length > 0 ? shared : undefined,
  };
}

/** A recording with these versions added or replaced. Each fact is written once for a run of versions. */
export function withVersions(recording: Recording | undefined, added: ReadonlyMap<string, RecordedFact[]>): Recording {
  const kept = recording?.versions.map((version) => [version, factsAt(recording, version).flatMap(single)] as const);
  const byVersion = new Map([...(kept ?? []), ...added]);
  const versions = [...byVersion.keys()].sort(compare);
  const runs: { from: string; to: string; key: string }[] = [];
  versions.forEach((version, index) => {
    for (const key of new Set(byVersion.get(version)?.map((fact) => JSON.stringify(fact)))) {
      const run = runs.find((each) => each.key === key && each.to === versions[index - 1]);
      if (run) run.to = version;
      else runs.push({ from: version, to: version, key });
    }
  });
  return { versions, facts: grouped(runs.map(({ from, to, key }) => ({ from, to, ...JSON.parse(key) }))) };
}

/** Undoes `grouped`. */
function single({ from: _from, to: _to, ...fact }: DatedFact): RecordedFact[] {
  const { crds, defaults } = fact;
  if (crds) return crds.rows.map((row) => ({ ...fact, crds: { ...crds, rows: [row] } }));
  return defaults ? Object.entries(defaults).map(([path, value]) => ({ defaults: { [path]: value } })) : [fact];
}

/** Joins the CRDs, and the defaults, that hold alike. */
function grouped(facts: DatedFact[]): DatedFact[] {
  const groups = new Map<string, DatedFact>();
  for (const fact of facts) {
    const { crds, defaults } = fact;
    const key = JSON.stringify({ ...fact, crds: crds && { ...crds, rows: [] }, defaults: defaults && {} });
    const earlier = groups.get(key);
    groups.set(key, {
      ...fact,
      ...(crds && { crds: { ...crds, rows: [...(earlier?.crds?.rows ?? []), ...crds.rows] } }),
      ...(defaults && { defaults: { ...earlier?.defaults, ...defaults } }),
    });
  }
  return [...groups.values()];
}

export function readRecording(folder: string, id: string): Recording | undefined {
  const file = join(folder, `${id}.json`);
  return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : undefined;
}

/** JSON with one fact a line, so that a diff shows what a version changed. */
export function writeRecording(folder: string, id: string, { versions, facts }: Recording): void {
  const lines = facts.map((fact) => JSON.stringify(fact)).join(',\n');
  writeFileSync(join(folder, `${id}.json`), `{"versions":${JSON.stringify(versions)},"facts":[\n${lines}\n]}\n`);

  const files = readdirSync(folder).filter((file) => file.endsWith('.json'));
  const ids = files.map((file) => basename(file, '.json')).sort();
  const exports = ids.map((each) => `export { default as '${each}' } from './${each}.json';\n`);
  const header = '// Written by scripts/catalog/main.ts, as is every recording beside it.\n';
  writeFileSync(join(folder, 'index.ts'), header + exports.join(''));
}
