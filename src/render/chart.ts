import { annotationOf, type KubeObject, type Manifest } from '../kube/object.ts';
import { opaqueValue } from '../kube/opaque.ts';
import type { FieldPath, JsonObject } from '../repo/json.ts';
import { valueAt, withValue } from '../repo/json.ts';
import type { Origin } from '../repo/source-file.ts';
import type { FileTree } from '../repo/tree.ts';
import type { Obstacle, WhyUnseen } from './obstacles.ts';
import type { OciSource } from './remote/types.ts';

export type ChartSource =
  /** A chart in an HTTP repository, or under an `oci://` prefix. `url` is absent where the repository is unknown. */
  | {
      readonly type: 'repository';
      readonly url?: string;
      readonly name: string;
      /** A version or a range. */
      readonly version?: string;
      readonly insecure?: boolean;
    }
  | OciSource
  /** A chart folder or archive. */
  | { readonly type: 'tree'; readonly tree: FileTree; readonly path: string };

/** Kustomize fields (`patches`, `images`) that are applied to the templates, and where they are written. */
export interface PostRenderer {
  readonly fields: JsonObject;
  readonly origin: Origin;
  /** `default` where the tool's version decides that, and nothing that the user wrote. */
  readonly includeHooks?: boolean | 'default';
}

/**
 * The `apis` of a first pass. Helm sees none. The catalogue takes all that a chart asks about as served, as they
 * mostly are where the values turn such objects on, and that spares the second pass.
 */
export const APIS_NOT_KNOWN_YET: readonly string[] = [];

export interface ChartRequest {
  readonly chart: ChartSource;
  readonly releaseName: string;
  readonly namespace: string;
  /** Already merged, but for the chart's defaults. */
  readonly values: JsonObject;
  /** The texts in `values` in which the word `unknown` stands for what is known only when the tool runs. */
  readonly unknownPaths?: readonly FieldPath[];
  /** Files that replace the chart's default values, merged in order: relative to the chart, or to the top of a tree. */
  readonly defaultValuesFiles?: { readonly paths: readonly string[]; readonly ignoreMissing: boolean };
  /** Files inside the chart that are merged over its defaults and under `values`. */
  readonly valuesFiles?: { readonly paths: readonly string[]; readonly ignoreMissing: boolean };
  /**
   * Where in `values` a Secret's value may be. What is stored is rendered with markers there. The empty path says
   * that it may be in any input, and then nothing is stored.
   */
  readonly secretPaths?: readonly FieldPath[];
  /** The keys of `values` that only a Secret has. Those that the chart does not name get markers too. */
  readonly secretKeys?: readonly FieldPath[];
  /** Values that came from a Secret, which are masked in helm's messages. */
  readonly secrets?: readonly string[];
  readonly postRenderers?: readonly PostRenderer[];
  readonly kubeVersion?: string;
  /** Custom APIs that the cluster serves in the end, as `group/version/Kind`. Each may come before or after the chart. */
  readonly apis?: readonly string[];
  /** The tool runs `helm template`, as Argo CD and Kustomize do, so `lookup` finds nothing and never fails. */
  readonly templateOnly?: boolean;
  /** The values are not checked against `values.schema.json`. */
  readonly skipsSchema?: boolean;
  /** The engine's object that asks for it, by which `lock --live` finds it on a cluster. */
  readonly declaredBy?: KubeObject;
  /** The tool leaves out the `crds/` folder, and keeps no record that would show it. */
  readonly skipsCrds?: boolean;
  /** Its values are not the user's: they are tried, to see what they would add. */
  readonly isTrial?: boolean;
  /** The user's line that names the chart. */
  readonly origin: Origin;
  /** The line that gives its version. */
  readonly versionOrigin?: Origin;
}

