import { components } from './components.ts';
import type { Edge, FactNode, Graph, StepNode } from './graph.ts';
import type { Step } from './model.ts';
import { Reach } from './reach.ts';

/** A loop of edges, starting with the one that is blamed. */
export type Cycle<S extends Step> = readonly [Edge<S>, ...Edge<S>[]];

/** In a large tangle, only this many suspects are compared for the best one to blame. */
const SUSPECTS_COMPARED = 24;

/**
 * Finds each cycle that waits on nothing outside itself, waives one edge of it and goes on, until everything comes
 * up. Every fact that `binds` leads to must have a provider. Cycles that a person is meant to break are not returned.
 */
export function breakCycles<S extends Step>(graph: Graph<S>, binds: (edge: Edge<S>) => boolean): Cycle<S>[] {
  const reach = new Reach(graph, (edge) => !edge.waived && binds(edge));
  const cycles: Cycle<S>[] = [];
  const work: { members: StepNode<S>[]; tangled: boolean }[] = [{ members: graph.steps, tangled: false }];
  for (let item = work.pop(); item; item = work.pop()) {
    const members = item.members.filter((node) => !reach.has(node));
    if (members.length === 0) continue;
    if (!item.tangled || members.length < item.members.length) {
      for (const tangle of tanglesOf(members, reach).reverse()) work.push({ members: tangle, tangled: true });
      continue;
    }
    const cycle = bestCycle(members, reach);
    const [blamed] = cycle;
    const byHand = blamed.link.byHand === 'circular';
    if (!byHand) cycles.push(cycle);
    // Nobody knows which wait of a cycle is the wrong one, so no later fault may rest on any of them.
    const waived =
      suspicion(blamed) === SUSPICION.wait ? cycle.filter((edge) => suspicion(edge) === SUSPICION.wait) : [blamed];
    for (const edge of waived) edge.waived = byHand ? 'by-hand' : 'fault';
    for (const edge of waived) reach.release(edge);
    work.push({ members, tangled: false });
  }
  return cycles.filter((cycle) => !restoreIfMet(graph, binds, cycle));
}

/**
 * A fault that was found later may lie on the cycle, or hold up another provider of one of its facts. If the need is
 * met with that set aside, it is no fault of its own.
 */
function restoreIfMet<S extends Step>(graph: Graph<S>, binds: (edge: Edge<S>) => boolean, cycle: Cycle<S>): boolean {
  const [need] = cycle;
  const mayBeOpen = (edge: Edge<S>): boolean => edge.to.providers.length > 1 || (edge !== need && !!edge.waived);
  if (need.role !== 'need' || !cycle.some(mayBeOpen)) return false;
  const isMet = new Reach(graph, (edge) => (edge === need || !edge.waived) && binds(edge)).has(need.from);
  if (isMet) need.waived = undefined;
  return isMet;
}

/** Groups of steps that wait for each other, each after those it waits for. */
function tanglesOf<S extends Step>(members: StepNode<S>[], reach: Reach<S>): StepNode<S>[][] {
  const inside = new Set(members);
  // Facts are nodes too, so that many users and many providers of one fact do not multiply.
  const next = (node: StepNode<S> | FactNode<S>): (StepNode<S> | FactNode<S>)[] =>
    'step' in node
      ? node.edges.filter((edge) => reach.isOpen(edge)).map((edge) => edge.to)
      : node.providers.filter((provider) => inside.has(provider));
  return components(members, next)
    .filter((component) => component.length > 1)
    .map((component) => component.filter((node) => 'step' in node).sort((left, right) => left.index - right.index));
}

/** Which edge of a cycle is blamed, the highest first. */
const SUSPICION = { inherent: 0, wait: 1, assumedWait: 2, assumedNeed: 3, need: 4, byHand: 5 };

function suspicion<S extends Step>({ link, role, assumed }: Edge<S>): number {
  if (link.byHand === 'circular') return SUSPICION.byHand;
  if (role === 'need') return assumed ? SUSPICION.assumedNeed : SUSPICION.need;
  if (link.inherent || role === 'sequence') return SUSPICION.inherent;
  return assumed ? SUSPICION.assumedWait : SUSPICION.wait;
}

function bestCycle<S extends Step>(members: StepNode<S>[], reach: Reach<S>): Cycle<S> {
  const inside = new Set(members);
  const open = (edge: Edge<S>): boolean => reach.isOpen(edge) && inside.has(edge.from);
  const edges = members
    .flatMap((node) => node.edges)
    .filter((edge) => open(edge) && edge.to.providers.some((provider) => inside.has(provider)))
    .sort((left, right) => suspicion(right) - suspicion(left));
  const [first] = edges;
  if (!first) throw new Error('a tangle has no edge');
  if (first.role === 'need' && suspicion(first) !== SUSPICION.byHand) {
    // A need that closes a cycle all by itself is at fault whatever becomes of the other needs.
    for (const need of edges.filter((edge) => edge.role === 'need').slice(0, SUSPECTS_COMPARED)) {
      const cycle = shortestCycle(need, (edge) => open(edge) && edge.role !== 'need');
      if (cycle) return cycle;
    }
  }
  return edges
    .filter((edge) => suspicion(edge) === suspicion(first))
    .slice(0, SUSPECTS_COMPARED)
    .map((edge): Cycle<S> => shortestCycle(edge, open) ?? [edge])
    .reduce((best, cycle) => (cycle.length < best.length ? cycle : best));
}

function shortestCycle<S extends Step>(start: Edge<S>, usable: (edge: Edge<S>) => boolean): Cycle<S> | undefined {
  const before = new Map<Edge<S>, Edge<S>>();
  const seen = new Set<StepNode<S> | FactNode<S>>([start.to]);
  const cycleTo = (last: Edge<S>): Cycle<S> => {
    const rest: Edge<S>[] = [];
    for (let at = last; at !== start; at = before.get(at) ?? start) rest.push(at);
    return [start, ...rest.reverse()];
  };
  const queue = [start];
  for (const edge of queue) {
    for (const provider of edge.to.providers) {
      if (provider === start.from) return cycleTo(edge);
      if (seen.has(provider)) continue;
      seen.add(provider);
      for (const onward of provider.edges) {
        if (seen.has(onward.to) || !usable(onward)) continue;
        seen.add(onward.to);
        before.set(onward, edge);
        queue.push(onward);
      }
    }
  }
  return undefined;
}
