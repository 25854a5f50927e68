import { describe, type Manifest, type ObjectRef, originOf, refOf } from '../kube/object.ts';
import { CAN_NEVER, claim } from '../model/claim.ts';
import { either } from '../model/help.ts';
import type { Defect, Unit } from '../model/types.ts';
import { valueAt } from '../repo/json.ts';
import { defineRule, stuck } from './rule.ts';

export const projectForbids = defineRule({
  id: 'project-forbids',
  summary: 'An AppProject does not permit what its Application applies',
});

/** What a project does not permit. */
export interface Forbidden extends Pick<Defect, 'origin' | 'clusterError' | 'doubt'> {
  readonly type: keyof typeof SUBJECTS;
  /** The URL, the kind or the namespace. */
  readonly name: string;
  /** The project's list that would have to change. */
  readonly field: string;
  readonly objects?: readonly ObjectRef[];
}

const SUBJECTS = {
  repository: (url: string): string => `the repository ${url}`,
  destination: (namespace: string): string => `its destination${namespace && `, namespace ${namespace}`}`,
  kind: (kind: string): string => `the kind ${kind}`,
  namespace: (namespace: string): string => `namespace ${namespace}`,
};

export function forbiddenDefect(unit: Unit, project: Manifest, forbidden: Forbidden): Defect {
  const { type, name, field, objects = [], ...details } = forbidden;
  const start = stuck(projectForbids, unit);
  const ref = refOf(project.object);
  return {
    ...start,
    ...details,
    objects: [...objects, ...start.objects],
    message: claim`${unit.title} ${CAN_NEVER} sync: project ${ref.name} does not permit ${SUBJECTS[type](name)}`,
    commonCause: `${ref.name} ${field}`,
    isCausedElsewhere: true,
    label: `not permitted: ${SUBJECTS[type](name)}`,
    related: [{ label: `${field} of ${describe(ref)}`, origin: originOf(project, 'spec', field) }],
    cause:
      field === 'clusterResourceWhitelist' && !valueAt(project.object, 'spec', field)
        ? 'A project with no clusterResourceWhitelist permits no cluster-scoped kind, not even a Namespace.'
        : undefined,
    help: either(
      `if that is meant to be allowed, change ${field} of the project`,
      'give the Application another project',
    ),
  };
}
