// One Application's sync: render, look every kind up, then wave after wave.

import { groupBy } from '../../base/collections.ts';
import { isNetworkPlugin } from '../../catalog/known-chart.ts';
import { standIn } from '../../catalog/objects.ts';
import { kindDefinedBy } from '../../kube/crd.ts';
import { apiOf, groupKind, kindAndName, type Manifest, namespaceOf, originOf, refOf } from '../../kube/object.ts';
import { mayProvide, standIns } from '../../model/builder.ts';
import { exists } from '../../model/facts.ts';
import { after, following, needsKind } from '../../model/links.ts';
import type { Link, StepDraft } from '../../model/types.ts';
import type { RenderedChart } from '../../render/chart.ts';
import { valueAt } from '../../repo/json.ts';
import { addNetworkPlugin } from '../helm/install/steps.ts';
import { hasOption, healsItself, isDeployer, namespaceCreatedBy, SKIP_DRY_RUN, syncsWith } from './api.ts';
import { type ArgoContext, synced } from './context.ts';
import { notGenerated } from './errors.ts';
import { addApplicationHealth, awaitTasks } from './health.ts';
import { type ApplicationNode, descendsFrom } from './load.ts';
import { describeWave, type SyncTask, tasksIn, type Wave } from './tasks.ts';
import { markHeldUpWrites } from './unhealthy.ts';
import type { ArgoUnit } from './unit.ts';
import { since } from './version.ts';

export function addSyncSteps(
  context: ArgoContext,
  node: ApplicationNode,
  unit: ArgoUnit,
  start: readonly Link[],
): void {
  new Sync(context, node, unit).add(start);
}

/** Hooks do not count towards the sync status, so automation never syncs an Application that holds nothing else. */
export function neverSyncs({ waves, output }: ApplicationNode, { syncedBy }: ArgoUnit): boolean {
  const isWhole = output.unseen.length === 0 && !output.hasFailed;
  const tasks = tasksIn(waves);
  return isWhole && syncedBy === 'automation' && tasks.length > 0 && tasks.every(({ isHook }) => isHook);
}

/** The namespace that CreateNamespace makes, unless the Application holds it. */
export function createdNamespaceOf({ manifest, manifests }: ApplicationNode): Manifest | undefined {
  const name = namespaceCreatedBy(manifest.object);
  if (!name) return undefined;
  if (manifests.some(({ object }) => groupKind(object) === 'Namespace' && object.metadata.name === name))
    return undefined;
  const labels = valueAt(manifest.object, 'spec', 'syncPolicy', 'managedNamespaceMetadata', 'labels');
  const object = { apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } };
  return standIns([object], originOf(manifest, 'spec', 'destination', 'namespace'))[0];
}

/** Without the namespace, which an object may get only after the chart has rendered it. */
const apiAndName = ({ object }: Manifest): string => `${apiOf(object)} ${object.metadata.name}`;

class Sync {
  readonly #isJudged: boolean;
  readonly #doubt?: string;
  readonly #ownKinds: ReadonlySet<string | undefined>;
  /** Templates that a chart leaves out until their API is served. */
  readonly #gated: ReadonlySet<string>;
  readonly #writes = new Map<SyncTask, StepDraft>();

  constructor(
    private readonly context: ArgoContext,
    private readonly node: ApplicationNode,
    private readonly unit: ArgoUnit,
  ) {
    const { output, manifests } = node;
    this.#isJudged = context.isJudged(node);
    this.#doubt = output.anyDoubt;
    this.#ownKinds = new Set(manifests.map(({ object }) => kindDefinedBy(object)));
    const gated = output.charts.flatMap(({ chart }) => chart.gated.flatMap((each) => each.manifests));
    this.#gated = new Set(gated.map(apiAndName));
  }

