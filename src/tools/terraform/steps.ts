// `terraform apply`: one plan for the whole configuration, then each resource once those that it names have succeeded.

import { remember, uniqueBy } from '../../base/collections.ts';
import { isBuiltIn } from '../../kube/built-in.ts';
import type { KubeObject } from '../../kube/object.ts';
import { apiOf, refOf } from '../../kube/object.ts';
import type { ClusterBuilder } from '../../model/builder.ts';
import { after, awaitsHealth, needsKind } from '../../model/links.ts';
import type { Link, Step, StepDraft } from '../../model/types.ts';
import type { AppliedRelease, AppliedSource } from '../../render/applied-sources.ts';
import { unknownSource, unseenPlatform } from '../../render/applied-sources.ts';
import { commandsIn, type WrittenCommand } from '../../render/shell/commands.ts';
import { filesMentioning, isInstructions } from '../../render/shell/files.ts';
import type { TerraformResource } from '../../render/terraform/types.ts';
import type { Workspace } from '../../render/workspace.ts';
import { textAt } from '../../repo/json.ts';
import type { Origin } from '../../repo/source-file.ts';
import { renderApplied } from '../helm/install/applied.ts';
import { addCommand, contentsOfCommand, releaseRef } from '../helm/install/command-line.ts';
import type { HelmCommand } from '../helm/install/steps.ts';
import { contentsOfSources } from './contents.ts';
import type { TerraformRoot } from './roots.ts';
import { programFor } from './roots.ts';
import { provisionersOf, sourcesOfResource } from './sources.ts';
import type { TerraformPlan, TerraformUnit } from './unit.ts';
import { isOff, isOn, PLANNING, releaseWaits } from './unit.ts';

/** Of these, `objectsOfResource` gives no more than the name, which says nothing of what they run. */
const OUTLINED = /^kubernetes_(service|deployment|stateful_set|daemon_?set|job|cron_job|pod)(_v\d\w*)?$/;

export function addTerraformApply(workspace: Workspace, cluster: ClusterBuilder, root: TerraformRoot): Link[] {
  const { resources, files, inputs, secrets, unread } = root.configuration;
  cluster.tool ??= programFor(root) === 'tofu' ? 'OpenTofu' : 'Terraform';
  cluster.read({ files: [...files, ...[...inputs].flatMap((path) => root.tree.file(path) ?? [])] });
  cluster.keepSecret(secrets);
  for (const { why, origin } of unread) cluster.unseenBootstrap({ what: origin.file.path, why, origin });

  const plan = cluster.unit<TerraformPlan>({
    type: 'terraform-plan',
    title: `Plan of ${root.path}`,
    manifests: [],
    attempts: 1,
    isGroup: true,
    state: root.path === cluster.entry ? '' : root.path,
    configuration: root.configuration,
  });
  const planned = cluster.step(plan, 'is made', cluster.start);
  const run = { workspace, cluster, root, plan, planned };
  const ends = new Map<string, Link[]>();
  for (const resource of resources) {
    const named = [...resource.references, ...resource.dependsOn].flatMap((address) => ends.get(address) ?? []);
    const start = uniqueBy([after(planned), ...named], ({ fact }) => fact);
    const last = addResource(run, resource, start);
    ends.set(resource.address, last ? [after(last)] : start);
  }
  return uniqueBy([after(planned), ...[...ends.values()].flat()], ({ fact }) => fact);
}

interface TerraformRun {
  readonly workspace: Workspace;
  readonly cluster: ClusterBuilder;
  readonly root: TerraformRoot;
  readonly plan: TerraformPlan;
  readonly planned: StepDraft;
}

/** Returns its last step. A resource that puts nothing on the cluster has none. */
function addResource(run: TerraformRun, resource: TerraformResource, start: Link[]): Step | undefined {
  const { workspace, cluster, root } = run;
  const { address, type, origin, doubt } = resource;
  const sources: AppliedSource[] = OUTLINED.test(type)
    ? [unknownSource(address, 'only its name is read', `${address} ${textAt(resource.values, 'metadata', 0, 'name')}`)]
    : sourcesOfResource(resource, root);
  if (type === 'talos_machine_configuration_apply') sources.push({ type: 'platform', name: address });
  for (const source of sources) if (source.type === 'platform') addPlatform(cluster, source.name, origin);
  const scripts = provisionersOf(resource).map(({ text }) =>
    unknownSource(`a provisioner of ${address}`, 'coldstart runs no programs', text),
  );
  const applied = [...sources.filter((source) => source.type !== 'platform'), ...scripts];
  if (applied.length === 0) return undefined;
  for (const source of applied) if (source.type === 'chart') cluster.keepSecret(source.release.secrets ?? []);

  const release = type === 'helm_release' && applied[0]?.type === 'chart' ? applied[0].release : undefined;
  const { manifests, unseen, charts } = contentsOfSources(workspace, cluster, applied.slice(release ? 1 : 0), origin);
  if (doubt) unseen.push({ what: address, why: doubt, origin });
  // The kubectl provider tries once more, three seconds later.
  const attempts = type === 'kubectl_manifest' ? 2 : 1;
  const fields = {
    type: 'terraform-resource',
    title: `Resource ${address}`,
    origin,
    attempts,
    doubt,
    resource,
    plan: run.plan,
  } as const;
  const last = release
    ? addRelease(run, fields, release, start)
    : addObjects(run, cluster.unit<TerraformUnit>({ ...fields, manifests, charts, inflatesCharts: true }), start);
  if (unseen.length === 0) return last;
  const blind = cluster.step(last.unit, 'applies what cannot be read', [after(last)]);
  for (const part of unseen) cluster.cannotSee(blind, part);
  return blind;
}

