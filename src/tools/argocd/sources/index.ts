import { remember } from '../../../base/collections.ts';
import { UnreadableError } from '../../../base/errors.ts';
import { type Manifest, originOf } from '../../../kube/object.ts';
import type { Doubts } from '../../../render/doubts.ts';
import type { BuildFailure } from '../../../render/kustomize/types.ts';
import { whyUnseen } from '../../../render/obstacles.ts';
import { syntaxFailure } from '../../../render/read-files.ts';
import { withoutCredentials } from '../../../render/remote/url.ts';
import { chartFileIn, kustomizationIn } from '../../../render/survey.ts';
import { childrenOf, isObject, type Json, mergeMaps, textAt, valueAt } from '../../../repo/json.ts';
import { below, type Origin } from '../../../repo/source-file.ts';
import { entryAt, type FileTree, isWithin, joinPath, subtree } from '../../../repo/tree.ts';
import type { WrongPath } from '../../../rules/wrong-path.ts';
import { beforeCommit } from '../../outside-input.ts';
import { meantFolder } from '../../paths.ts';
import { absentSubmodules, wantedSubmodule, whyAbsent } from '../../submodules.ts';
import { artifactIn, contentOrigin, revisionOf, type Source, sourcesOf } from '../api.ts';
import { notGenerated } from '../errors.ts';
import { readDirectory } from './directory.ts';
import { doubtAboutSource } from './doubts.ts';
import { renderHelmSource } from './helm.ts';
import { renderBySidecar } from './helmfile.ts';
import { renderKustomizeSource } from './kustomize.ts';
import { discoverPlugin, doubtFromDiscovery, renderPluginSource } from './plugin.ts';
import { type Folder, Output, type RenderContext, type SourceContext, type SourceFailure } from './types.ts';

const TYPES = ['helm', 'kustomize', 'directory', 'plugin'] as const;

export function renderApplication(context: RenderContext, application: Manifest): Output {
  const output = new Output();
  const sources = sourcesOf(application);
  if (sources.length === 0) {
    const origin = below(application.origin, 'spec');
    if (valueAt(application.object, 'spec', 'sourceHydrator')) {
      output.unseen.push({
        what: `the source of Application ${application.object.metadata.name}`,
        why: 'it is hydrated into another branch',
        origin,
      });
    } else
      output.failures.push(misshapen(application, origin) ?? unindented(application, origin) ?? incomplete(origin));
  }
  for (const source of sources) {
    try {
      const job = { ...context, application, source, output };
      const [failures, wrongPaths] = [output.failures.length, output.wrongPaths.length];
      renderSource(job, sources.length > 1);
      const weighed = <Fault extends Doubts>(fault: Fault): Fault => ({
        ...fault,
        doubtIfInUse: fault.doubtIfInUse ?? doubtAboutSource(job),
      });
      const unlessWrittenFirst = (failure: BuildFailure): BuildFailure => beforeCommit(context.workspace, failure);
      output.failures.push(...output.failures.splice(failures).map(weighed).map(unlessWrittenFirst));
      output.wrongPaths.push(...output.wrongPaths.splice(wrongPaths).map(weighed));
    } catch (error) {
      if (!(error instanceof UnreadableError)) throw error;
      output.unseen.push({ what: describeSource(source), why: error.message, origin: contentOrigin(source) });
    }
  }
  return output;
}

function incomplete(origin: Origin): SourceFailure {
  return {
    message: 'it names no repoURL with a path or a chart',
    toolError: 'spec.source.repoURL and either spec.source.path or spec.source.chart are required',
    isBare: true,
    origin,
    help: 'complete its source',
  };
}

/** The fields of a source, written straight under `spec`. */
function unindented(application: Manifest, origin: Origin): SourceFailure | undefined {
  if (!textAt(application.object, 'spec', 'repoURL')) return undefined;
  return {
    ...incomplete(origin),
    message: 'its repoURL is under spec, and belongs under spec.source',
    related: [{ label: 'Argo CD does not read this', origin: originOf(application, 'spec', 'repoURL') }],
    help: 'indent repoURL and the other fields of the source under source',
  };
}

