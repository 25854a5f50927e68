import type { Manifest } from '../../kube/object.ts';
import type { JsonObject } from '../../repo/json.ts';
import type { Origin, SourceFile } from '../../repo/source-file.ts';
import type { FileTree } from '../../repo/tree.ts';
import type { RenderedChart } from '../chart.ts';
import type { Doubts } from '../doubts.ts';
import type { WhyUnseen } from '../obstacles.ts';

export const KUSTOMIZATION_FILES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

/** Kustomization fields that are written somewhere else, as a Flux Kustomization or an Argo CD source has them. */
export interface ExtraField {
  /**
   * `namespace`, `namePrefix` and `nameSuffix` replace the file's value; `patches`, `patchesStrategicMerge`,
   * `patchesJson6902` and `components` are appended; `images` and `replicas` merge by name; `commonLabels` and
   * `commonAnnotations` merge by key.
   */
  readonly field: string;
  readonly value: JsonObject[string];
  readonly origin: Origin;
}

export interface BuildRequest {
  readonly tree: FileTree;
  readonly directory: string;
  /** `flux` also generates a missing kustomization file by walking the directory, and reads the top file leniently. */
  readonly flavour: 'kustomize' | 'flux';
  /** Files may be loaded from outside their kustomization's folder. Always so for `flux`. */
  readonly unrestricted?: boolean;
  readonly enableHelm?: boolean;
  /** `--helm-api-versions`. A chart's own `apiVersions` replace them. */
  readonly helmApis?: readonly string[];
  readonly noRemoteBases?: boolean;
  readonly extra?: readonly ExtraField[];
  /** The line that asks for this build; blamed where no file is. */
  readonly origin?: Origin;
}

export interface BuildFailure extends Doubts {
  /** What is wrong, in our words. */
  readonly message: string;
  /** What the real program prints. */
  readonly toolError: string;
  readonly origin?: Origin;
  readonly related?: readonly { readonly label: string; readonly origin: Origin }[];
  readonly help?: string;
  /** The path of the file whose absence fails the build. */
  readonly missing?: string;
  /** Set where older releases of Kustomize get past it: the first that does not, as 100 × major + minor. */
  readonly refusedSince?: 300 | 402 | 500;
  /** A kustomization that includes this one may supply what it lacks. */
  readonly isOpenToIncluder?: boolean;
  /** Only from `readManifests`: we cannot read the file, but the real program may. No error may rest on it. */
  readonly uncertain?: boolean;
}

/** A remote resource or a chart that could not be read. The rest of the build is whole. */
export interface UnseenPart extends WhyUnseen {
  readonly what: string;
  /** Its name, where it is a chart. */
  readonly chart?: string;
  readonly origin: Origin;
}

export interface BuildTrace {
  /** Every file that the build read, kustomization files and generator inputs included. */
  readonly files: readonly SourceFile[];
  /** The kustomization files among them. */
  readonly kustomizations: readonly SourceFile[];
  /** The Secrets' values that a replacement or a var has copied elsewhere. */
  readonly secrets?: readonly string[];
}

export interface BuildOutput {
  readonly status: 'built';
  /** In the order that the real program prints. */
  readonly manifests: readonly Manifest[];
  readonly unseen: readonly UnseenPart[];
  /** Each `helmCharts` entry that was rendered; `crds` are among `manifests` only with `includeCRDs`. */
  readonly charts: readonly { readonly chart: RenderedChart; readonly includeCRDs: boolean; readonly origin: Origin }[];
  /** Why the built-in Kustomize left this build to the real program. */
  readonly declined?: string;
}

export type BuildResult = BuildTrace &
  (
    | BuildOutput
    | { readonly status: 'failed'; readonly failure: BuildFailure }
    /** Declined with no real program at hand, or past a limit. */
    | ({ readonly status: 'unseen' } & WhyUnseen)
  );

/** Calls may start a download or a subprocess, so make them inside `Pending.settle`. */
export interface Kustomizer {
  build(request: BuildRequest): BuildResult;
}

/** For a caller to whom a build that fails is only unseen. */
export const whyUnbuilt = (build: Exclude<BuildResult, BuildOutput>): WhyUnseen =>
  build.status === 'failed' ? { why: build.failure.message } : { why: build.why, cause: build.cause };
