// The flags that every command which reads a repository shares.
import { Command, Option } from 'commander';
import type { ToolFlags } from '../render/workspace.ts';
import { ENGINE_NAMES, type EngineName } from '../repo/config.ts';

export interface RepoFlags extends Omit<ToolFlags, 'values'> {
  readonly root?: string;
  readonly offline?: boolean;
  readonly engine?: EngineName;
  readonly values?: readonly string[];
}

export interface OutputFlags<Format extends string = string> {
  readonly format: Format;
  readonly color: 'auto' | 'always' | 'never';
  readonly verbose?: boolean;
}

export function collect(value: string, values: string[] = []): string[] {
  return [...values, value];
}

export function addRepoFlags(command: Command): Command {
  return command
    .option(
      '--root <folder>',
      'the top of the repository (default: the nearest folder upward with coldstart.toml or .git)',
    )
    .option('--offline', 'download nothing; the cache, the lock file and the catalogue still serve')
    .addOption(new Option('--engine <name>', 'the tool that applies it (default: detected)').choices(ENGINE_NAMES))
    .option('--server-side', 'kubectl applies server side')
    .option('-R, --recursive', 'kubectl reads sub-folders too')
    .option('-n, --namespace <name>', 'the default namespace of kubectl or Helm')
    .option('-e, --environment <name>', 'the Helmfile environment')
    .option('-f, --values <file>', 'a values file for a chart; may be repeated', collect)
    .option('--set <key=value>', 'a value for a chart; may be repeated', collect)
    .option('--wait', 'Helm waits for the objects of a chart')
    .option('--atomic', 'Helm waits, and removes a release that fails');
}

/** Adds only the wanted ones of the flags that `add` declares. */
export function addSomeFlags(
  command: Command,
  add: (command: Command) => Command,
  isWanted: (long: string) => boolean,
): Command {
  for (const option of add(new Command()).options) if (isWanted(option.long ?? '')) command.addOption(option);
  return command;
}

export function addBaselineFlags(command: Command, usualName: string): Command {
  return command
    .option('--baseline <file>', `leave out the findings in this file (default: ${usualName} at the root)`)
    .option('--no-baseline', 'report the findings of the baseline too')
    .addOption(
      new Option('--update-baseline', 'accept the current findings, by writing them to the baseline').conflicts('base'),
    );
}

/** An option that takes one of some words. The first is the default. */
export function choice(flags: string, description: string, words: readonly string[]): Option {
  return new Option(flags, description).choices(words).default(words[0]);
}

export function addOutputFlags(command: Command, formats: readonly string[]): Command {
  return command
    .addOption(choice('-o, --format <format>', 'how to print the result', formats))
    .addOption(choice('--color <when>', 'colour in text output', ['auto', 'always', 'never']))
    .option('-v, --verbose', 'print everything in full');
}

type Action = Parameters<Command['action']>[0];

/** An action that loads its code only when it runs. The code gives the exit code. */
export function lazily<Args extends unknown[]>(load: () => Promise<(...args: Args) => Promise<number>>): Action {
  return async (...args) => {
    process.exitCode = await (await load())(...(args as Args));
  };
}
