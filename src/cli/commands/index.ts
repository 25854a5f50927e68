// Each command declares its flags up front, and loads the code that does the work only when it runs.

import { type Command, Option } from 'commander';
import { addWholeClusterFlags } from '../cluster-flags.ts';
import type { InitFlags } from '../gate/draft.ts';
import { addBaselineFlags, addOutputFlags, addRepoFlags, choice, collect, lazily } from '../repo-flags.ts';
import { addApplyCommand } from './apply.ts';
import { addAuditCommand } from './audit.ts';
import { addCompletionCommand } from './completion.ts';
import { addCrdsCommand } from './crds.ts';
import { addFixCommand } from './fix.ts';
import type { PlanFlags } from './plan-run.ts';
import type { RenderFlags } from './render-run.ts';
import type { WhyFlags } from './why-run.ts';

export const COMMANDS = [
  addCheckCommand,
  addFixCommand,
  addWhyCommand,
  addPlanCommand,
  addAuditCommand,
  addRenderCommand,
  addInitCommand,
  addLockCommand,
  addApplyCommand,
  addCrdsCommand,
  addExplainCommand,
  addCompletionCommand,
];

function addCheckCommand(program: Command): void {
  const command = program
    .command('check')
    .description('say whether each cluster comes up from nothing, and why not')
    .argument('[paths...]', 'entry points, or - for manifests on standard input (default: every cluster found)')
    .addOption(
      choice(
        '--fail-on <severity>',
        'exit 1 on a finding this bad; unknown also fails on that verdict or a worse one',
        ['error', 'warning', 'note', 'unknown', 'never'],
      ),
    )
    .option(
      '--base <ref>',
      'report only what is new since this Git revision, and what the change does to a cluster that runs it',
    );
  addBaselineFlags(command, 'coldstart.baseline.json');
  addOutputFlags(addRepoFlags(command), ['text', 'json', 'sarif', 'github', 'gitlab', 'markdown']).action(
    lazily(async () => (await import('./check-run.ts')).runCheck),
  );
}

function addWhyCommand(program: Command): void {
  const command = program
    .command('why')
    .description('go from a pasted error, or an object, to the lines responsible')
    .argument('[question...]', 'an error, a table or an object such as HelmRelease/web (default: standard input)')
    .option('--entry <path>', 'the entry point to look in; may be repeated (default: every cluster found)', collect)
    .option('--live', 'read what is not ready from the cluster, and change nothing there');
  addOutputFlags(addRepoFlags(command), ['text', 'json']);
  addWholeClusterFlags(command).action(async (words: string[], flags: WhyFlags) => {
    process.exitCode = await (await import('./why-run.ts')).runWhy(words.join(' '), flags);
  });
}

function addPlanCommand(program: Command): void {
  const command = program
    .command('plan')
    .description('show the order in which things come up, the critical path and the recovery runbook')
    .argument('[paths...]', 'entry points, or - for manifests on standard input (default: every cluster found)');
  addOutputFlags(addRepoFlags(command), ['text', 'json', 'markdown', 'mermaid', 'html']).action(
    async (paths: string[], flags: PlanFlags) => (await import('./plan-run.ts')).runPlan(paths, flags),
  );
}

function addRenderCommand(program: Command): void {
  const command = program
    .command('render')
    .description('print everything that the cluster would receive, as YAML')
    .argument('[path]', 'an entry point (default: the only cluster found)')
    .option('--unit <name>', 'only this Kustomization, release or Application, as NAME, NAMESPACE/NAME or KIND/NAME')
    .option('--partial', 'print what could be rendered even if something is left out; never prune by that');
  addRepoFlags(command).action(async (path: string | undefined, flags: RenderFlags) => {
    process.exitCode = await (await import('./render-run.ts')).runRender(path ? [path] : [], flags);
  });
}

function addInitCommand(program: Command): void {
  const command = program
    .command('init')
    .description('set up a CI gate: write the config, lock file, baseline and workflow')
    .argument('[paths...]', 'entry points (default: every cluster found)')
    .addOption(
      new Option('--ci <system>', 'where the gate runs (default: detected, else github)').choices([
        'github',
        'gitlab',
        'none',
      ]),
    )
    .option(
      '--from <url>',
      'where CI installs coldstart from, as git+https://HOST/PATH#REVISION (default: a copy in the repository)',
    )
    .addOption(
      new Option('--keep-config', 'keep an existing coldstart.toml, and write the other files').conflicts('force'),
    )
    .option('--force', 'replace an existing coldstart.toml; no other file is ever replaced');
  addRepoFlags(command).action(async (paths: string[], flags: InitFlags) => {
    await (await import('./init-run.ts')).runInit(paths, flags);
  });
}

function addLockCommand(program: Command): void {
  const command = program
    .command('lock')
    .description('record charts and remotes in coldstart.lock, so that a check needs no helm and no network')
    .argument('[paths...]', 'entry points; other entries of the file stay (default: every cluster found)')
    .option('--check', 'write nothing, and exit 1 if the file would change')
    .option('--live', 'also record, from a cluster that runs the repository, what cannot be fetched or rendered')
    .option('--trust-context', 'with --live, go on even if the cluster has little of what the repository applies');
  addWholeClusterFlags(addRepoFlags(command)).action(lazily(async () => (await import('./lock-run.ts')).runLock));
}

function addExplainCommand(program: Command): void {
  program
    .command('explain')
    .description('describe a rule, with an example before and after its fix')
    .argument('[rule]', 'the name in brackets after "error" (default: list the rules)')
    .action(async (rule?: string) => (await import('./explain-run.ts')).runExplain(rule));
}