  add(start: readonly Link[]): void {
    const { context, node, unit } = this;
    const rendered = context.cluster.step(unit, 'renders its sources', start, { free: true });
    const last = this.#isJudged && !this.#doubt && neverSyncs(node, unit) ? this.#idle(rendered) : this.#sync(rendered);
    last.provides.push(synced(node));
    addApplicationHealth(context, node, unit, rendered, this.#writes);
  }

  #sync(rendered: StepDraft): StepDraft {
    let last = this.#isJudged ? this.#prepare(rendered) : rendered;
    for (const wave of this.node.waves) last = this.#wave(wave, last);
    return last;
  }

  /** No hook can fail, and no namespace is created. The hooks stay known, since what needs one is reported with them. */
  #idle(rendered: StepDraft): StepDraft {
    const { context, node, unit } = this;
    this.#addBlindSpots(rendered);
    this.#addCapabilities(rendered);
    context.cluster.step(unit, 'holds hooks', [after(rendered)], { applies: node.manifests, background: true });
    return rendered;
  }

  #isGated(manifest: Manifest): boolean {
    return this.#gated.has(apiAndName(manifest));
  }

  /** Whether Argo CD skips the look-up of this object's kind, whatever the Application's options. */
  #isExcusedAlone({ object }: Manifest): boolean {
    return this.#ownKinds.has(groupKind(object)) || hasOption(object, SKIP_DRY_RUN);
  }

  /** The option counts for a whole Application only since 3.1. */
  get #excusesAll(): boolean | undefined {
    return syncsWith(this.node.manifest.object, SKIP_DRY_RUN) && since(this.context.version, 301);
  }

  #prepare(rendered: StepDraft): StepDraft {
    const { context, node, unit } = this;
    const { cluster } = context;
    this.#addBlindSpots(rendered);
    this.#addCapabilities(rendered);
    const strict = node.manifests.filter((each) => !this.#isGated(each) && !this.#isExcusedAlone(each));
    const checked = cluster.step(unit, 'looks up the kinds of all its waves', [after(rendered)], {
      looksUp: this.#excusesAll === false ? strict : [],
      doubt: this.#doubt,
    });
    if (this.#excusesAll === undefined) this.#doubtOldReleases(checked, strict);
    const namespace = createdNamespaceOf(node);
    return namespace
      ? cluster.step(unit, 'creates its namespace', [after(checked)], { applies: [namespace] })
      : checked;
  }

  /** Argo CD does not look up a kind whose CRD is in the same sync. An unread part may hold one, so it counts first. */
  #addBlindSpots(rendered: StepDraft): void {
    const { cluster } = this.context;
    const { unseen, hasFailed, charts } = this.node.output;
    for (const part of unseen) {
      cluster.cannotSee(rendered, part);
      const { chart: name } = part;
      if (name && isNetworkPlugin(name))
        addNetworkPlugin(cluster, this.unit, { status: 'unseen', name, why: part.why });
    }
    if (hasFailed) mayProvide(rendered, `${this.unit.title}, which does not render`);
    else if (this.#doubt) mayProvide(rendered, `${this.unit.title} (${this.#doubt})`);
    for (const { chart } of charts) {
      if (chart.from === 'catalogue')
        mayProvide(rendered, `the parts of chart ${chart.name} that the catalogue leaves out`, ['object']);
      if (isNetworkPlugin(chart.name)) addNetworkPlugin(cluster, this.unit, chart);
      if (cluster.preinstalled.charts.includes(chart.name)) this.#giveNamespacesOf(chart);
    }
  }

  /** A chart that is installed already has its namespace. */
  #giveNamespacesOf({ name, templates }: RenderedChart): void {
    const names = new Set(templates.flatMap(({ object }) => namespaceOf(object) ?? []));
    const objects = [...names].map((each) => standIn('v1', 'Namespace', each));
    const whole = `preinstalled chart ${name}`;
    const title = `the namespace of ${whole}`;
    this.context.cluster.given(title, standIns(objects, title), undefined, whole);
  }

  /** Argo CD renders again when an API arrives, but only selfHeal applies the difference. */
  #addCapabilities(rendered: StepDraft): void {
    const { node, unit, context } = this;
    const heals = unit.syncedBy === 'person' || healsItself(node.manifest.object);
    const start = [...rendered.links];
    for (const { chart, origin } of node.output.charts) {
      const doubt = this.#doubt;
      for (const { api, message } of chart.requires) {
        const clusterError = notGenerated(message);
        rendered.links.push(needsKind(api, { manifests: [], origin, purpose: 'rendering', clusterError, doubt }));
      }
      for (const { api, manifests } of chart.gated) {
        const link = needsKind(api, { manifests, origin, purpose: 'capabilities', doubt });
        if (heals) context.cluster.step(unit, `renders what needs ${api}`, [...start, link], { free: true });
        else rendered.links.push({ ...link, role: 'wish' });
      }
    }
  }

  /** Whether the release honours the option matters only for CRDs that this Application or its children apply. */
  #doubtOldReleases(checked: StepDraft, strict: readonly Manifest[]): void {
    const { context, node } = this;
    const below = [...context.nodes.values()].filter((other) => descendsFrom(other, node));
    const doubt = `Argo CD reads ${SKIP_DRY_RUN} in an Application's syncOptions only since 3.1; the repository does not say which runs`;
    context.cluster.later.push((inventory) => {
      for (const [api, manifests] of groupBy(strict, ({ object }) => apiOf(object))) {
        const [first] = manifests as [Manifest];
        const copies = inventory.definitions.get(groupKind(first.object)) ?? [];
        const isOwn = copies.every(({ step }) => below.some(({ manifest }) => manifest === step.unit.manifest));
        if (copies.length > 0 && isOwn)
          checked.links.push(needsKind(api, { manifests, origin: originOf(first, 'kind'), doubt }));
      }
    });
  }

  /** Neighbours of one kind are applied together, and a failure does not stop the rest of the wave. */
  #wave(wave: Wave, previous: StepDraft): StepDraft {
    const { context, node, unit } = this;
    const { cluster } = context;
    const writes: StepDraft[] = [];
    let before: Link[] = [];
    const tasks = wave.tasks.filter(({ manifest }) => this.#isJudged || isDeployer(manifest.object));
    for (const run of runsOfOneKind(tasks)) {
      const steps = run.map((task) => this.#write(task, [after(previous), ...before]));
      writes.push(...steps);
      before = steps.map(following);
      if (steps.length > 1)
        before = [following(cluster.step(unit, `has tried its ${run[0]?.manifest.object.kind} objects`, before))];
    }
    const end = cluster.step(unit, `ends ${describeWave(wave)}`, [after(previous), ...writes.map(after)], {
      doubt: this.#doubt,
    });
    markHeldUpWrites(context, node, writes);
    // The last wave is awaited only if it holds a hook; where it is the only wave, then just the hooks are.
    const hooks = wave.tasks.filter(({ isHook }) => isHook);
    const isLast = wave === node.waves.at(-1);
    const awaited = !isLast || (hooks.length > 0 && node.waves.length > 1) ? wave.tasks : hooks;
    const present = awaited.filter(({ manifest }) => !this.#isGated(manifest));
    awaitTasks(context, node, end, present);
    return end;
  }

  #write(task: SyncTask, links: Link[]): StepDraft {
    const { manifest } = task;
    const { object } = manifest;
    const isExcused = this.#excusesAll !== false || this.#isExcusedAlone(manifest);
    const traits = this.#isJudged
      ? {
          applies: [manifest],
          looksUp: isExcused && !this.#isGated(manifest) ? [manifest] : [],
          doubt: this.#doubt,
          free: this.#isGated(manifest) || undefined,
        }
      : { provides: [exists(refOf(object))] };
    const step = this.context.cluster.step(this.unit, `applies ${kindAndName(object)}`, links, traits);
    this.#writes.set(task, step);
    return step;
  }
}

function runsOfOneKind(tasks: readonly SyncTask[]): SyncTask[][] {
  const runs: SyncTask[][] = [];
  for (const task of tasks) {
    const run = runs.at(-1);
    if (run?.[0]?.manifest.object.kind === task.manifest.object.kind) run.push(task);
    else runs.push([task]);
  }
  return runs;
}