/** The providers are set up from the cluster's own outputs, so it is there before any of their resources. */
function addPlatform(cluster: ClusterBuilder, name: string, origin: Origin): void {
  if (!cluster.settings.platform) cluster.unseenBootstrap({ ...unseenPlatform(name), origin });
}

function addRelease(
  { workspace, cluster }: TerraformRun,
  fields: Omit<TerraformUnit, 'manifests'>,
  release: AppliedRelease,
  start: Link[],
): Step {
  const { resource } = fields;
  const { origin, values } = resource;
  const command: HelmCommand = {
    chart: renderApplied(workspace, cluster, release, origin),
    // The provider has Helm 3 built in.
    helm: 3,
    namespace: release.namespace,
    namespaceOrigin: origin,
    createNamespace: !!release.createsNamespace,
    skipCrds: release.skipsCrds ? origin : undefined,
    wait: releaseWaits(resource),
    waitForJobs: isOn(values.wait_for_jobs),
    takeOwnership: isOn(values.take_ownership),
    noHooks: isOn(values.disable_webhooks),
    doubt: release.valuesDoubt ?? (values.postrender ? 'a post-renderer changes its objects' : undefined),
  };
  const ref = releaseRef(release.namespace, release.name);
  const unit = cluster.unit<TerraformUnit>({ ...fields, ref, release, ...contentsOfCommand(command, origin) });
  return addCommand(cluster, unit, command, start);
}

function addObjects({ workspace, cluster, planned }: TerraformRun, unit: TerraformUnit, start: Link[]): Step {
  const { manifests, resource } = unit;
  const isPlanned = resource.type === 'kubernetes_manifest';
  if (isPlanned) {
    const doubt = isTargeted(workspace)
      ? 'the repository runs Terraform with -target, which may install the CRD first'
      : undefined;
    const needs = manifests
      .filter(({ object }) => !isBuiltIn(object))
      .map((manifest) =>
        needsKind(apiOf(manifest.object), { manifests: [manifest], origin: resource.origin, purpose: PLANNING, doubt }),
      );
    if (needs.length > 0)
      planned.links.push(after(cluster.step(unit, 'looks its kind up while planning', [...cluster.start, ...needs])));
  }
  const writes = manifests.map((manifest) => {
    const { kind, metadata } = manifest.object;
    const looksUp = isPlanned && !isBuiltIn(manifest.object) ? [] : [manifest];
    return cluster.step(unit, `creates ${kind} ${metadata.name}`, start, { applies: [manifest], looksUp });
  });
  const waits = manifests
    .filter(({ object }) => isAwaited(resource, object))
    .map((manifest) => awaitsHealth(refOf(manifest.object), { manifests: [manifest], origin: resource.origin }));
  return cluster.step(unit, 'ends', [...start, ...writes.map(after), ...waits]);
}

function isAwaited({ type, values }: TerraformResource, { kind }: KubeObject): boolean {
  if (type === 'kubernetes_manifest') return !!(values.wait ?? values.wait_for) && kind !== 'Namespace';
  return type === 'kubectl_manifest' && kind === 'Deployment' && !isOff(values.wait_for_rollout);
}

const runsPart = (command: WrittenCommand): boolean =>
  command.is('terraform') && /\s--?(target|exclude)\b/.test(` ${command.rest}`);
const targeted = new WeakMap<Workspace, boolean>();

function isTargeted(workspace: Workspace): boolean {
  return remember(targeted, workspace, () =>
    ['-target', '-exclude'].some((flag) =>
      filesMentioning(workspace, flag, isInstructions).flatMap(commandsIn).some(runsPart),
    ),
  );
}
