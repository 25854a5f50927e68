import { type Manifest, originOf, refOf } from '../../kube/object.ts';
import { mayProvide } from '../../model/builder.ts';
import { exists, ready } from '../../model/facts.ts';
import { after, inherently } from '../../model/links.ts';
import type { Link, Unit } from '../../model/types.ts';
import type { RenderedResourceSet } from '../../render/resource-set.ts';
import { listAt, textAt, valueAt } from '../../repo/json.ts';
import { buildDefect } from '../../rules/build-error.ts';
import { waitsForAll } from './api.ts';
import { addStages } from './stages.ts';
import { type FluxContext, waitLinks } from './waits.ts';

const EARLY_KINDS = ['rbac.authorization.k8s.io/Role'];

export function addResourceSetSteps(
  context: FluxContext,
  manifest: Manifest,
  set: RenderedResourceSet,
  unit: Unit,
): void {
  const { cluster } = context;
  const { object } = manifest;
  const dependencies = listAt(object, 'spec', 'dependsOn').map((entry, index): Link => {
    const field = (name: string): string => textAt(entry, name) ?? '';
    const target = {
      apiVersion: field('apiVersion'),
      kind: field('kind'),
      namespace: field('namespace') || undefined,
      name: field('name'),
    };
    const fact = valueAt(entry, 'ready') === true && !field('readyExpr') ? ready(target) : exists(target);
    const origin = originOf(manifest, 'spec', 'dependsOn', index, 'name');
    const byHand = target.kind === 'Secret' || target.kind === 'ConfigMap' ? 'absent' : undefined;
    const reason = { type: 'dependency', target, manifests: [], origin } as const;
    return { fact, role: 'wait', category: 'object', byHand, reason };
  });
  let last = cluster.step(unit, 'renders', [inherently(exists(refOf(object))), ...dependencies]);
  if ('declined' in set) cluster.cannotSee(last, { what: unit.title, why: set.declined, origin: unit.origin });
  if ('error' in set) {
    cluster.defects.push(
      buildDefect(unit, { message: set.error, toolError: `build failed: ${set.error}`, origin: set.origin }),
    );
    mayProvide(last, `${unit.title}, which cannot be built`);
  }
  const steps = 'steps' in set ? set.steps : [];
  for (const [index, { manifests }] of steps.entries()) {
    last = addStages(context, manifest, manifests, last, EARLY_KINDS);
    // Every step but the last is awaited, whatever `wait` says.
    const isLast = index === steps.length - 1;
    if (isLast && !waitsForAll(object)) continue;
    const origin = originOf(manifest, 'spec', ...(isLast ? ['wait'] : ['steps', index, 'name']));
    const waits = waitLinks(context, manifest, manifests, origin);
    last = cluster.step(unit, 'waits for its objects', [after(last), ...waits]);
  }
  cluster.step(unit, 'is Ready', [after(last)], { provides: [ready(refOf(object))] });
}