export interface RenderedChart {
  readonly status: 'rendered';
  readonly name: string;
  readonly version?: string;
  readonly from: 'helm' | 'lock' | 'catalogue';
  /** From `crds/`, of enabled subcharts too. */
  readonly crds: readonly Manifest[];
  /** From `templates/` with all of `apis` served, hooks included. Namespaces are as the chart wrote them. */
  readonly templates: readonly Manifest[];
  /** Templates that are silently left out while `api` (one of the request's) is not served. */
  readonly gated: readonly { readonly api: string; readonly manifests: readonly Manifest[] }[];
  /** The chart refuses to render while `api` is not served. It need not be one of the request's. */
  readonly requires: readonly { readonly api: string; readonly message: string }[];
  /** CRDs that the chart has but these values leave out: the value that turns them on, and their `group/Kind`. */
  readonly switchedOff?: readonly { readonly path: FieldPath; readonly kinds: readonly string[] }[];
  /** Why the real chart may differ from this, such as a version newer than the catalogue. No error may rest on it. */
  readonly doubt?: string;
  /** A value that is set, and that may add objects which the catalogue does not show. */
  readonly ignoredValue?: string;
  /** The size of Helm's record of the release, where that is over the limit. */
  readonly recordBytes?: number;
  /** Its lock entry has only an outline of its objects. */
  readonly lacksFields?: boolean;
  /** What cannot be checked, because its lock entry keeps fewer fields than we do now. */
  readonly unchecked?: readonly string[];
  /** Where it is made of a kustomization: the charts that Kustomize has rendered into it. */
  readonly inflated?: readonly { readonly chart: RenderedChart; readonly origin: Origin }[];
}

export type ChartResult =
  | RenderedChart
  /** Helm rejects the chart with these values, whatever the cluster serves. */
  | {
      readonly status: 'failed';
      readonly name: string;
      readonly message: string;
      readonly origin?: Origin;
      /** The path of the file whose absence is the reason. */
      readonly missing?: string;
    }
  | {
      readonly status: 'unseen';
      readonly name: string;
      readonly version?: string;
      readonly why: string;
      readonly cause?: Obstacle;
      /** The name of the dependency that is missing. */
      readonly dependency?: string;
      /** A cluster that runs the release can tell what it installs. */
      readonly isRecordable?: boolean;
      /** The line that asks for a version which the index of the chart's repository does not have. */
      readonly absentVersion?: Origin;
    };

/** Calls may start helm, so make them inside `Pending.settle`. */
export interface Charts {
  /**
   * The best knowledge at hand: helm, the lock file, the catalogue. Objects may be cut down to what the model
   * reads, unless the renderer was opened for whole objects.
   */
  render(request: ChartRequest): ChartResult;
}

/** The values, with a marker for each part that we cannot know. */
export function markedValuesOf({ values, unknownPaths = [] }: ChartRequest): JsonObject {
  return unknownPaths.reduce((marked, path) => {
    const text = valueAt(marked, ...path);
    return typeof text === 'string' ? withValue(marked, path, text.replaceAll('unknown', opaqueValue(''))) : marked;
  }, values);
}

/** It comes from the lock file or the catalogue, which keep only what the model reads. */
export const isOutline = ({ from }: RenderedChart): boolean => from !== 'helm';

/** The annotations by which an object names its release. */
export const RELEASE_NAME = 'meta.helm.sh/release-name';
export const RELEASE_NAMESPACE = 'meta.helm.sh/release-namespace';

export const KEEP = 'helm.sh/resource-policy';

/** An upgrade and Argo CD take only this very spelling. */
export const isKept = (object: KubeObject): boolean => annotationOf(object, KEEP) === 'keep';

export const isKeptOnUninstall = (object: KubeObject): boolean =>
  annotationOf(object, KEEP)?.trim().toLowerCase() === 'keep';

/** `ifRejected` is the reason where Helm fails on it, for a caller to whom that is only unseen. */
export const whyUnrendered = (chart: ChartResult, ifRejected: string): WhyUnseen =>
  chart.status === 'unseen' ? { why: chart.why, cause: chart.cause } : { why: ifRejected };

/** Empty for an ordinary template. */
export function hookEventsOf({ object }: Pick<Manifest, 'object'>): string[] {
  return (
    annotationOf(object, 'helm.sh/hook')
      ?.split(',')
      .map((event) => event.trim().toLowerCase().replace('test-success', 'test')) ?? []
  );
}

export const isHelmHook = (manifest: Pick<Manifest, 'object'>): boolean => hookEventsOf(manifest).length > 0;
