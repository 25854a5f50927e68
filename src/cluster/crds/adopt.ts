// Hands CRDs that exist already to a Helm release, by setting the three marks that Helm looks for and nothing else.

import { remember } from '../../base/collections.ts';
import { messageOf, UsageError } from '../../base/errors.ts';
import { definitionOf } from '../../kube/crd.ts';
import { annotationOf, isKubeObject, type KubeObject, labelOf } from '../../kube/object.ts';
import { isKeptOnUninstall, KEEP, RELEASE_NAME, RELEASE_NAMESPACE } from '../../render/chart.ts';
import { listAt, textAt, withValue } from '../../repo/json.ts';
import type { ClusterClient } from '../client.ts';
import { crdPath } from '../discovery.ts';
import { hasCode, isTransient } from '../errors.ts';
import { type ReleaseName, releaseExists } from '../releases.ts';

const MANAGED_BY = 'app.kubernetes.io/managed-by';

export interface Mark {
  readonly field: 'labels' | 'annotations';
  readonly key: string;
  readonly from?: string;
  readonly to: string;
}

export interface Adoption {
  readonly crd: string;
  /** `absent` and `owned` do not stop the install. */
  readonly state: 'absent' | 'owned' | 'adoptable' | 'refused';
  readonly why?: string;
  readonly marks: readonly Mark[];
  /** What may still go wrong afterwards. */
  readonly cautions: readonly string[];
  /** Of the object that was judged. */
  readonly resourceVersion?: string;
}

/** `templates` are the CRDs that the release renders from `templates/`. With `force`, one is taken even at a risk. */
export function planAdoption(
  client: ClusterClient,
  release: ReleaseName,
  templates: readonly KubeObject[],
  force = false,
): Promise<Adoption[]> {
  const answers = new Map<string, Promise<boolean | undefined>>();
  const plan = async (template: KubeObject): Promise<Adoption> => {
    const crd = template.metadata.name;
    const live = await client.get(crdPath(crd));
    if (!isKubeObject(live)) return { crd, state: 'absent', marks: [], cautions: [] };
    const marks = marksFor(live, release);
    if (marks.length === 0) return { crd, state: 'owned', marks, cautions: [] };
    const refuse = (why: string): Adoption => ({ crd, state: 'refused', why, marks, cautions: [] });

    const owner = otherOwnerOf(live, release);
    const title = `release ${owner?.namespace}/${owner?.name}`;
    const exists = owner ? await remember(answers, title, () => releaseExists(client, owner)) : false;
    const held = exists ? `${title} still exists` : `we may not read whether ${title} still exists`;
    if (exists !== false && !force) return refuse(held);
    const dangers = [...cautionsFor(live, template)];
    const refusal = await whyRefused(client, live, force ? [] : dangers);
    if (refusal) return refuse(refusal);
    const cautions = [
      exists !== false &&
        `${title} may still list it: its next upgrade takes it back, and its uninstall deletes it unless its chart says \`keep\``,
      ...dangers,
      await conflictWithHelm4(client, template),
    ].filter((caution) => typeof caution === 'string');
    const taken = exists === false ? `kept from ${title}, which is gone` : held;
    const why = owner ? taken : "it lacks Helm's marks";
    return { crd, state: 'adoptable', why, marks, cautions, resourceVersion: textAt(live.metadata, 'resourceVersion') };
  };
  return Promise.all(templates.map(plan));
}

/** Fails where the CRD has changed since it was judged. */
export async function adopt(client: ClusterClient, { crd, marks, resourceVersion }: Adoption): Promise<void> {
  const patch = marks.reduce((body, { field, key, to }) => withValue(body, ['metadata', field, key], to), {
    metadata: { resourceVersion },
  });
  const retryIf = (error: unknown): boolean => isTransient(error) && !hasCode(error, 409);
  try {
    await client.patch(crdPath(crd), patch, { query: { fieldManager: 'coldstart' }, retryIf });
  } catch (error) {
    throw new UsageError(`cannot adopt ${crd}: ${messageOf(error)}`, 'running this again is safe');
  }
}

function otherOwnerOf(live: KubeObject, release: ReleaseName): ReleaseName | undefined {
  const name = annotationOf(live, RELEASE_NAME);
  const namespace = annotationOf(live, RELEASE_NAMESPACE) ?? release.namespace;
  return name && (name !== release.name || namespace !== release.namespace) ? { name, namespace } : undefined;
}

function marksFor(live: KubeObject, { name, namespace }: ReleaseName): Mark[] {
  const marks: Mark[] = [
    { field: 'labels', key: MANAGED_BY, from: labelOf(live, MANAGED_BY), to: 'Helm' },
    { field: 'annotations', key: RELEASE_NAME, from: annotationOf(live, RELEASE_NAME), to: name },
    { field: 'annotations', key: RELEASE_NAMESPACE, from: annotationOf(live, RELEASE_NAMESPACE), to: namespace },
  ];
  return marks.filter(({ from, to }) => from !== to);
}

function* cautionsFor(live: KubeObject, template: KubeObject): Generator<string> {
  if (!isKeptOnUninstall(template))
    yield `the chart does not set \`${KEEP}: keep\`, so an uninstall, or a failed install that is rolled back, deletes it with all its objects`;
  const kustomization = labelOf(live, 'kustomize.toolkit.fluxcd.io/name');
  if (kustomization && annotationOf(live, 'kustomize.toolkit.fluxcd.io/prune') !== 'disabled')
    yield `Kustomization ${kustomization} may prune it: annotate it \`kustomize.toolkit.fluxcd.io/prune: disabled\` before it leaves that one`;
}

async function whyRefused(
  client: ClusterClient,
  crd: KubeObject,
  dangers: readonly string[],
): Promise<string | undefined> {
  if (crd.metadata.deletionTimestamp) return 'it is being deleted';
  return dangers.length > 0 && (await mayHaveObjects(client, crd)) ? dangers.join('; ') : undefined;
}

/** True also where we may not look. */
async function mayHaveObjects(client: ClusterClient, crd: KubeObject): Promise<boolean> {
  const { group, served: [version] = [], plural } = definitionOf(crd) ?? {};
  try {
    const page = await client.get(`/apis/${group}/${version}/${plural}`, { query: { limit: '1' } });
    return !page || listAt(page, 'items').length > 0;
  } catch (error) {
    if (hasCode(error, 403, 500)) return true;
    throw error;
  }
}

/** Helm 4 applies server side, so the marks are not enough where another writer holds a field that differs. */
async function conflictWithHelm4(client: ClusterClient, template: KubeObject): Promise<string | undefined> {
  const body = withValue(template, ['metadata', 'labels', MANAGED_BY], undefined);
  const query = { fieldManager: 'helm', dryRun: 'All' };
  try {
    await client.apply(crdPath(template.metadata.name), body, { query });
    return undefined;
  } catch (error) {
    if (hasCode(error, 409))
      return "it differs from the chart's in fields of another writer, so Helm 4 needs --force-conflicts";
    if (hasCode(error, 422)) return `the API server refuses the chart's version of it: ${error.message}`;
    if (hasCode(error, 400, 403, 500)) return undefined;
    throw error;
  }
}
