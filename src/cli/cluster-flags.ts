import { type Command, InvalidArgumentError, Option } from 'commander';
import { messageOf, UsageError } from '../base/errors.ts';
import { millisecondsOf } from '../base/go-text.ts';
import type { ClusterClient } from '../cluster/client.ts';
import { ApiError } from '../cluster/errors.ts';
import type { TargetOptions } from '../cluster/kubeconfig.ts';
import { addSomeFlags } from './repo-flags.ts';

export interface ClusterFlags extends TargetOptions {
  /** In milliseconds; 0 is no limit. */
  readonly timeout: number;
}

const LONGEST_TIMER = 2 ** 31 - 1;

/** The user or the system asked the command to stop. */
export class Interrupted extends Error {
  constructor(readonly exitCode: number) {
    super('interrupted');
  }
}

/** Adds the flags that choose a cluster, spelled as kubectl spells them. */
export function addClusterFlags(command: Command): Command {
  return command
    .option('--kubeconfig <file>', 'the kubeconfig to use (default: KUBECONFIG, else ~/.kube/config)')
    .option('--context <name>', 'the kubeconfig context to use')
    .option('-n, --namespace <name>', 'the namespace of objects that name none')
    .addOption(
      new Option('--timeout <duration>', 'when to give up, such as 90s or 10m; 0 for never')
        .argParser(parseDuration)
        .default(300_000, '5m'),
    );
}

/** For a command that reads the whole cluster, and whose `--namespace` is the repository's. */
export function addWholeClusterFlags(command: Command): Command {
  return addSomeFlags(command, addClusterFlags, (long) => long !== '--namespace');
}

/** A cluster that is named and then not read would give a false sense of proof. */
export function refuseClusterWithoutLive({
  live,
  kubeconfig,
  context,
}: {
  live?: boolean;
  kubeconfig?: string;
  context?: unknown;
}): void {
  if (!live && (kubeconfig || context))
    throw new UsageError(`--${context ? 'context' : 'kubeconfig'} has no use without --live`, 'add --live');
}

function parseDuration(text: string): number {
  const length = text === '0' ? 0 : millisecondsOf(text);
  if (length === undefined) throw new InvalidArgumentError('Give a duration with its unit, such as 90s or 1h30m.');
  return length;
}

/** Connects and runs `work`. The client's signal aborts at the timeout, or on Ctrl-C with an `Interrupted`. */
export async function withCluster<T>(flags: ClusterFlags, work: (client: ClusterClient) => Promise<T>): Promise<T> {
  const { ClusterClient } = await import('../cluster/client.ts');
  const controller = new AbortController();
  const expire = (): void => controller.abort(new Error(`timed out after ${flags.timeout / 1000}s`));
  const interrupt = (signal: string): void => controller.abort(new Interrupted(signal === 'SIGINT' ? 130 : 143));
  const timer = flags.timeout ? setTimeout(expire, Math.min(flags.timeout, LONGEST_TIMER)) : undefined;
  process.once('SIGINT', interrupt).once('SIGTERM', interrupt);
  let client: ClusterClient | undefined;
  try {
    client = await ClusterClient.connect(flags, controller.signal);
    return await work(client);
  } catch (error) {
    if (error instanceof ApiError) throw new UsageError(`the cluster refused a request: ${error.message}`);
    if (!controller.signal.aborted || error instanceof UsageError) throw error;
    throw new UsageError(messageOf(controller.signal.reason));
  } finally {
    clearTimeout(timer);
    process.off('SIGINT', interrupt).off('SIGTERM', interrupt);
    controller.abort();
    client?.close();
  }
}
