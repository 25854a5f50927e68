// The manifests of a resource, where a data source or a chart gives them.

import type { Manifest } from '../../kube/object.ts';
import { isKubeObject } from '../../kube/object.ts';
import { type ClusterBuilder, standIns } from '../../model/builder.ts';
import { inNamespace } from '../../model/defaults.ts';
import type { Unit, Unseen } from '../../model/types.ts';
import type { AppliedRelease, AppliedSource } from '../../render/applied-sources.ts';
import { whyUnbuilt } from '../../render/kustomize/types.ts';
import type { WhyUnseen } from '../../render/obstacles.ts';
import { buildApplied, fetchApplied, kustomizationTitle, readAppliedFile } from '../../render/read-applied.ts';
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
    const { manifests, unread } = readAppliedFile(file);
    return unread ? cannotSee(file.path, { why: unread.why }) : manifests;
  };
  const fromKustomization = (path: string): readonly Manifest[] => {
    const build = buildApplied(workspace, path, origin);
    // What is built from an address has read no file of the repository.
    if (workspace.tree.list(path)) cluster.read(build);
    else cluster.keepSecret(build.secrets ?? []);
    if (build.status !== 'built') return cannotSee(kustomizationTitle(path), whyUnbuilt(build));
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
        const found = fetchApplied(workspace, source.url, origin);
        return 'value' in found ? fromFile(found.value) : cannotSee(found.what, found);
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
