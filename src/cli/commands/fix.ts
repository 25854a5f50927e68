import { type Command, Option } from 'commander';
import { STRATEGIES } from '../../edit/repair.ts';
import { addClusterFlags } from '../cluster-flags.ts';
import { addOutputFlags, addRepoFlags, addSomeFlags, collect, lazily } from '../repo-flags.ts';

export function addFixCommand(program: Command): void {
  const command = program
    .command('fix')
    .description('print a fix as a diff, proved in memory and safe for a running cluster')
    .argument('[paths...]', 'entry points (default: every cluster found)')
    .option('--write', 'apply the fix, to all of its files or none')
    .option('--all', 'fix notes too')
    .option('--fresh', 'no cluster runs this repository yet, so objects may move in one commit')
    .addOption(
      new Option('--live', 'read from the cluster whether a guard has arrived, and change nothing there').conflicts(
        'fresh',
      ),
    )
    .option(
      '--context <name>',
      'the kubeconfig context to read; repeat it for each cluster that shares the files',
      collect,
    )
    .option('--base <ref>', 'also guard what the change since this Git revision would delete on a running cluster')
    .addOption(
      new Option('--strategy <name>', 'for objects that are applied before their CRD')
        .choices(STRATEGIES)
        .default(STRATEGIES[0]),
    );
  addSomeFlags(command, addClusterFlags, (long) => long === '--kubeconfig' || long === '--timeout');
  addOutputFlags(addRepoFlags(command), ['text', 'json']).action(
    lazily(async () => (await import('./fix-run.ts')).runFix),
  );
}
