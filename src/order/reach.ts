import type { Edge, Graph, StepNode } from './graph.ts';
import type { Step } from './model.ts';

/** The least fixpoint from the empty cluster: what comes up if the edges that `binds` picks hold their steps back. */
export class Reach<S extends Step> {
  readonly order: StepNode<S>[];
  readonly #unmet: Int32Array;
  /** By index: 1 for a fact that holds, and for an edge that still holds its step back. */
  readonly #held: Uint8Array;
  readonly #open: Uint8Array;
  #spread = 0;

  constructor(graph: Graph<S>, binds: (edge: Edge<S>) => boolean) {
    this.#unmet = new Int32Array(graph.steps.length);
    this.#held = new Uint8Array(graph.factCount);
    this.#open = new Uint8Array(graph.edges.length);
    for (const { index, from } of graph.edges.filter(binds)) {
      this.#open[index] = 1;
      this.#unmet[from.index] = (this.#unmet[from.index] ?? 0) + 1;
    }
    this.order = graph.steps.filter((node) => this.has(node));
    this.#propagate();
  }

  has(node: StepNode<S>): boolean {
    return this.#unmet[node.index] === 0;
  }

  /** Whether the edge still holds its step back. */
  isOpen(edge: Edge<S>): boolean {
    return this.#open[edge.index] === 1;
  }

  release(edge: Edge<S>): void {
    this.#close(edge);
    this.#propagate();
  }

  #close(edge: Edge<S>): void {
    if (!this.isOpen(edge)) return;
    this.#open[edge.index] = 0;
    const unmet = (this.#unmet[edge.from.index] ?? 0) - 1;
    this.#unmet[edge.from.index] = unmet;
    if (unmet === 0) this.order.push(edge.from);
  }

  #propagate(): void {
    for (let node = this.order[this.#spread]; node; node = this.order[++this.#spread]) {
      for (const fact of node.provides) {
        if (this.#held[fact.index]) continue;
        this.#held[fact.index] = 1;
        for (const edge of fact.users) this.#close(edge);
      }
    }
  }
}
