import type { Command } from 'commander';
import { addWholeClusterFlags } from '../cluster-flags.ts';
import { addBaselineFlags, addOutputFlags, addRepoFlags, choice, lazily } from '../repo-flags.ts';

export function addAuditCommand(program: Command): void {
  const command = program
    .command('audit')
    .description('list what a running cluster has that a rebuild from the repository would not bring back')
    .argument('[paths...]', 'entry points (default: the cluster of the repository that fits the running one)')
    .option('--trust-context', 'go on even if the cluster has little of what the repository applies')
    .addOption(choice('--fail-on <severity>', 'exit 1 on a finding this bad', ['warning', 'error', 'never']));
  addBaselineFlags(command, 'coldstart.audit-baseline.json');
  addOutputFlags(addRepoFlags(command), ['text', 'json', 'markdown']);
  addWholeClusterFlags(command).action(lazily(async () => (await import('./audit-run.ts')).runAudit));
}
