// What commands share between their flags and their output.

import { resolve } from 'node:path';
import { Command } from 'commander';
import { pathFrom } from '../base/disk-paths.ts';
import { LIMITS, LimitError } from '../base/limits.ts';
import { type AnalyseOptions, type Analysis, analyse } from '../check/analyse.ts';
import { resolveTarget } from '../check/root.ts';
import type { Target } from '../cluster/kubeconfig.ts';
import { shellQuoted } from '../render/placeholders.ts';
import { readNamedFile } from '../repo/named-file.ts';
import { decodeText } from '../repo/source-file.ts';
import type { TextOptions } from '../report/diagnostic.ts';
import { inertJson, painter, printable } from '../report/style.ts';
import { contextText } from '../report/words.ts';
import type { Severity } from '../rules/severity.ts';
import { isAtLeast } from '../rules/severity.ts';
import { print } from './print.ts';
import { progressOn } from './progress.ts';
import { addRepoFlags, type OutputFlags, type RepoFlags } from './repo-flags.ts';

const WIDTH = 100;

export async function analyseOptionsOf(paths: readonly string[], flags: RepoFlags): Promise<AnalyseOptions> {
  const { root, offline, engine, serverSide, recursive, namespace, environment, set, wait, atomic } = flags;
  const fromRoot = (path: string): string => pathFrom(resolveTarget({ paths, root }).root, resolve(path));
  const values = flags.values?.map((path) => readNamedFile(path, fromRoot(path)));
  return {
    paths,
    root,
    offline,
    engine,
    flags: { serverSide, recursive, namespace, environment, values, set, wait, atomic },
    stream: paths.includes('-') ? await readStandardInput() : undefined,
    onTask: progressOn(),
  };
}

/** Analyses the repository as the flags say, and prints the renderers' warnings. */
export async function analyseWith(
  paths: readonly string[],
  flags: RepoFlags,
  more: AnalyseOptions = {},
): Promise<Analysis> {
  const analysis = await analyse({ ...(await analyseOptionsOf(paths, flags)), ...more });
  for (const notice of analysis.workspace.notices()) warn(notice);
  return analysis;
}

export function warn(message: string): void {
  process.stderr.write(`warning: ${printable(message)}\n`);
}

/** Says which cluster is about to be read or changed. */
export function announceContext(target: Target, doing = 'Reading'): void {
  process.stderr.write(`${printable(`${doing} ${contextText(target)}`)}\n`);
}

export async function readStandardInput(): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin) {
    size += chunk.length;
    if (size > LIMITS.fileBytes) throw new LimitError('standard input', 'fileBytes');
    chunks.push(chunk);
  }
  return decodeText(Buffer.concat(chunks));
}

export function textOptionsOf({ color, verbose }: Omit<OutputFlags, 'format'>): TextOptions {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  const automatic = FORCE_COLOR ? FORCE_COLOR !== '0' : !NO_COLOR && TERM !== 'dumb' && !!process.stdout.isTTY;
  const paint = painter(color === 'auto' ? automatic : color === 'always');
  return { paint, verbose, width: Math.min(process.stdout.columns || WIDTH, WIDTH + 20) };
}

export function printJson(value: unknown): void {
  print(`${inertJson(value, 2)}\n`);
}

/** The words that make another command read the repository in the same way, quoted for a shell. */
export function repoArgsOf(paths: readonly string[], flags: RepoFlags): string[] {
  const words = addRepoFlags(new Command()).options.flatMap((option) => {
    const value = flags[option.attributeName() as keyof RepoFlags];
    // A value that is set for a chart may be a password.
    const given = option.long === '--set' ? flags.set?.map((each) => each.replace(/=.*/s, '=...')) : value;
    return [given || []].flat().flatMap((each) => (each === true ? [`${option.long}`] : [`${option.long}`, `${each}`]));
  });
  return [...words, ...paths].map(shellQuoted);
}

/** Whether a finding is at least as bad as `--fail-on` says. */
export function reachesLevel(findings: readonly { readonly severity: Severity }[], level: Severity | 'never'): boolean {
  return level !== 'never' && findings.some(({ severity }) => isAtLeast(severity, level));
}
