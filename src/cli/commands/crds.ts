import type { Command } from 'commander';
import { addClusterFlags } from '../cluster-flags.ts';
import { addOutputFlags, addRepoFlags, addSomeFlags, choice, lazily } from '../repo-flags.ts';

const CHARTS = `
A chart is a release of the repository (with its version and values), a chart's folder or archive,
oci://HOST/CHART@VERSION, https://REPOSITORY/CHART@VERSION, or CHART@VERSION with --repo.`;

const SIDES = `
Each side is one of:
  PATH, -               a file, a folder, a kustomization or a chart; standard input
  https://HOST/FILE     manifests at a URL
  RELEASE[@VERSION]     a release of the repository, with its values
  oci://HOST/CHART@VERSION, https://REPOSITORY/CHART@VERSION, or CHART@VERSION with --repo
  git:REF[:PATH]        a revision; with no path, of what the other side names
  cluster[:CONTEXT]     the live cluster`;

export function addCrdsCommand(program: Command): void {
  const crds = program.command('crds').description('list, extract, compare and adopt CRDs');

  const list = crds
    .command('list')
    .description('every CRD that a cluster gets: who installs, upgrades, deletes and uses it')
    .argument('[paths...]', 'entry points (default: every cluster found)');
  addOutputFlags(addRepoFlags(list), ['text', 'json']).action(
    lazily(async () => (await import('./crds-run.ts')).runList),
  );

  const extract = crds
    .command('extract')
    .description("write a chart's CRDs to a folder, or bring that folder up to date")
    .argument('<chart>', 'a release or a chart')
    .requiredOption('-o, --output <folder>', 'where to write them')
    .option('--prune', 'remove CRDs that the chart no longer has; a cluster that prunes them loses their objects')
    .option('--allow-field-loss', 'write a CRD even if it lacks a version, field or value that the copy has')
    .option('--release <name>', 'the release name to render with');
  addChartFlags(extract)
    .addHelpText('after', CHARTS)
    .action(lazily(async () => (await import('./crds-run.ts')).runExtract));

  const diff = crds
    .command('diff')
    .description('sort the changes between two sets of CRDs into safe and breaking')
    .argument('<from>', 'the old side')
    .argument('<to>', 'the new side')
    .addOption(
      choice('--fail-on <what>', 'exit 1 on any change but of descriptions, or only on a breaking one', [
        'change',
        'breaking',
        'never',
      ]),
    );
  addOutputFlags(addChartFlags(addClusterFlags(diff)), ['text', 'json'])
    .addHelpText('after', SIDES)
    .action(lazily(async () => (await import('./crds-diff.ts')).runDiff));

  const adopt = crds
    .command('adopt')
    .description('hand CRDs that are on the cluster already to the Helm release that they would stop')
    .argument('<chart>', 'a release, or a chart with --release and -n')
    .option('--release <name>', 'the name that the chart is installed under')
    .option('--write', 'set the ownership label and annotations')
    .option('--force', 'take CRDs even from a release that still exists, or where their objects could then be deleted');
  addOutputFlags(addChartFlags(addClusterFlags(adopt)), ['text', 'json'])
    .addHelpText('after', CHARTS)
    .action(lazily(async () => (await import('./crds-adopt.ts')).runAdopt));
}

/** The repository's flags, but for kubectl's and those that the command has already. */
function addChartFlags(command: Command): Command {
  const unwanted = ['--server-side', '--recursive', ...command.options.map(({ long }) => long)];
  return addSomeFlags(command, addRepoFlags, (long) => !unwanted.includes(long))
    .option('--repo <url>', 'the chart repository that has the chart')
    .option('--entry <path>', 'the cluster in which to look for a release');
}
