// What a rebuild from the repository would create, asked object by object.

import { listed, textsBetween } from '../../base/words.ts';
import type { ClusterBootstrap } from '../../bootstrap/index.ts';
import { bootstrapsOf } from '../../bootstrap/index.ts';
import { isInPlatformNamespace, isNamedByPlatform, KIND_ADD_ONS } from '../../catalog/makers.ts';
import { mayPreinstall, platformObjects, platformServing } from '../../catalog/platforms/index.ts';
import { isCrd } from '../../kube/crd.ts';
import type { ObjectRef } from '../../kube/object.ts';
import { apiOf, describe, groupOf, refOf } from '../../kube/object.ts';
import { podReferences } from '../../kube/pod.ts';
import type { Candidate } from '../../model/blind-spots.ts';
import type { ClusterModel } from '../../model/cluster.ts';
import type { Applied } from '../../model/inventory.ts';
import { needsKind, needsNamespace, needsObject } from '../../model/links.ts';
import { isDeclared } from '../../model/preinstalled.ts';
import type { BlindSpot, Unit } from '../../model/types.ts';
import { knownPartsOf } from '../../render/placeholders.ts';
import { joinPath } from '../../repo/tree.ts';
import type { AnalysedCluster } from '../../rules/index.ts';
import { releaseRef } from '../../tools/helm/install/command-line.ts';
import { lifecycleOf, TOOLS, toolNamed } from '../../tools/index.ts';
import type { LiveObject } from './live-object.ts';
import { isRelease } from './live-releases.ts';
import { RefIndex } from './ref-index.ts';
import type { Snapshot } from './snapshot.ts';

/** No object has these in its name, so something fills them in before it is applied. */
const BLANK = /\$\{[^}]*\}|<[^>]*>/;

export class Rebuild {
  readonly model: ClusterModel;
  /** As declared, or as the kinds that the cluster serves give it away. */
  readonly platform?: string;
  readonly #applied = new RefIndex<Applied>();
  readonly #units = new RefIndex<Unit>();
  readonly #given = new RefIndex<true>();
  readonly #guessed = new RefIndex<string>();
  readonly #patterns: { readonly ref: ObjectRef; readonly fits: (ref: ObjectRef) => boolean }[] = [];
  readonly #partlySeen = new Set<Unit>();
  readonly #commands: string[] = [];

  constructor(
    readonly cluster: AnalysedCluster,
    private readonly snapshot: Snapshot,
  ) {
    const { model } = cluster;
    this.model = model;
    this.platform = model.platform || platformServing(snapshot.kinds.map(({ apiVersion }) => groupOf(apiVersion)));
    for (const applied of model.inventory.all) {
      const ref = model.inventory.refOf(applied.manifest);
      this.#applied.add(ref, applied);
      if (this.#addPattern(ref)) this.#partlySeen.add(applied.step.unit);
    }
    for (const unit of model.units) this.#addUnit(unit);
    for (const { unit, blindSpots, background } of model.steps)
      if (blindSpots.length > 0 && !background) this.#partlySeen.add(unit);
    for (const ref of [...this.#ofPlatform(snapshot), ...this.#ofRoot(snapshot)]) this.#given.add(ref, true);
    for (const bootstrap of bootstrapsOf(model)) this.#addBootstrap(bootstrap);
  }

  #ofPlatform(snapshot: Snapshot): ObjectRef[] {
    const ofKind = snapshot.find(KIND_ADD_ONS.telltale) ? snapshot.objects.map(({ ref }) => ref) : [];
    return [
      ...(platformObjects(this.platform ?? '') ?? []).map(refOf),
      ...ofKind.filter(({ name }) => KIND_ADD_ONS.names.test(name)),
    ];
  }

  /** Pointing the engine at the entry is the first step of any rebuild, whatever the root and its source are called. */
  #ofRoot({ objects }: Snapshot): ObjectRef[] {
    const roots = objects.filter(({ contents }) => !!contents?.path && joinPath(contents.path) === this.model.entry);
    const sources = roots.flatMap(({ uses }) => uses.filter(({ path }) => path?.at(-1) === 'sourceRef'));
    const isSource = ({ ref }: LiveObject): boolean => sources.some((source) => describe(source) === describe(ref));
    return [...roots, ...objects.filter(isSource)].map(({ ref }) => ref);
  }

  #addUnit(unit: Unit): void {
    if (unit.ref) this.#units.add(unit.ref, unit);
    if (unit.doubt || unit.charts?.some(({ chart }) => chart.from === 'catalogue' || chart.doubt))
      this.#partlySeen.add(unit);
    for (const release of [unit.ref, ...TOOLS.map(({ traces }) => traces?.releaseOf?.(unit))]) {
      if (!release || !isRelease(release)) continue;
      this.#units.add(release, unit);
      if (!unit.suspended) this.#given.add(release, true);
    }
  }

