// The manifests of a resource, where a data source or a chart gives them.

import { ifReadable } from '../../base/errors.ts';
import type { Manifest } from '../../kube/object.ts';
import { isKubeObject } from '../../kube/object.ts';
import { type ClusterBuilder, standIns } from '../../model/builder.ts';
import { inNamespace } from '../../model/defaults.ts';
import type { Unit, Unseen } from '../../model/types.ts';
import type { AppliedRelease, AppliedSource } from '../../render/applied-sources.ts';
import { whyUnbuilt } from '../../render/kustomize/types.ts';
import type { WhyUnseen } from '../../render/obstacles.ts';
import { whyUnseen } from '../../render/obstacles.ts';
import { hasPlaceholder, readable } from '../../render/placeholders.ts';
import { readFiles } from '../../render/read-files.ts';
import { shownAddress } from '../../render/remote/url.ts';
import type { Workspace } from '../../render/workspace.ts';
import type { Origin, SourceFile } from '../../repo/source-file.ts';
import { renderApplied } from '../helm/install/applied.ts';
import { contentsOf } from '../helm/install/steps.ts';

interface ResourceContents {
  readonly manifests: Manifest[];
  readonly unseen: Unseen[];
  readonly charts: NonNullable<Unit['charts']>[number][];
}

export function contentsOfSources(
  workspace: Workspace,
  cluster: ClusterBuilder,
  sources: readonly AppliedSource[],
  origin: Origin,
): ResourceContents {
  const contents: ResourceContents = { manifests: [], unseen: [], charts: [] };
  const cannotSee = (what: string, unseen: WhyUnseen, hints = what): Manifest[] => {
    contents.unseen.push({ what, ...unseen, hints, origin });
    return [];
  };
  const fromFile = (file: SourceFile): readonly Manifest[] => {
    cluster.read({ files: [file] });
    const read = ifReadable(() => readFiles([file]));
    return read?.failures.length === 0
      ? read.manifests
      : cannotSee(file.path, { why: 'it does not read as manifests' });
  };
  const fromKustomization = (path: string): readonly Manifest[] => {
    const build = workspace.kustomize.build({
      tree: workspace.tree,
      directory: path,
      flavour: 'kustomize',
      unrestricted: true,
      enableHelm: true,
    });
    cluster.read(build);
    if (build.status !== 'built') return cannotSee(`kustomization ${readable(path)}`, whyUnbuilt(build));
    contents.unseen.push(...build.unseen);
    return build.manifests;
  };
  const fromChart = (release: AppliedRelease): readonly Manifest[] => {
    const chart = renderApplied(workspace, cluster, release, origin);
    if (chart.status !== 'rendered' || chart.doubt || release.valuesDoubt) {
      const [what, why] = [`chart ${chart.name}`, 'it cannot be rendered as Terraform would'];
      contents.unseen.push({ what, chart: chart.name, why, hints: what, origin });
      return [];
    }
    const skipCrds = release.skipsCrds ? origin : undefined;
    const own = contentsOf({ chart, namespace: release.namespace, hooks: true, skipCrds }, origin);
    contents.charts.push(...(own.charts ?? []));
    return own.manifests;
  };
  const manifestsOf = (source: AppliedSource): readonly Manifest[] => {
    switch (source.type) {
      case 'objects':
        if (!source.objects.every(isKubeObject))
          cannotSee(`a manifest in ${origin.file.path}`, { why: 'it cannot be worked out' });
        return standIns(source.objects.filter(isKubeObject), origin);
      case 'file':
        return fromFile(source.file);
      case 'url': {
        const found = hasPlaceholder(source.url)
          ? { unseen: 'its address cannot be worked out' }
          : workspace.remotes.file(source.url);
        return 'value' in found
          ? fromFile(found.value)
          : cannotSee(shownAddress(readable(source.url)), whyUnseen(found));
      }
      case 'kustomization':
        return fromKustomization(source.path);
      case 'chart':
        return fromChart(source.release);
      default:
        return source.type === 'unknown' ? cannotSee(source.what, { why: source.why }, source.hints) : [];
    }
  };
  for (const source of sources)
    for (const manifest of manifestsOf(source))
      contents.manifests.push(inNamespace(manifest, source.namespace ?? 'default'));
  return contents;
}