/** `source` holds one source, and `sources` a list of them. */
function misshapen(application: Manifest, origin: Origin): SourceFailure | undefined {
  const isList = Array.isArray(valueAt(application.object, 'spec', 'source'));
  if (!isList && !isObject(valueAt(application.object, 'spec', 'sources'))) return undefined;
  const [field, found, wanted, other] = isList
    ? ['source', 'array', 'object', 'sources']
    : ['sources', 'object', 'array', 'source'];
  return {
    message: `spec.${field} is ${isList ? 'a list, and takes one source' : 'one source, and takes a list'}`,
    toolError: `spec.${field} in body must be of type ${wanted}: "${found}"`,
    isBare: true,
    origin,
    related: [{ label: 'the API server rejects this', origin: originOf(application, 'spec', field) }],
    help: `rename ${field} to ${other}`,
  };
}

function describeSource({ fields }: Source): string {
  const revision = revisionOf(fields);
  return `${textAt(fields, 'path') ?? '.'} of ${withoutCredentials(textAt(fields, 'repoURL') ?? '')}${revision && ` at ${revision}`}`;
}

function renderSource(job: SourceContext, isOneOfMany: boolean): void {
  const { source, output, checkout } = job;
  const { fields } = source;
  const [url, written] = [textAt(fields, 'repoURL'), textAt(fields, 'path')];
  const isArtifact = !!artifactIn(fields);
  const isTop = joinPath(written ?? '.') === '.';
  const isPackaged = isArtifact && isTop && !!(fields.chart || fields.helm) && !checkout.is(fields);
  if (isPackaged || (!isArtifact && textAt(fields, 'chart'))) {
    if (isObject(fields.plugin)) renderPluginSource(job, undefined);
    else renderHelmSource(job, undefined);
    return;
  }
  if (!written && (fields.ref || (isOneOfMany && !isArtifact))) return;
  if (!url || (!written && !isArtifact)) {
    output.failures.push(incomplete(source.at()));
    return;
  }
  renderRepository(job, written || '.', isArtifact && isTop);
}

function renderRepository(job: SourceContext, written: string, mayBeChart: boolean): void {
  const { source, output, checkout } = job;
  const found = checkout.treeOf(source.fields);
  // The catalogue may know a chart that cannot be downloaded.
  const seemsChart = mayBeChart && /chart|helm/.test(textAt(source.fields, 'repoURL') ?? '');
  if ('value' in found) renderPath(job, mayBeChart ? unwrapped(found.value) : found.value, written);
  else if (seemsChart && found.cause === 'offline') renderHelmSource(job, undefined);
  else {
    const settledBy = checkout.settlementOf(source);
    output.unseen.push({ what: describeSource(source), ...whyUnseen(found), origin: source.at('repoURL'), settledBy });
  }
}

const unwrappedTrees = new WeakMap<FileTree, FileTree>();

/** A packaged chart lies in one folder, which Argo CD takes for the top of the artifact. */
function unwrapped(tree: FileTree): FileTree {
  const [only, second] = tree.list('.')?.keys() ?? [];
  return only && !second && chartFileIn(tree, only) ? remember(unwrappedTrees, tree, () => subtree(tree, only)) : tree;
}

function renderPath(job: SourceContext, tree: FileTree, written: string): void {
  const { source, output, checkout } = job;
  const { fields } = source;
  const folder = { tree, path: joinPath(written) };
  const submodules = absentSubmodules(tree);
  const around = submodules.find((submodule) => isWithin(folder.path, submodule));
  if (around) {
    missSubmodule(job, around);
    return;
  }
  if (entryAt(tree, folder.path)?.type !== 'directory' || written.startsWith('/')) {
    output.wrongPaths.push(wrongPathOf(job, folder, written));
    return;
  }
  if (checkout.is(fields)) output.folders.push(folder.path);
  const earlier = output.failures.length;
  renderFolder({ ...job, source: withOverrides(job, folder) }, folder);
  for (const failure of output.failures.splice(earlier)) {
    const meant = wantedSubmodule(submodules, failure);
    if (meant) missSubmodule(job, meant);
    else output.failures.push(failure);
  }
  if (valueAt(fields, 'directory', 'recurse') !== true) return;
  for (const submodule of submodules) if (isWithin(submodule, folder.path)) missSubmodule(job, submodule);
}

