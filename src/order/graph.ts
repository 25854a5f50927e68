import type { Fact, Link, Step } from './model.ts';

export interface FactNode<S extends Step> {
  readonly index: number;
  readonly providers: StepNode<S>[];
  readonly users: Edge<S>[];
}

export interface StepNode<S extends Step> {
  readonly index: number;
  readonly step: S;
  readonly edges: Edge<S>[];
  readonly provides: FactNode<S>[];
}

export interface Edge<S extends Step> {
  readonly index: number;
  readonly from: StepNode<S>;
  readonly to: FactNode<S>;
  readonly link: S['links'][number];
  readonly assumed: boolean;
  /** A conflict turns into a need once it is known to arise in every order. */
  role: Link['role'] | 'conflict';
  /** Set aside, so that what lies behind it can be judged too. */
  waived?: 'fault' | 'by-hand';
}

export type Binds = (edge: Pick<Edge<Step>, 'role'>) => boolean;

export const roleOf = ({ once, role }: Link): Edge<Step>['role'] => (once ? 'conflict' : role);

export const holdsBackStart: Binds = ({ role }) => role === 'wait' || role === 'sequence';
export const holdsBackForEver: Binds = ({ role }) => role === 'wait' || role === 'need';
export const holdsBackFirstRun: Binds = ({ role }) => role === 'wait' || role === 'sequence' || role === 'need';

/** It holds its step back in the first run, and has not been set aside. */
export const stillHoldsBack = <S extends Step>(edge: Edge<S>): boolean => !edge.waived && holdsBackFirstRun(edge);

/** Steps and facts, linked both ways. */
export class Graph<S extends Step> {
  readonly steps: StepNode<S>[];
  readonly edges: Edge<S>[] = [];
  readonly #facts = new Map<Fact, FactNode<S>>();

  constructor(steps: readonly S[]) {
    this.steps = steps.map((step, index) => ({ index, step, edges: [], provides: [] }));
    for (const node of this.steps) {
      for (const fact of new Set(node.step.provides)) {
        const provided = this.fact(fact);
        provided.providers.push(node);
        node.provides.push(provided);
      }
    }
    for (const node of this.steps) for (const link of node.step.links) this.#connect(node, link);
  }

  get factCount(): number {
    return this.#facts.size;
  }

  fact(fact: Fact): FactNode<S> {
    let node = this.#facts.get(fact);
    if (!node) {
      node = { index: this.#facts.size, providers: [], users: [] };
      this.#facts.set(fact, node);
    }
    return node;
  }

  #connect(from: StepNode<S>, link: Link): void {
    const to = this.fact(link.assumed ?? link.fact);

    const edge: Edge<S> = {
      index: this.edges.length,
      from,
      to,
      link,
      assumed: !!link.assumed,
      role: roleOf(link),
      waived: undefined,
    };
    from.edges.push(edge);
    to.users.push(edge);
    this.edges.push(edge);
  }
}