  #addBootstrap({ title, guess, commands }: ClusterBootstrap): void {
    for (const { creates, text, doubt } of commands) {
      this.#commands.push(text ?? '');
      const refs = creates.flatMap(({ objects, release }) => [
        ...objects,
        ...(release && !release.onlyCrds ? [releaseRef(release.namespace, release.name)] : []),
      ]);
      for (const ref of refs) {
        this.#addPattern(ref);
        if (guess ?? doubt) this.#guessed.add(ref, title);
        else this.#given.add(ref, true);
      }
    }
  }

  #addPattern(ref: ObjectRef): boolean {
    const [name, namespace] = [fixedPartsOf(ref.name), fixedPartsOf(ref.namespace)];
    if (name.length === 1 && namespace.length === 1) return false;
    const fits = (other: ObjectRef): boolean =>
      other.kind === ref.kind &&
      !!textsBetween(name, other.name) &&
      (!ref.namespace || !!textsBetween(namespace, other.namespace ?? ''));
    this.#patterns.push({ ref, fits });
    return true;
  }

  /** Every copy of the object that the repository, its bootstrap or one of its controllers writes. */
  copiesOf(ref: ObjectRef): Applied[] {
    return this.#applied.find(ref);
  }

  /** The unit that an object on the cluster declares, or that installs a release. */
  unitOf(ref: ObjectRef): Unit | undefined {
    return this.#units.find(ref)[0];
  }

  /** A release may be installed by the bootstrap and again by the engine. */
  unitsOf(ref: ObjectRef): Unit[] {
    return [...new Set(this.#units.find(ref))];
  }

  runsPodsAs({ namespace, name }: ObjectRef): boolean {
    const { inventory } = this.model;
    return inventory.all.some(
      ({ manifest }) =>
        inventory.refOf(manifest).namespace === namespace &&
        podReferences(manifest.object).some((each) => each.kind === 'ServiceAccount' && each.name === name),
    );
  }

  seesAllOf(unit: Unit): boolean {
    return !this.#partlySeen.has(unit);
  }

  creates({ ref, chart, engine, creator }: LiveObject): boolean {
    const { preinstalled } = this.model;
    const defined = this.snapshot.kindDefinedBy(ref);
    return (
      this.copiesOf(ref).length > 0 ||
      this.#given.find(ref).length > 0 ||
      engine === this.model.engine ||
      (!!this.platform && isNamedByPlatform(this.platform, ref)) ||
      (isInPlatformNamespace(this.platform, ref) && creator?.type !== 'person') ||
      isDeclared(preinstalled, { type: 'object', target: ref }) ||
      (!!defined && isDeclared(preinstalled, { type: 'kind', target: { ...defined, name: defined.kind } })) ||
      preinstalled.charts.includes(chart ?? '')
    );
  }

  /** Why something that we cannot follow is likely to create it, as a clause. */
  likelySourceOf(ref: ObjectRef): string | undefined {
    const [bootstrap] = this.#guessed.find(ref);
    if (bootstrap) return `${bootstrap} would create it, and may not be a part of a rebuild`;
    const pattern = this.#patterns.find(({ fits }) => fits(ref));
    if (pattern) return `the repository has ${describe(pattern.ref)}, which may be it`;
    const defined = this.snapshot.kindDefinedBy(ref);
    if (defined && mayPreinstall(this.platform ?? '', groupOf(defined.apiVersion)))
      return `${this.platform} may install it`;
    const named = this.#unseenSourcesOf(ref).find(({ likelihood }) => likelihood === 'named');
    return named && `it may come from ${named.spot.what}`;
  }

  /** Why a rebuild may create it all the same, though nothing speaks for that. */
  doubtAbout(ref: ObjectRef): string | undefined {
    // A chart's objects bear the marks of their release, but a bootstrap often applies its CRDs without one.
    const isChart = ({ chart, hints = '' }: BlindSpot): boolean =>
      !!chart || this.model.preinstalled.charts.includes(hints);
    const sources = this.#unseenSourcesOf(ref).flatMap(({ spot }) => (isChart(spot) && !isCrd(ref) ? [] : spot.what));
    return sources.length > 0 ? `we could not see ${listed(sources, 1)}, which might create it` : undefined;
  }

  /** An engine or a release would have marked the object, so only what is applied in other ways counts. */
  #unseenSourcesOf(ref: ObjectRef): Candidate[] {
    const { blindSpots, unseen, engine } = this.model;
    const reason = { manifests: [] };
    const defined = this.snapshot.kindDefinedBy(ref);
    const link = defined
      ? needsKind(apiOf(defined), reason)
      : ref.kind === 'Namespace'
        ? needsNamespace(ref.name, reason)
        : needsObject(ref, reason);
    const leavesNoMark = (unit: Unit): boolean =>
      unit.type === 'given' || (!toolNamed(engine).isEngine && !lifecycleOf(unit).release);
    return blindSpots
      .candidatesFor(link)
      .filter(
        ({ step, spot }) => leavesNoMark(step.unit) && (spot.has || unseen.some(({ what }) => what === spot.what)),
      );
  }

  /** A command of a bootstrap has this word, as one that labels or patches an object does. */
  bootstrapMentions(word: string): boolean {
    return this.#commands.some((text) => /\b(label|annotate|patch|taint)\b/.test(text) && text.includes(word));
  }
}

function fixedPartsOf(name = ''): string[] {
  return knownPartsOf(name).flatMap((part) => part.split(BLANK));
}