/** Argo CD fetches submodules, which a checkout in CI usually lacks. */
function missSubmodule({ source, output }: SourceContext, submodule: string): void {
  output.unseen.push({ what: describeSource(source), why: whyAbsent(submodule), origin: source.at('path') });
}

function wrongPathOf({ source, checkout }: SourceContext, { tree, path }: Folder, written: string): WrongPath {
  const origin = source.at('path');
  const type = entryAt(tree, path)?.type;
  const meant = type ? undefined : meantFolder(tree, written, origin.file.path);
  const problem = written.startsWith('/') ? 'is absolute' : type ? 'is not a directory' : 'does not exist';
  return {
    written,
    problem,
    within: 'repository',
    origin,
    missing: type ? undefined : path,
    relativeToFile: meant?.relativeToFile,
    suggestion: type === 'directory' ? path : meant?.path,
    clusterError: notGenerated(`${written}: app path ${problem}`),
    doubt: checkout.is(source.fields) ? undefined : 'our copy of that repository may be out of date',
  };
}

/** `.argocd-source.yaml` and `.argocd-source-NAME.yaml` in the folder are merged over the source. */
function withOverrides({ application, source, output }: SourceContext, { tree, path }: Folder): Source {
  let merged = source;
  for (const name of ['.argocd-source.yaml', `.argocd-source-${application.object.metadata.name}.yaml`]) {
    const file = tree.file(joinPath(path, name));
    if (!file) continue;
    output.files.push(file);
    const { documents, error } = file.yaml('kubectl');
    if (documents[0]) merged = overridden(merged, documents[0].value, { file, document: documents[0] });
    else if (error) output.failures.push(syntaxFailure(file, error, `${name}: yaml: ${error.message}`));
  }
  return merged;
}

function overridden(under: Source, written: Json, origin: Origin): Source {
  const over = Object.fromEntries(childrenOf(written).filter(([key]) => TYPES.some((type) => type === key)));
  const at: Source['at'] = (...path) =>
    path.length > 0 && valueAt(over, ...path) !== undefined ? below(origin, ...path) : under.at(...path);
  return { fields: mergeMaps(under.fields, over), at };
}

function isEmpty(value: Json | undefined): boolean {
  return typeof value === 'object' && value !== null ? Object.values(value).every(isEmpty) : !value;
}

function renderFolder(job: SourceContext, folder: Folder): void {
  const { source, output } = job;
  const { fields } = source;
  const [named, second] = TYPES.filter((type) =>
    type === 'plugin' ? isObject(fields.plugin) : !isEmpty(fields[type]),
  );
  if (second) {
    output.failures.push({
      message: `its source is of two types, ${named} and ${second}`,
      toolError: 'multiple application sources defined',
      isBare: true,
      origin: source.at(second),
      help: 'keep one of the two blocks',
    });
    return;
  }
  const { tree, path } = folder;
  const earlier = output.failures.length;
  if (named === 'plugin' || (!named && discoverPlugin(job, folder))) renderPluginSource(job, folder);
  else if (named ? named === 'kustomize' : kustomizationIn(tree, path)) renderKustomizeSource(job, folder);
  else if (named ? named === 'helm' : chartFileIn(tree, path)) renderHelmSource(job, folder);
  else if (named || !renderBySidecar(job, folder)) readDirectory(job, folder);
  const doubt = named ? undefined : doubtFromDiscovery(job, folder);
  if (doubt) output.failures.push(...output.failures.splice(earlier).map((failure) => ({ ...failure, doubt })));
}
