// Argo CD cannot install itself, so what lies with its installation, outside all that it syncs, is applied by hand too.

import { posix } from 'node:path';
import { groupBy } from '../../base/collections.ts';
import { chartsProviding } from '../../catalog/known-chart.ts';
import { groupOf, type Manifest, type ObjectRef } from '../../kube/object.ts';
import { mayProvide, providedBy } from '../../model/builder.ts';
import { kindSuggester, Mentions } from '../../model/kinship.ts';
import { fieldsOf, isChartFile, manifestsIn } from '../../render/survey.ts';
import { listAt, textAt } from '../../repo/json.ts';
import type { SourceFile } from '../../repo/source-file.ts';
import { isInEnvironments, whySetAside } from '../candidates.ts';
import type { ArgoContext } from './context.ts';

const topFolderOf = (path: string): string => path.split('/')[0] ?? path;

const dependenciesOf = (file: SourceFile): string[] =>
  listAt(fieldsOf(file), 'dependencies').map((each) => `${textAt(each, 'name')} ${textAt(each, 'repository')}`);

const wrapsArgo = (file: SourceFile): boolean => dependenciesOf(file).some((each) => each.startsWith('argo-cd '));

/** Call it once every Application is read. Nothing says that these files are applied, so they only may provide. */
export function addAppliedByHand({ workspace: { survey, tree }, cluster, namespace }: ArgoContext): void {
  if (cluster.settings.complete) return;
  const synced = new Set([...cluster.files, ...cluster.kustomizations].map(({ path }) => topFolderOf(path)));
  const isApart = ({ path }: SourceFile): boolean =>
    !synced.has(topFolderOf(path)) && !isInEnvironments(path) && !whySetAside(tree, path);
  const objectsOfKind = (kind: string): Manifest[] =>
    survey
      .mentioning(`kind: ${kind}`)
      .filter(isApart)
      .flatMap(manifestsIn)
      .filter(({ object }) => object.kind === kind);
  const namespaces = objectsOfKind('Namespace');
  const charts = survey.mentioning('dependencies', isChartFile).filter(isApart);
  const installation = [
    ...namespaces.filter(({ object }) => object.metadata.name === namespace).map(({ origin }) => origin.file),
    ...charts.filter(wrapsArgo),
  ];
  if (installation.length === 0) return;
  const folders = new Set(installation.map(({ path }) => topFolderOf(path)));
  const isByHand = ({ path }: SourceFile): boolean => folders.has(topFolderOf(path));

  const written = [...namespaces, ...objectsOfKind('CustomResourceDefinition')];
  for (const [file, manifests] of groupBy(written, ({ origin }) => origin.file)) {
    const has = providedBy(manifests.map(({ object }) => object));
    if (isByHand(file)) mayProvide(cluster.given(file.path, [], { file }), file.path, ['kind', 'namespace'], { has });
  }
  for (const file of charts.filter((each) => isByHand(each) && !wrapsArgo(each))) {
    const what = `chart ${posix.dirname(file.path)}`;
    const names = new Mentions(dependenciesOf(file).join(' '));
    const has = (target: ObjectRef): boolean =>
      kindSuggester(target, chartsProviding(groupOf(target.apiVersion), target.kind))(names);
    mayProvide(cluster.given(what, [], { file }), what, ['kind'], { has, chart: posix.dirname(file.path) });
  }
}
