import { UsageError } from '../../base/errors.ts';
import { withoutSecrets } from '../../check/secrets.ts';
import { diffCrds, type Side } from '../../crds/diff/diff.ts';
import { resourcesOf } from '../../crds/diff/resources.ts';
import { CLUSTER, readSide, type SideOptions } from '../../crds/diff/sides.ts';
import { groupDefinedBy } from '../../kube/crd.ts';
import { diffText } from '../../report/crds.ts';
import { type ClusterFlags, withCluster } from '../cluster-flags.ts';
import { print } from '../print.ts';
import type { OutputFlags } from '../repo-flags.ts';
import { printJson, readStandardInput, textOptionsOf, warn } from '../session.ts';
import { type ChartFlags, chartOptionsOf } from './crds-run.ts';

export interface DiffFlags extends ChartFlags, ClusterFlags, OutputFlags<'text' | 'json'> {
  readonly failOn: 'change' | 'breaking' | 'never';
}

/** Gives the exit code. */
export async function runDiff(from: string, to: string, flags: DiffFlags): Promise<number> {
  const stream = [from, to].includes('-') ? await readStandardInput() : undefined;
  const options: SideOptions = { ...(await chartOptionsOf(flags)), stream, warn };
  const read = (name: string, other: string): Promise<Side> =>
    CLUSTER.test(name) ? readCluster(name, flags) : readSide(name, other, options);
  const [old, now] = [await read(from, to), await read(to, from)];
  const [before, after] = [narrowed(old, from, now, to), narrowed(now, to, old, from)];
  if (before.crds.length + after.crds.length === 0)
    throw new UsageError(`found no CRD to compare in ${old.title} and ${now.title}`);

  const secrets = new Set<string>();
  const diff = await diffCrds(before, after, () => resourcesOf(options, secrets));
  const result = withoutSecrets(diff, secrets);
  if (flags.format === 'json') printJson(result);
  else print(diffText(result, textOptionsOf(flags)));
  const fails = diff.changes.some(
    ({ breaking, type }) => breaking || (flags.failOn === 'change' && type !== 'description'),
  );
  return fails && flags.failOn !== 'never' ? 1 : 0;
}

async function readCluster(name: string, flags: DiffFlags): Promise<Side> {
  const { liveCrds } = await import('../../cluster/crds/live.ts');
  return withCluster({ ...flags, context: CLUSTER.exec(name)?.[1] ?? flags.context }, async (client) => ({
    title: `cluster ${client.target.context}`,
    crds: await liveCrds(client),
  }));
}

/** A cluster holds the CRDs of many charts, so only the API groups of the other side are compared. */
function narrowed(side: Side, name: string, other: Side, otherName: string): Side {
  if (!CLUSTER.test(name) || CLUSTER.test(otherName)) return side;

  const groups = new Set(other.crds.map(groupDefinedBy));
  return { ...side, crds: side.crds.filter((crd) => groups.has(groupDefinedBy(crd))) };
}
