import * as recordings from '../../data/charts/index.ts';
import { groupBy, remember } from '../base/collections.ts';
import type { KubeObject } from '../kube/object.ts';
import { withValue } from '../repo/json.ts';
import { isRegisteredAtRunTime, registeredKindsOf } from './controllers.ts';
import { crdOf, kindOfRow, listsKind } from './crd.ts';
import { doubtAboutPublisher, doubtAboutValues, ignoredValue } from './doubt.ts';
import { CHARTS } from './entries.ts';
import type { CatalogRelease, ChartEntry, RecordedFact, Recording } from './entry.ts';
import { defaultsOf, filled, holds, pathsOf, releaseOf } from './release.ts';
import type { ChartQuery, KnownChart } from './types.ts';
import { chooseVersion, factsAt } from './versions.ts';

/** These publish charts of their own under many well-known names. */
const NAMESAKES = /bitnami|truecharts|trueforge|k8s-at-home/;

const BY_NAME = groupBy(
  CHARTS.flatMap((entry) => [entry.name, ...(entry.aliases ?? [])].map((name) => ({ name, entry }))),
  ({ name }) => name,
);

function entryFor(name: string, url = ''): ChartEntry | undefined {
  const bare = name.slice(name.lastIndexOf('/') + 1);
  const place = `${url} ${name}`;
  return BY_NAME.get(bare)?.find(({ entry }) => {
    if ((entry.notFrom ?? NAMESAKES).test(place)) return false;
    return entry.aliases?.includes(bare) || (entry.onlyFrom?.test(place) ?? true);
  })?.entry;
}

export function recordingOf(entry: ChartEntry): Recording | undefined {
  return (recordings as Record<string, unknown>)[entry.id ?? entry.name] as Recording | undefined;
}

const answers = new WeakMap<ChartQuery['values'], Map<string, KnownChart | undefined>>();

export function knownChart(query: ChartQuery): KnownChart | undefined {
  const { values, ...names } = query;
  const withValues = remember(answers, values, () => new Map<string, KnownChart | undefined>());
  return remember(withValues, JSON.stringify(names), () => {
    const entry = entryFor(query.name, query.url);
    const recording = entry && recordingOf(entry);
    return recording && answer(entry, recording, query);
  });
}

export function isNetworkPlugin(chartName: string): boolean {
  return !!entryFor(chartName)?.networkPlugin || /(^|\/)(tigera-operator|flannel|antrea|kube-ovn)$/.test(chartName);
}

export function isKindOfNetworkPlugin(group: string, kind: string): boolean {
  return (
    /(^|\.)(projectcalico\.org|tigera\.io|antrea\.io|kubeovn\.io)$/.test(group) ||
    chartsProviding(group, kind).some(isNetworkPlugin)
  );
}

/** Takes out what the address of any chart repository may have in it. */
export const withoutStockWords = (text = ''): string => text.replace(/\bhelm-charts?\b|\/\/helm\./g, ' ');

const providers = new Map<string, readonly string[]>();

/** The charts that, at some version and with some values, provide a kind. */
export function chartsProviding(group: string, kind: string): readonly string[] {
  return remember(providers, `${group}/${kind}`, () => {
    const charts = chartsWithKind(group, kind);
    return [...new Set([...charts.filter(({ preferred }) => preferred), ...charts].map(({ name }) => name))];
  });
}

let crdTables: Map<string, { entry: ChartEntry; rows: readonly string[] }[]> | undefined;

function chartsWithKind(group: string, kind: string): ChartEntry[] {
  const factsOf = (entry: ChartEntry): readonly RecordedFact[] => recordingOf(entry)?.facts ?? [];
  crdTables ??= groupBy(
    CHARTS.flatMap((entry) => factsOf(entry).flatMap(({ crds }) => (crds ? { ...crds, entry } : []))),
    (table) => table.group,
  );
  const tables = crdTables.get(group)?.filter(({ rows }) => listsKind(rows, kind)) ?? [];
  const isRegistered = isRegisteredAtRunTime(group, kind);
  const registers = ({ object }: RecordedFact): boolean =>
    !!object && registeredKindsOf(object).includes(`${group}/${kind}`);
  return CHARTS.filter(
    (entry) => tables.some((table) => table.entry === entry) || (isRegistered && factsOf(entry).some(registers)),
  );
}

export function answer(entry: ChartEntry, recording: Recording, query: ChartQuery): KnownChart {
  const { version, doubt } = chooseVersion(entry.name, recording, query.version);
  const facts = factsAt(recording, version);
  const defaults = defaultsOf(entry, facts);
  const release = releaseOf(entry, query, defaults);
  const active = facts.filter(({ when = [] }) => when.every((condition) => holds(condition, release)));
  const edits = active.filter(({ edit }) => edit);
  const objectsOf = (chosen: (fact: RecordedFact) => boolean): KubeObject[] => {
    const recorded = active.filter(chosen).flatMap(objectsIn);
    const objects = recorded.map((object) => edits.reduce(edited, object));
    return filled(objects, entry, release).map((object) => entry.adjust?.(object, release) ?? object);
  };
  const gates = [...new Set(active.flatMap((fact) => fact.gate ?? []))];
  const required = entry.requires?.(release);
  return {
    version,
    crds: objectsOf((fact) => !!fact.inCrdsFolder),
    templates: [...objectsOf((fact) => !fact.inCrdsFolder && !fact.gate), ...(entry.fromValues?.(release) ?? [])],
    gated: gates.map((api) => ({ api, objects: objectsOf((fact) => fact.gate === api) })),
    switchedOff: switchedOff(facts, active, release),
    requires: required ? [required] : [],
    doubt: doubtAboutPublisher(entry, query.url) ?? doubt ?? doubtAboutValues(entry, query.values, defaults),
    ignoredValue: ignoredValue(entry, query.values, defaults),
  };
}

function objectsIn({ crds, object }: RecordedFact): KubeObject[] {
  if (crds) return crds.rows.map((row) => crdOf(crds.group, row, crds.shared));
  return object ? [object] : [];
}

function edited(object: KubeObject, { edit }: RecordedFact): KubeObject {
  const applies = edit?.kind === object.kind && (edit.name ?? object.metadata.name) === object.metadata.name;
  return applies ? withValue(object, edit.path, edit.value) : object;
}

function switchedOff(
  facts: readonly RecordedFact[],
  active: readonly RecordedFact[],
  release: CatalogRelease,
): KnownChart['switchedOff'] {
  const kindsIn = ({ crds }: RecordedFact): string[] =>
    crds?.rows.map((row) => `${crds.group}/${kindOfRow(row)}`) ?? [];
  const present = new Set(active.flatMap(kindsIn));
  const bySwitch = new Map<string, string[]>();
  for (const fact of facts) {
    const missing = kindsIn(fact).filter((kind) => !present.has(kind));
    const off = fact.when?.find((condition) => !condition.startsWith('!') && !holds(condition, release));
    const [path] = off ? pathsOf(off) : [];
    if (path && missing.length > 0) bySwitch.set(path, [...(bySwitch.get(path) ?? []), ...missing]);
  }
  return [...bySwitch].map(([path, kinds]) => ({ path: path.split('.'), kinds }));
}
