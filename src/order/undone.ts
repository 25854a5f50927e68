// A unit that removes what a failed attempt wrote provides it to others only for a moment.
import type { Cycle } from './cycles.ts';
import { breakCycles } from './cycles.ts';
import { type Edge, Graph, holdsBackForEver } from './graph.ts';
import type { Fact, Step } from './model.ts';
import type { Race } from './races.ts';

/** A cycle of the graph's own edges, and the step on it whose writes are removed. */
export interface UndoneCycle<S extends Step> {
  readonly cycle: Cycle<S>;
  readonly undone: S;
}

/** The fact that makes an edge's fact last, where another unit's step provides it and may take it back. */
function keeperOf<S extends Step>({ from, to }: Edge<S>): Fact | undefined {
  const fact = to.providers[0]?.step.keptIf?.fact;
  return to.providers.every(({ step }) => step.keptIf?.fact === fact && step.unit !== from.step.unit)
    ? fact
    : undefined;
}

/** The cycles that show once every race is lost, and no attempt is lucky enough to meet what is there for a moment. */
export function undoneCycles<S extends Step>(graph: Graph<S>, races: readonly Race<S>[]): UndoneCycle<S>[] {
  const lost = new Set(races.filter(({ type }) => type === 'race').map(({ edge }) => edge));
  if (![...lost].some(({ from }) => from.step.keptIf)) return [];
  const unlucky = new Graph(
    graph.steps.map(({ step, edges }) => ({
      ...step,
      links: edges.map((edge) => ({ ...edge.link, fact: keeperOf(edge) ?? edge.link.fact })),
    })),
  );
  const originalOf = ({ index }: { index: number }): Edge<S> => graph.edges[index] as Edge<S>;
  for (const edge of unlucky.edges) {
    edge.role = lost.has(originalOf(edge)) ? 'need' : originalOf(edge).role;
    edge.waived = originalOf(edge).waived;
  }
  return breakCycles(unlucky, holdsBackForEver).flatMap(([first, ...rest]) => {
    const cycle = [originalOf(first), ...rest.map(originalOf)] as const;
    const undone = cycle.find(keeperOf)?.to.providers[0]?.step;
    return undone ? { cycle, undone } : [];
  });
}
