import type { Manifest } from '../../../kube/object.ts';
import type { Defect, Unit, Unseen } from '../../../model/types.ts';
import type { BuildFailure, BuildResult } from '../../../render/kustomize/types.ts';
import { whyUnbuilt } from '../../../render/kustomize/types.ts';
import type { Workspace } from '../../../render/workspace.ts';
import type { Origin, SourceFile } from '../../../repo/source-file.ts';
import type { FileTree } from '../../../repo/tree.ts';
import type { WrongPath } from '../../../rules/wrong-path.ts';
import { chartsOfBuild } from '../../builds.ts';
import type { Source } from '../api.ts';
import type { Checkout } from '../checkout.ts';
import type { Settings } from '../settings.ts';

export interface RenderContext {
  readonly workspace: Workspace;
  readonly checkout: Checkout;
  readonly settings: Settings;
  readonly apis: readonly string[];
  readonly kubeVersion?: string;
}

export interface SourceFailure extends BuildFailure, Pick<Defect, 'cause' | 'suggestion'> {
  /** Argo CD prints `toolError` with no words of the repository server before it. */
  readonly isBare?: boolean;
}

/** What the sources of one Application yield. Each renderer adds to it. */
export class Output {
  readonly manifests: Manifest[] = [];
  readonly charts: NonNullable<Unit['charts']>[number][] = [];
  readonly unseen: Unseen[] = [];
  readonly failures: SourceFailure[] = [];
  readonly wrongPaths: WrongPath[] = [];
  readonly files: SourceFile[] = [];
  readonly kustomizations: SourceFile[] = [];
  readonly secrets: string[] = [];
  /** The folders of this checkout that its sources name. */
  readonly folders: string[] = [];
  /** The line of a plugin's command, for each source that one renders. */
  readonly pluginCommands: Origin[] = [];
  /** Why the objects may not be the real ones. */
  doubt?: string;

  /** Its own doubt, or else the first about one of its charts. */
  get anyDoubt(): string | undefined {
    return this.doubt ?? this.charts.map(({ chart }) => chart.doubt).find(Boolean);
  }

  /** One of its sources does not render. */
  get hasFailed(): boolean {
    return this.failures.length + this.wrongPaths.length > 0;
  }

  add(manifests: Iterable<Manifest>): void {
    for (const manifest of manifests) this.manifests.push(manifest);
  }

  /** Adds what the kustomization at `path` builds. A failure is returned, and not added. */
  addBuild(build: BuildResult, path: string, origin?: Origin): BuildFailure | undefined {
    this.files.push(...build.files);
    this.kustomizations.push(...build.kustomizations);
    this.secrets.push(...(build.secrets ?? []));
    if (build.status === 'unseen') this.unseen.push({ what: `kustomization ${path}`, ...whyUnbuilt(build), origin });
    if (build.status !== 'built') return build.status === 'failed' ? build.failure : undefined;
    this.add(build.manifests);
    this.unseen.push(...build.unseen);
    this.charts.push(...chartsOfBuild(build));
    return undefined;
  }
}

/** One source of an Application, and the output that its renderer adds to. */
export interface SourceContext extends RenderContext {
  readonly application: Manifest;
  readonly source: Source;
  readonly output: Output;
}

export interface Folder {
  readonly tree: FileTree;
  readonly path: string;
}
