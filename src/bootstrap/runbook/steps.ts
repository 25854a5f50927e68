// The commands of a bootstrap, as steps that a person can follow.

import { groupBy, uniqueBy } from '../../base/collections.ts';
import { listed } from '../../base/words.ts';
import { isBuiltInGroup } from '../../kube/built-in.ts';
import type { ObjectRef } from '../../kube/object.ts';
import { describe, groupKind, groupOf, keyOf, qualifiedKind } from '../../kube/object.ts';
import { pathOfSource } from '../../render/applied-sources.ts';
import { inFolder, isPlainName, isPlainWord, readable } from '../../render/placeholders.ts';
import type { ClusterBootstrap } from '../index.ts';
import type { BootstrapStep, CreatedPart } from '../provide.ts';
import type { DeletingCommand } from '../reader.ts';
import { UNTIL_IT_SUCCEEDS } from '../shell/polling.ts';
import { defines, objectsOf, partsOf } from './choose.ts';
import type { RecoveryStep } from './step.ts';

const OBJECTS_SHOWN = 4;

export const createsCluster = ({ commands, makesCluster }: ClusterBootstrap): boolean =>
  !!makesCluster ||
  commands.some(({ effects, applies }) => effects?.makesCluster || applies.some(({ type }) => type === 'platform'));

/** `laterCrds` are those that the engine applies. */
export function stepsOfBootstraps(
  bootstraps: readonly ClusterBootstrap[],
  laterCrds: readonly ObjectRef[],
): RecoveryStep[] {
  // A script that runs Terraform has that step in its own place.
  const rootRunBy = (command: BootstrapStep): ClusterBootstrap | undefined =>
    bootstraps.find((each) => each.reader.isRunBy?.(each, command));
  const all = bootstraps.flatMap(({ commands }) => commands);
  const called = new Set(all.map(rootRunBy));
  return bootstraps.flatMap((bootstrap) => {
    if (called.has(bootstrap)) return [];
    const { start, commands, guess } = bootstrap;
    const whole = start && inFolder(start.folder, start.text);
    const isByCommand = commands.every(({ text }) => text) || (!start && commands.some(({ text }) => text));
    const steps: RecoveryStep[] = isByCommand
      ? commands.map((command) => stepOfCommand(command, rootRunBy(command)))
      : [stepOfWhole(bootstrap, whole)];
    const deletions = bootstrap.deletions ?? [];
    const isWholeSafe = deletions.every(({ doubt }) => doubt);
    const isIn = (step: RecoveryStep, { origin }: DeletingCommand): boolean => !isByCommand || origin === step.origin;
    const others = whole && isByCommand ? deletions.filter((each) => !steps.some((step) => isIn(step, each))) : [];
    return steps.map((step, index) => ({
      ...step,
      details: [
        ...deletionWarning(
          'This',
          deletions.filter((each) => isIn(step, each)),
        ),
        ...deletionWarning(`Started whole, ${bootstrap.title} also`, index === 0 ? others : []),
        ...(isByCommand ? earlyKindWarnings(commands[index], all, laterCrds) : []),
        ...(step.details ?? []),
        ...(guess && index === 0 ? [`Make sure that ${bootstrap.title} is current: ${guess}.`] : []),
      ],
      whole:
        index === 0 && whole && isWholeSafe && whole !== step.command
          ? { command: whole, count: steps.length }
          : undefined,
    }));
  });
}

function deletionWarning(subject: string, deletions: readonly DeletingCommand[]): string[] {
  if (deletions.length === 0) return [];
  const sure = deletions.filter(({ doubt }) => !doubt);
  const shown = sure.length > 0 ? sure : deletions;
  const names = new Set(shown.map(({ title }) => `\`${title}\``));
  const files = new Set(shown.map(({ origin }) => origin.file.path));
  const verb = sure.length > 0 ? 'runs' : 'may run';
  return [
    `${subject} ${verb} ${listed(names, names.size)} (in ${listed(files)}), which can DELETE DATA that outlived the cluster or was restored.`,
  ];
}

/** A bootstrap is not judged, but whoever follows it should know that a command is going to fail. */
function earlyKindWarnings(
  command: BootstrapStep | undefined,
  all: readonly BootstrapStep[],
  laterCrds: readonly ObjectRef[],
): string[] {
  if (!command) return [];
  const custom = uniqueBy(
    objectsOf([command]).filter(({ apiVersion }) => !isBuiltInGroup(apiVersion)),
    groupKind,
  );
  const definerOf = (ref: ObjectRef): number =>
    all.findIndex((each) => objectsOf([each]).some((crd) => defines(crd, ref)));
  const early = custom.filter((ref) => definerOf(ref) > all.indexOf(command)).map(({ kind }) => kind);
  const late = custom
    .filter((ref) => definerOf(ref) < 0 && laterCrds.some((crd) => defines(crd, ref)))
    .map(({ kind }) => kind);
  const unless = all.slice(0, all.indexOf(command) + 1).some(({ unseen }) => unseen.length > 0);
  return [
    early.length > 0 &&
      `The CRD of ${listed(early)} comes in a later step, so expect an error, and run this again after that one.`,
    late.length > 0 &&
      `No step is known to provide the CRD of ${listed(late)}, which comes up later. Expect an error for those objects${unless ? ', unless something not seen provides it' : ''}.`,
  ].filter((warning) => warning !== false);
}

