import { posix } from 'node:path';
import { namespaceIn } from '../../../edit/files.ts';
import { type Context, type Proposal, type Repair, ruleInputOf, single } from '../../../edit/repair.ts';
import type { Manifest } from '../../../kube/object.ts';
import { dormantProvider } from '../../../rules/unapplied.ts';
import { CREATE_NAMESPACE, destinationNamespaceOf, SYNC_OPTIONS } from '../api.ts';
import { type ArgoSituation, situationsIn, withSyncOption } from './fields.ts';

const isDestination = ({ unit, reason }: ArgoSituation): boolean =>
  destinationNamespaceOf(unit.manifest.object) === reason.target.name;

export const applicationNamespace: Repair = (problem, context) => {
  const { cluster } = context;
  const situations = situationsIn(problem, cluster).filter(({ reason }) => reason.type === 'namespace');
  const [first] = situations;
  if (!first) return [];
  const isAbsent = first.fault.type === 'absent';
  if (isAbsent && dormantProvider(ruleInputOf(context), first.reason)) return [];
  const own = situations.filter(isDestination);
  const because = 'nothing is sure to create its destination first';
  const create: Proposal = () => ({
    changes: own.map(({ unit }) => withSyncOption(unit, CREATE_NAMESPACE, because)),
    partial: own.length < situations.length,
  });
  if (own.length > 0) return [create];
  // One Application declares it for all, or they would fight over it.
  const all = cluster.problems
    .flatMap((each) => situationsIn(each, cluster))
    .filter(({ fault }) => fault.link.fact === first.fault.link.fact);
  return isAbsent && !all.some(isDestination) ? declarations(context, all[0] ?? first) : [];
};

/** Proposes a Namespace beside the object, and then beside its Application. */
function declarations({ workspace: { tree }, fresh }: Context, { manifest, unit, reason }: ArgoSituation): Proposal[] {
  const { name } = reason.target;
  const foldersOf = ({ includedBy = [], origin }: Manifest): string[] =>
    (includedBy.length > 0 ? includedBy : [origin]).flatMap(({ file }) =>
      file.external ? [] : posix.dirname(file.path),
    );
  // On a running cluster it exists already, and must outlive the Application that now tracks it.
  const marks = fresh ? {} : { annotations: { [SYNC_OPTIONS]: 'Prune=false,Delete=false' } };
  return [...new Set([manifest ?? [], unit.manifest].flat().flatMap(foldersOf))].map((folder) => () => {
    const edits = namespaceIn(tree, folder, `namespace-${name}`, name, marks);
    return single(`Declare Namespace ${name} in ${folder}, because nothing that we can see creates it.`, edits);
  });
}
