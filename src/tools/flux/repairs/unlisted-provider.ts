import { posix } from 'node:path';
import { remember } from '../../../base/collections.ts';
import { chartsProviding } from '../../../catalog/known-chart.ts';
import { listIn } from '../../../edit/files.ts';
import type { Context, Repair } from '../../../edit/repair.ts';
import { single } from '../../../edit/repair.ts';
import type { KubeObject } from '../../../kube/object.ts';
import { describe, groupOf } from '../../../kube/object.ts';
import type { ClusterModel } from '../../../model/cluster.ts';
import type { Reason } from '../../../model/types.ts';
import { fieldsOf, isPassedOver, kustomizationIn, manifestsIn } from '../../../render/survey.ts';
import { textAt, textsAt } from '../../../repo/json.ts';
import { type SourceFile, textIfReadable } from '../../../repo/source-file.ts';
import type { FileTree } from '../../../repo/tree.ts';
import { isWithin, isYaml, joinPath, walkFiles } from '../../../repo/tree.ts';
import { isProvider } from '../../../rules/situation.ts';
import { HELM_RELEASE, isA, KUSTOMIZATION } from '../api.ts';
import { sourceFolder } from '../rewrite/units.ts';
import { pathIn } from '../roots.ts';
import { appearanceOf } from './unlisted-file.ts';

/** A file or folder that lies beside a kustomization file, and that the cluster does not read. */
interface Omitted {
  readonly kustomization: SourceFile;
  /** The entry that would list it. */
  readonly name: string;
  /** What is written in it, and in the paths of its Kustomizations. */
  readonly objects: readonly KubeObject[];
}

const found = new WeakMap<ClusterModel, Omitted[]>();

/** What would provide a missing thing is in the repository, in a folder or as a release, and is no longer listed. */
export const listProvider: Repair = ({ faults = [] }, context) => {
  const reasons = faults.flatMap(({ type, link }) => (type === 'absent' && link.reason) || []);
  if (reasons.length === 0) return [];
  return omittedIn(context).flatMap(({ kustomization, name, objects }) => {
    const reason = reasons.find((each) => objects.some(providerOf(each)));
    if (!reason) return [];
    const what = reason.type === 'kind' ? `kind ${reason.target.kind}` : describe(reason.target);
    const why = `List ${name} in ${kustomization.path}, because nothing else provides ${what}.`;
    return [() => single(why, [listIn(kustomization, name)], objects.flatMap(appearanceOf))];
  });
};

function providerOf(reason: Reason): (object: KubeObject) => boolean {
  const { type, target } = reason;
  const charts = type === 'kind' ? chartsProviding(groupOf(target.apiVersion), target.kind) : [];
  const chartOf = (release: KubeObject): string =>
    posix.basename(
      textAt(release, 'spec', 'chart', 'spec', 'chart') ?? textAt(release, 'spec', 'chartRef', 'name') ?? '',
    );
  return (object) => isProvider({ object }, reason) || (isA(HELM_RELEASE, object) && charts.includes(chartOf(object)));
}

function omittedIn({ cluster: { model }, workspace: { tree, survey } }: Context): Omitted[] {
  return remember(found, model, () => {
    const read = new Set([...model.files, ...model.kustomizations].map(({ path }) => path));
    const filesAt = (path: string): string[] => (tree.list(path) ? [...walkFiles(tree, path)] : [path]).filter(isYaml);
    const objectsAt = (path: string): KubeObject[] =>
      filesAt(path)
        .flatMap((each) => tree.file(each) ?? [])
        .flatMap(manifestsIn)
        .map(({ object }) => object);
    const appliedBy = (object: KubeObject): KubeObject[] => {
      const path = isA(KUSTOMIZATION, object) && textAt(object, 'spec', 'path');
      return path ? objectsAt(joinPath(sourceFolder(model), pathIn(path))) : [];
    };
    return [...model.kustomizations]
      .filter(({ external }) => !external)
      .flatMap((kustomization) => {
        const folder = posix.dirname(kustomization.path);
        // A commented-out entry is left out on purpose.
        const words = textIfReadable(kustomization)
          .split(/[\s"',[\]=#]+/)
          .map((word) => joinPath(word));
        return [...(tree.list(folder) ?? [])].flatMap(([child, { link }]): Omitted[] => {
          const path = joinPath(folder, child);
          if (link || isPassedOver(path) || words.some((word) => isWithin(word, child))) return [];
          if (filesAt(path).some((each) => read.has(each))) return [];
          const name = entryFor(tree, kustomization, child);
          if (!name || survey.listersOf(joinPath(folder, name)).length > 0) return [];
          const own = objectsAt(joinPath(folder, name));
          return [{ kustomization, name, objects: [...own, ...own.flatMap(appliedBy)] }];
        });
      });
  });
}

/** Where the neighbours are listed as `app/ks.yaml`, so is a folder that has no kustomization file. */
function entryFor(tree: FileTree, kustomization: SourceFile, child: string): string | undefined {
  const folder = posix.dirname(kustomization.path);
  const path = joinPath(folder, child);
  if (tree.list(path) ? kustomizationIn(tree, path) : isYaml(child)) return child;
  return textsAt(fieldsOf(kustomization), 'resources')
    .map((entry) => joinPath(child, posix.basename(entry)))
    .find((name) => tree.file(joinPath(folder, name)));
}
