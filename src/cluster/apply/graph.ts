import { addTo, reachableFrom } from '../../base/collections.ts';
import type { ObjectRef } from '../../kube/object.ts';
import type { ClusterModel } from '../../model/cluster.ts';
import type { Fact } from '../../model/facts.ts';
import type { Link, Step } from '../../model/types.ts';
import { Graph, type StepNode } from '../../order/graph.ts';
import type { ApplyTask, Wait } from './types.ts';

/** The model seen from the objects to apply: which of them stand behind a fact, and what each must come after. */
export class TaskGraph {
  readonly #graph: Graph<Step>;
  readonly #nodes: Map<Step, StepNode<Step>>;
  /** What a task can only follow: the tasks it waits for, and those that make its waits come true. */
  readonly #earlier = new Map<ApplyTask, ApplyTask[]>();

  constructor(
    readonly model: ClusterModel,
    private readonly tasks: ReadonlyMap<Step, ApplyTask>,
  ) {
    this.#graph = new Graph(model.steps);
    this.#nodes = new Map(this.#graph.steps.map((node) => [node.step, node]));
  }

  find(ref: ObjectRef): ApplyTask | undefined {
    return this.model.inventory.find(ref).flatMap(({ step }) => this.tasks.get(step) ?? [])[0];
  }

  ofKind(type: string): ApplyTask[] {
    return this.model.inventory.ofKind(type).flatMap(({ step }) => this.tasks.get(step) ?? []);
  }

  /** The known providers of a link, or else the steps that are assumed to meet it. */
  providersOf(step: Step, link: Link): Step[] {
    const edge = this.#nodes.get(step)?.edges.find((each) => each.link === link);
    return edge?.to.providers.map((node) => node.step) ?? [];
  }

  /** The object whose controller does the work of a background step. */
  sourceOf(step: Step): ApplyTask | undefined {
    const source = step.subject && this.model.inventory.find(this.model.inventory.refOf(step.subject))[0]?.step;
    return this.tasks.get(step) ?? (source && source !== step ? this.sourceOf(source) : undefined);
  }

  /** The tasks that the cluster needs in order to make a fact true, following its own work back. */
  behindFact(fact: Fact): ApplyTask[] {
    return this.behind(this.#graph.fact(fact).providers.map((node) => node.step));
  }

  behind(steps: readonly Step[]): ApplyTask[] {
    const seen = new Set(steps);
    for (const step of seen) {
      for (const { link, assumed, to } of this.tasks.has(step) ? [] : (this.#nodes.get(step)?.edges ?? [])) {
        // Any controller may create an object, so following that guess would make everything a need.
        if (link.once || (assumed && link.category === 'object')) continue;
        for (const provider of to.providers) seen.add(provider.step);
      }
    }
    return [...seen].flatMap((step) => this.tasks.get(step) ?? []);
  }

  /** These tasks and all that must come before them. */
  upTo(tasks: readonly ApplyTask[]): Set<ApplyTask> {
    return reachableFrom(tasks, (task) => this.#earlier.get(task) ?? []);
  }

  /** `through` are the further tasks without which the wait would never end. */
  add(task: ApplyTask, wait: Wait, through: readonly ApplyTask[] = []): void {
    task.waits.push(wait);
    for (const earlier of 'on' in wait ? [wait.on, ...through] : through) addTo(this.#earlier, task, earlier);
  }

  /** Adds a wait unless it would close a cycle. */
  prefer(task: ApplyTask, wait: Wait & { on: ApplyTask }, through: readonly ApplyTask[] = []): void {
    if (!this.upTo([wait.on, ...through]).has(task)) this.add(task, wait, through);
  }
}
