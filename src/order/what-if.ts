import { type Edge, type FactNode, type Graph, holdsBackStart, type StepNode, stillHoldsBack } from './graph.ts';
import type { Step } from './model.ts';
import { Reach } from './reach.ts';

/** What can still happen in the first run while some steps have not succeeded. */
export interface Without<S extends Step> {
  holds(fact: FactNode<S>): boolean;
  succeeds(node: StepNode<S>): boolean;
  /** `counts` picks the waits that are looked at. */
  starts(node: StepNode<S>, counts?: (edge: Edge<S>) => boolean): boolean;
}

const WORD = 32;
/** How many facts `isPlainlyBefore` looks at. */
const NEARBY = 48;

/** Answers "what if these steps were removed?", for 32 sets of steps in each pass over the graph. */
export class WhatIf<S extends Step> {
  readonly order: readonly StepNode<S>[];
  readonly #binding: FactNode<S>[][];

  constructor(private readonly graph: Graph<S>) {
    this.order = new Reach(graph, stillHoldsBack).order;
    this.#binding = graph.steps.map((node) => node.edges.filter(stillHoldsBack).map((edge) => edge.to));
  }

  /** Each question, with the world in which the steps that `removed` gives never succeed. */
  *worlds<Question>(
    questions: readonly Question[],
    removed: (question: Question) => readonly StepNode<S>[],
  ): Generator<[Question, Without<S>]> {
    for (let first = 0; first < questions.length; first += WORD) {
      const batch = questions.slice(first, first + WORD);
      const { steps, facts } = this.#spread(batch.map(removed));
      for (const [bit, question] of batch.entries()) {
        const isSet = (words: Int32Array, index: number): boolean => (((words[index] ?? 0) >>> bit) & 1) === 1;
        const holds = (fact: FactNode<S>): boolean => isSet(facts, fact.index);
        const starts: Without<S>['starts'] = (node, counts = () => true) =>
          node.edges.every((edge) => edge.waived || !holdsBackStart(edge) || !counts(edge) || holds(edge.to));
        yield [question, { holds, starts, succeeds: (node) => isSet(steps, node.index) }];
      }
    }
  }

  /** Each item, with the world in which no provider of its fact succeeds. Items with one fact share a world. */
  *withoutFact<Item>(items: readonly Item[], factOf: (item: Item) => FactNode<S>): Generator<[Item, Without<S>]> {
    const byFact = new Map(items.map((item): [FactNode<S>, Item[]] => [factOf(item), []]));
    for (const item of items) byFact.get(factOf(item))?.push(item);
    for (const [[, group], world] of this.worlds([...byFact], ([fact]) => fact.providers)) {
      for (const item of group) yield [item, world];
    }
  }

  /** A short walk back from the step settles most needs, and spares them a place in a pass. */
  isPlainlyBefore(fact: FactNode<S>, node: StepNode<S>): boolean {
    const sure = new Set(node.edges.filter((edge) => !edge.waived && holdsBackStart(edge)).map((edge) => edge.to));
    let looked = 0;
    for (const earlier of sure) {
      if (earlier === fact) return true;
      if (++looked > NEARBY) return false;
      const [provider, another] = earlier.providers;
      if (!provider || another) continue;
      if (fact.providers.length <= NEARBY && fact.providers.includes(provider)) return true;
      for (const further of this.#binding[provider.index]?.slice(0, NEARBY) ?? []) sure.add(further);
    }
    return false;
  }

  /** Bit n of a node's word: it is reached without the steps of set n. */
  #spread(sets: readonly (readonly StepNode<S>[])[]): { steps: Int32Array; facts: Int32Array } {
    const count = this.graph.steps.length;
    const allowed = new Int32Array(count).fill(-1);
    sets.forEach((set, bit) => {
      for (const { index } of set) allowed[index] = (allowed[index] ?? 0) & ~(1 << bit);
    });
    const steps = new Int32Array(count);
    const facts = new Int32Array(this.graph.factCount);
    // 1 for a step that was visited and is not in the queue again.
    const idle = new Uint8Array(count);
    const queue = [...this.order];
    for (const node of queue) {
      idle[node.index] = 1;
      const word = (allowed[node.index] ?? 0) & commonBits(facts, this.#binding[node.index]);
      if (word === steps[node.index]) continue;
      steps[node.index] = word;
      for (const fact of node.provides) {
        const before = facts[fact.index] ?? 0;
        if ((before | word) === before) continue;
        facts[fact.index] = before | word;
        for (const { from } of fact.users) {
          if (!idle[from.index]) continue;
          idle[from.index] = 0;
          queue.push(from);
        }
      }
    }
    return { steps, facts };
  }
}

function commonBits(words: Int32Array, nodes: readonly { readonly index: number }[] = []): number {
  let common = -1;
  for (const { index } of nodes) common &= words[index] ?? 0;
  return common;
}