function stepOfCommand(command: BootstrapStep, called?: ClusterBootstrap): RecoveryStep {
  const { title, text = '', folder, origin, doubt, polls, effects } = command;
  const repeated = command.repeated ?? (effects?.waits ? UNTIL_IT_SUCCEEDS : undefined);
  const contents = contentsOfCommands([command, ...(called?.commands ?? [])]);
  const paths = command.applies.flatMap((source) =>
    source.type === 'helmfile' ? source.path : (pathOfSource(source) ?? []),
  );
  return {
    ...contents,
    title: polls
      ? `Wait for the answer to \`${title}\``
      : `Run \`${title}\`${paths.length > 0 ? ` on ${readable(listed(paths, 2))}` : ''}`,
    command: text ? inFolder(readable(folder), text) : undefined,
    origin,
    details: [
      ...contents.details,
      ...(repeated ? [`Run it ${repeated}.`] : []),
      ...(doubt ? [`It may not be needed: ${doubt}.`] : []),
    ],
    check: contents.check ?? effects?.check,
    needs: [...(called?.start?.needs ?? []), ...contents.needs],
  };
}

/** Its parts do not run by themselves. */
function stepOfWhole(bootstrap: ClusterBootstrap, command?: string): RecoveryStep {
  const { title, commands, start, origin, reader } = bootstrap;
  const contents = contentsOfCommands(commands);
  const isOnNodes = !command && reader.isAppliedByNodes;
  return {
    ...contents,
    title: isOnNodes ? `Start the nodes with ${title}` : `Run ${title}`,
    command,
    details: [
      ...(createsCluster(bootstrap) ? ['It creates the cluster; point your kubeconfig at that before the check.'] : []),
      ...(start?.source ? [`The command is that of ${start.source}.`] : []),
      ...contents.details,
    ],
    origin: origin ?? commands[0]?.origin,
    needs: [...(start?.needs ?? []), ...contents.needs],
  };
}

function contentsOfCommands(
  commands: readonly BootstrapStep[],
): Required<Pick<RecoveryStep, 'details' | 'secrets' | 'needs'>> & Pick<RecoveryStep, 'check'> {
  const roleOf = ({ release, isRelease }: CreatedPart): string =>
    release?.onlyCrds ? 'crds' : isRelease ? 'release' : 'objects';
  const byRole = groupBy(partsOf(commands), roleOf);
  const releases = (byRole.get('release') ?? []).flatMap(({ release }) => release ?? []);
  const crdCharts = byRole.get('crds') ?? [];
  const objects = uniqueBy(
    (byRole.get('objects') ?? []).flatMap((part) => part.objects),
    keyOf,
  );
  const unseen = commands.flatMap((each) => each.unseen).filter(({ partOf }) => !partOf);
  const all = (names: readonly string[]): string => listed(names.map(readable), names.length);
  const details = [
    crdCharts.length > 0 && `It applies only the CRDs of ${all(crdCharts.map(({ chart = '' }) => chart))}.`,
    releases.length > 0 && `It installs ${all(releases.map(({ name }) => name))}.`,
    objects.length > 0 && `It creates ${summaryOfObjects(objects)}.`,
    unseen.length > 0 && `Not seen: ${listed(unseen.map(({ what, why }) => `${what} (${why})`))}.`,
  ];
  const lastRelease = releases.filter(isPlainName).at(-1);
  const checks = [
    ...objectChecks([...objects, ...crdCharts.flatMap((part) => part.objects.slice(0, 1))]),
    lastRelease && `helm status --namespace=${lastRelease.namespace} ${lastRelease.name}`,
  ].filter(Boolean);
  return {
    details: details.filter((detail) => detail !== false),
    check: checks.join(' &&\n  ') || undefined,
    needs: commands.flatMap(({ needs }) => needs),
    // Terraform makes up the values that it needs nothing from outside for.
    secrets: commands
      .filter(({ text, needs }) => text || needs.length > 0)
      .flatMap(({ creates, needs, origin }) =>
        creates.flatMap(({ secrets }) => secrets.map((ref) => ({ ref, from: needs, origin }))),
      ),
  };
}

/** Secrets and roots are named, and of the rest the kinds are counted. */
function summaryOfObjects(objects: readonly ObjectRef[]): string {
  const phrases = [...groupBy(objects, ({ kind }) => kind)].flatMap(([kind, same]) =>
    same.length === 1 || /^(Secret|Namespace|Application(Set)?)$/.test(kind)
      ? same.map(describe)
      : `${same.length} ${kind} objects`,
  );
  return listed(phrases, 8);
}

/** A few of the objects stand for all. Jobs and Pods may be gone by then. */
function objectChecks(objects: readonly ObjectRef[]): string[] {
  const rank = ({ kind }: ObjectRef): number =>
    ['Deployment', 'DaemonSet', 'CustomResourceDefinition', 'Secret'].indexOf(kind);
  const shown = objects
    .filter(
      (ref) =>
        [ref.kind, ref.name, ref.namespace, groupOf(ref.apiVersion) || 'core'].every(isPlainWord) &&
        !/^(Job|Pod)$/.test(ref.kind),
    )
    .sort((left, right) => rank(right) - rank(left))
    .slice(0, OBJECTS_SHOWN);

  return [
    ...groupBy(shown, ({ kind, namespace }) => (kind === 'CustomResourceDefinition' ? undefined : (namespace ?? ''))),
  ].map(([namespace, same]) =>
    namespace === undefined
      ? `kubectl wait --for=condition=Established ${same.map(({ name }) => `crd/${name}`).join(' ')}`
      : `kubectl get ${namespace && `--namespace=${namespace} `}${same.map((ref) => `${qualifiedKind(ref)}/${ref.name}`).join(' ')}`,
  );
}
