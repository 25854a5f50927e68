import type { ClusterBuilder } from '../model/builder.ts';
import type { AppliedSource } from '../render/applied-sources.ts';
import type { OutsideNeed } from '../render/placeholders.ts';
import type { Workspace } from '../render/workspace.ts';
import type { Origin, SourceFile } from '../repo/source-file.ts';
/** What a runbook has to know of a command, besides what it applies. */
export interface CommandEffects {
  /** It only waits for something, and fails if that is not there in time. */
  readonly waits?: boolean;
  /** It creates the cluster or its nodes, or may. */
  readonly makesCluster?: boolean;
  /** The namespace that it creates for the engine. */
  readonly engineNamespace?: string;
  /** It tells the engine what to apply, by objects that are in no file. */
  readonly startsRoot?: boolean;
  /** The folder of the Terraform configuration that it applies. */
  readonly terraformRoot?: string;
  /** A command that shows that it worked. */
  readonly check?: string;
}

/** One thing that a bootstrap does. */
export interface BootstrapCommand {
  readonly origin: Origin;
  /** For people only: its program and verb, or a resource's address. */
  readonly title: string;
  /** To paste into a shell, with `<name>` for what a person must fill in. Absent where it does not run by itself. */
  readonly text?: string;
  /** The names of those blanks. */
  readonly blanks?: readonly string[];
  /** Where it runs, from the root. */
  readonly folder: string;
  /** Empty for a command that only prepares or waits. */
  readonly applies: readonly AppliedSource[];
  readonly needs: readonly OutsideNeed[];
  readonly startsEngine?: boolean;
  readonly effects?: CommandEffects;
  /** It is a loop that only waits. */
  readonly polls?: boolean;
  /** How a loop runs it, to follow "Run it": `for each <node>`. */
  readonly repeated?: string;
  /** Why it may not run. */
  readonly doubt?: string;
  /** The word that its script must be started with to reach it, such as `up`. */
  readonly argument?: string;
}

/** A command that can delete data. */
export type DeletingCommand = Pick<BootstrapCommand, 'origin' | 'title' | 'doubt' | 'argument'>;

/** A file, folder or task that runs before the engine does. */
export interface Reading {
  readonly path: string;
  /** One of several in a task runner's file. */
  readonly task?: string;
  /** Such as `script hack/up.sh`. */
  readonly title: string;
  readonly files: readonly SourceFile[];
  /** The place that stands for all of it, where that is not its first command. */
  readonly origin?: Origin;
  /** The command that runs all of it. */
  readonly start?: {
    readonly text: string;
    readonly folder: string;
    readonly needs?: readonly OutsideNeed[];
    /** The script or task that it is taken from. */
    readonly source?: string;
  };
  /** In the order in which they run. */
  readonly commands: readonly BootstrapCommand[];
  /** What else runs when it is started whole. */
  readonly deletions?: readonly DeletingCommand[];
  /** The commands of a document that cannot be run as they are written. */
  readonly skipped?: readonly { readonly what: string; readonly why: string; readonly origin: Origin }[];
  /** The ids of the scripts and tasks that it runs, whose commands are among its own. */
  readonly calls?: ReadonlySet<string>;
  /** It creates the cluster itself, where no command shows that. */
  readonly makesCluster?: boolean;
  /** Why it may not be a bootstrap at all. The config's `bootstrap` list settles that. */
  readonly guess?: string;
}

/** As the config's `bootstrap` list names it. */
export const bootstrapId = ({ path, task }: Pick<Reading, 'path' | 'task'>): string =>
  task ? `${path}#${task}` : path;

/** Whether an item of the config's `bootstrap` list means it. */
export const isNamedBy = (listed: string, bootstrap: Pick<Reading, 'path' | 'task'>): boolean =>
  listed === bootstrap.path || listed === bootstrapId(bootstrap);

/** What a reader may look at. */
export interface ReadContext {
  readonly workspace: Workspace;
  /** Scripts and tasks are followed only if one of them passes this test. */
  isSought(file: SourceFile): boolean;
  /** The repository's files whose paths pass a test. Reading one may throw an UnreadableError. */
  filesAt(wanted: (path: string) => boolean): SourceFile[];
  /** The name that tells this cluster from the repository's others. A reader that asks is run for each cluster. */
  clusterName(): string | undefined;
}

/** A cluster whose entry has been built. */
export interface BuiltEntry {
  readonly workspace: Workspace;
  readonly cluster: ClusterBuilder;
  readonly entry: string;
}

/** Reads one type of bootstrap. */
export interface Reader {
  readonly name: string;
  /** A tool judges it where the config's `bootstrap` list names it. */
  readonly canBeJudged?: boolean;
  /** What it finds may be a cluster's entry, which is then no bootstrap. */
  readonly findsEntries?: boolean;
  /** It reads prose, which may lie under `docs`, and which does not stand for the scripts that it mentions. */
  readonly readsDocuments?: boolean;
  /** The nodes apply what it finds as they start. */
  readonly isAppliedByNodes?: boolean;
  /** The paths in its files say nothing about which cluster they are for. */
  readonly ignoresMentions?: boolean;
  /** It finds scripts or tasks that a person starts. */
  readonly findsCommands?: boolean;
  /** Whether an engine applies it. By default that is so where the engine reads one of its files. */
  isReached?(reading: Reading, built: BuiltEntry): boolean;
  /** Whether a command of a script or task runs it. */
  isRunBy?(reading: Reading, command: BootstrapCommand): boolean;
  /** The files, folders or tasks to read, as `read` takes them. */
  find(context: ReadContext): string[];
  read(found: string, context: ReadContext): Reading | undefined;
}

export type Bootstrap = Reading & { readonly reader: Reader };
