import type { Config } from '../repo/config.ts';
import type { SourceFile } from '../repo/source-file.ts';
import type { FileTree } from '../repo/tree.ts';
import type { Renderers } from './renderers.ts';
import type { Survey } from './survey.ts';

/** Command-line flags that change how a tool runs. They win over the config. */
export interface ToolFlags {
  readonly serverSide?: boolean;
  /** kubectl's `-R`. */
  readonly recursive?: boolean;
  /** kubectl's and Helm's `-n`. */
  readonly namespace?: string;
  /** Helmfile's `--environment`. */
  readonly environment?: string;
  /** Helm's `-f`, already read. */
  readonly values?: readonly SourceFile[];
  /** Helm's `--set`. */
  readonly set?: readonly string[];
  /** Helm's `--wait`, and `--atomic`, which implies it. */
  readonly wait?: boolean;
  readonly atomic?: boolean;
}

/** All that an engine may read. */
export interface Workspace extends Renderers {
  readonly tree: FileTree;
  readonly config: Config;
  readonly survey: Survey;
  /** The addresses of the checkout's Git remotes. */
  gitRemotes(): readonly string[];
  /** The branch that is checked out, or else ''. */
  gitBranch(): string;
  readonly flags: ToolFlags;
}
