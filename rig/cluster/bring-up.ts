// One cluster's life: it starts empty, and takes each commit once it has come to rest on the one before.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stateOf } from '../audit/state.ts';
import { ArgoCd } from '../engines/argocd.ts';
import type { Context } from '../engines/engine.ts';
import { Flux } from '../engines/flux.ts';
import { applyOperatorCrds, usesOperator } from '../engines/flux-operator.ts';
import { textOf } from '../files.ts';
import { Node } from '../stand-ins/node.ts';
import { Workloads } from '../stand-ins/workloads.ts';
import {
  type Ending,
  type Job,
  type Json,
  type KubeObject,
  type Outcome,
  type Report,
  RUN_FIRST,
  type Site,
} from '../types.ts';
import { idOf } from './api.ts';
import { census, everythingOn, groundworkIn, lossesBetween } from './census.ts';
import { startApiServer, startControllerManager } from './control-plane.ts';
import { Holds, podsOf } from './holds.ts';
import { Journal } from './journal.ts';
import type { Programs } from './programs.ts';
import { firstRequestsOf, providersWrittenSince } from './proxy.ts';
import { type Cluster, settle, unitsDown } from './settle.ts';

const PROVIDES = /CustomResourceDefinition|WebhookConfiguration|Namespace\b|Secret|ConfigMap/g;

const byName = (entries: [string, string[]][]) => (entries.length > 0 ? Object.fromEntries(entries.sort()) : undefined);
const unlessEmpty = (list: string[]) => (list.length > 0 ? list : undefined);

export async function startCluster(site: Site, programs: Programs, job: Job): Promise<Cluster> {
  programs.output('cp', ['-r', '--sparse=always', join(site.prepared, 'etcd'), 'etcd']);
  const api = await startApiServer(site, programs, 'etcd');
  const repositoryText = textOf(job.commits);
  await startControllerManager(programs, api, repositoryText);
  const journal = new Journal();
  journal.rename(site.work, '');
  const note = (object: KubeObject) => journal.noteProgress(idOf(object));
  api.watch('/api/v1/namespaces', note);
  api.watch('/apis/apiextensions.k8s.io/v1/customresourcedefinitions', note);
  const secrets = api.watch('/api/v1/secrets', (secret) => secret.type === 'helm.sh/release.v1' || note(secret));
  const context: Context = { site, job, api, programs, journal, repositoryText, secrets };
  if (usesOperator(repositoryText)) await applyOperatorCrds(context);
  const engine = job.engine === 'flux' ? new Flux(context) : new ArgoCd(context);
  const [holds, node] = [new Holds(context, engine), new Node(context)];
  await holds.intercept();
  for (const object of job.byHand) await api.apply(object, 'kubectl');
  return { ...context, engine, holds, node, workloads: new Workloads(context, node) };
}

/** Runs again whatever has given up, for as long as that brings anything. */
async function outcomeOfReruns(cluster: Cluster): Promise<Outcome> {
  for (let before = -1; before !== cluster.journal.progress; ) {
    before = cluster.journal.progress;
    if (!(await Promise.all(unitsDown(cluster).map((unit) => unit.rerun()))).includes(true)) break;
    await settle(cluster);
    if (unitsDown(cluster).length === 0) return 'gives-up';
  }
  return 'stuck';
}

async function endingOf(cluster: Cluster): Promise<Ending> {
  const { journal, node } = cluster;
  await settle(cluster);
  const errors = byName(journal.takeFailures());
  const notReady = byName(
    unitsDown(cluster).map(({ object, messages }) => [idOf(object), messages.map((text) => journal.tidy(text))]),
  );
  const podsWaiting = byName(node.waiting());
  const outcome = notReady ? await outcomeOfReruns(cluster) : errors ? 'retries' : 'clean';
  journal.takeFailures();
  return { outcome, errors, notReady, podsWaiting };
}

export async function runFirst(programs: Programs, folder: string): Promise<void> {
  if (!existsSync(join(folder, RUN_FIRST))) return;
  const [, ...args] = readFileSync(join(folder, RUN_FIRST), 'utf8').split(' ');
  const failure = await programs.failureOf('kubectl', args, folder);
  if (failure !== undefined) throw new Error(failure);
}

async function auditAndMeddle(
  programs: Programs,
  { cli, commands }: NonNullable<Job['audit']>,
  folder: string,
  commit: number,
): Promise<Json> {
  const printed = programs.output(
    process.execPath,
    [cli, 'audit', '--offline', '--format=json', '--fail-on=never'],
    folder,
  );
  for (const [name = '', ...args] of commands[commit] ?? []) {
    const failure = await programs.failureOf(name, args, folder);
    if (failure !== undefined) throw new Error(`${name} ${args.join(' ')}: ${failure}`);
  }
  return JSON.parse(printed);
}

export async function bringUp(site: Site, programs: Programs, job: Job): Promise<Report> {
  const cluster = await startCluster(site, programs, job);
  const { api, engine, holds, journal } = cluster;
  const versions = { kubernetes: (await api.get('/version')).gitVersion.slice(1) };
  const commits: Ending[] = [];
  let objects: KubeObject[] = [];
  const audits: Json[] = [];
  let startedAt = 0;
  for (const folder of job.commits) {
    if (commits.length > 0 || job.commits.length === 1) await holds.begin();
    await runFirst(programs, folder);
    await engine.push(folder);
    if (commits.length === 0) {
      startedAt = Date.now();
      Object.assign(versions, await engine.start());
    }
    const ending = await endingOf(cluster);
    const before = objects;
    if (job.commits.length > 1 || job.wantsGroundwork) objects = await census(api);
    const { deleted, recreated } = lossesBetween(before, objects);
    if (job.audit) audits.push(await auditAndMeddle(programs, job.audit, folder, commits.length));
    commits.push({ ...ending, deleted: unlessEmpty(deleted), recreated: unlessEmpty(recreated) });
  }
  if (engine.units().length === 0) throw new Error(`${job.entry} brought no unit`);
  if (holds.unused.size > 0 && commits.at(-1)?.outcome !== 'stuck')
    throw new Error(`There is no ${[...holds.unused]} to hold`);
  const provided = (inventory: unknown) => JSON.stringify(inventory ?? '').match(PROVIDES)?.length ?? 0;
  const units = engine
    .units()
    .filter(({ object }) => object.kind !== 'ApplicationSet' && object.metadata.name !== 'flux-system')
    .filter((unit) => !engine.startsAlone?.(unit));
  const firstRequests =
    job.engine === 'flux' ? units.flatMap(({ object, inventory }) => firstRequestsOf(object.kind, inventory)) : [];
  const writes = await providersWrittenSince(api, startedAt);
  return {
    run: { hold: unlessEmpty(job.hold), commits },
    versions,
    standIns: [...journal.standIns].sort(),
    units: units.sort((a, b) => provided(b.inventory) - provided(a.inventory)).map(({ object }) => idOf(object)),
    requests: [...firstRequests, ...writes, ...podsOf(writes)],
    groundwork: job.wantsGroundwork ? groundworkIn(objects) : undefined,
    ...(job.audit && { audits, state: stateOf(await everythingOn(api)) }),
  };
}
