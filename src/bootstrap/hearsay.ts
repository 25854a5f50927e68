// What the repository's documents and pipelines say is installed by hand, in words that no reader can follow.

import { posix } from 'node:path';
import { remember } from '../base/collections.ts';
import { engineServing } from '../catalog/engines.ts';
import { chartsProviding, isKindOfNetworkPlugin } from '../catalog/known-chart.ts';
import { PLATFORMS, platformHas, platformNamed } from '../catalog/platforms/index.ts';
import { isBuiltInGroup } from '../kube/built-in.ts';
import { kindDefinedBy } from '../kube/crd.ts';
import { groupKind, groupOf, keyOf, keyOfManifest, type Manifest, versionOf } from '../kube/object.ts';
import type { ClusterBuilder } from '../model/builder.ts';
import { kindSuggester, Mentions } from '../model/kinship.ts';
import type { Hearsay, Reason } from '../model/types.ts';
import { isHttpUrl, normaliseUrl } from '../render/remote/url.ts';
import { commandsIn, commandsLike, joinedLinesOf } from '../render/shell/commands.ts';
import {
  filesMentioning,
  isDocument,
  isForPeople,
  isInstructions,
  isPipeline,
  isProgram,
  isScript,
} from '../render/shell/files.ts';
import type { Workspace } from '../render/workspace.ts';
import { textAt } from '../repo/json.ts';
import type { SourceFile } from '../repo/source-file.ts';
import { isWithin, isYaml } from '../repo/tree.ts';
import { chartFoldersIn } from '../tools/candidates.ts';
import { currentVersionIn, fluxKindOf } from '../tools/flux/api.ts';
import { holdsAnsibleTasks } from './readers/ansible.ts';

/** A line that tells someone to install something, or says that it is there. */
interface Remark {
  readonly path: string;
  readonly line: number;
  readonly text: string;
  readonly words: Mentions;
  /** It is a command or a numbered step that installs something from outside the repository, or makes an object. */
  readonly isCommand: boolean;
}

const APPLICATION_CODE = /\.([cm]?[jt]s|go|lua)$/;
const isSource = (path: string): boolean => isInstructions(path) || (isProgram(path) && !APPLICATION_CODE.test(path));
/** The readers of bootstraps follow these. */
const isFollowed = (path: string): boolean => isScript(path) || (isYaml(path) && !isPipeline(path));

const THROWAWAY_CLUSTER = /kind-action|kind create|k3d|minikube/;
/** These tell of what was weighed, planned or repaired once, and not of how a cluster is set up. */
const NO_PROCEDURE =
  /(^|[^a-z])(adrs?|decisions?|changelog|plans?|specs?|roadmap|todo|troubleshoot\w*|incidents?|post-?mortems?|migrat\w+|upgrad\w+|recovery|restor\w+|rebuild|archived?|examples?|tests?|e2e)([^a-z]|$)/i;

const INSTALLS = [
  ...['helm', 'istioctl', 'cilium', 'linkerd', 'velero'].map((program) => `${program} install`),
  ...['ns', 'namespace', 'secret', 'configmap'].map((kind) => `kubectl create ${kind}`),
  'helm upgrade',
  'microk8s enable',
  'minikube addons enable',
];
/** An item of a numbered list, or a numbered heading. */
const INSTALL_STEP = /^[\s#*]*(step +)?\d+[.):] +\W*(install\b|set ?up\b|[^.,:]{1,40} (set-?up|installation)\W*$)/i;
/** The argument of Ansible's Helm module that names the chart. */
const CHART_TASK = /^\s*chart_ref:/;
const CLAIM =
  /install|requir|prerequisit|depends on|assum|manual|by hand|already|beforehand|ships|bundled|built.in|\b(kubectl|oc) /i;
const PREREQUISITES = /requi[rs]|prereq|prérequis|depend|assum|before|voraussetz|требован|전제|사전|前提|先决/i;
/** No word or address is this long. */
const DATA = /\S{250,}/g;

const remarks = new WeakMap<Workspace, Remark[]>();

/**
 * Where the repository says that a person provides what is needed. If nothing else provides it, any claim counts. If
 * something does, too late, it takes a command in a procedure for the whole cluster.
 */
export function hearsayOf(workspace: Workspace, cluster: ClusterBuilder, readsScripts: boolean): Hearsay {
  return (reason, hasProvider) => {
    if (reason.type === 'health' || reason.type === 'dependency') return fromResuming(workspace, cluster, reason);
    const isAbout = matcherOf(reason);
    const isProcedure = ({ path, isCommand }: Remark): boolean =>
      isCommand && (isFollowed(path) || !describesPart(cluster, path));
    const found = remember(remarks, workspace, () => remarksIn(workspace)).find(
      (remark) =>
        (readsScripts || !isFollowed(remark.path)) && (!hasProvider || isProcedure(remark)) && isAbout(remark),
    );
    if (found) return `${found.path}:${found.line} suggests that it is put on the cluster beforehand`;
    const other = hasProvider
      ? fromApplyingFile(workspace, cluster, reason)
      : (fromNewerFlux(workspace, cluster, reason) ??
        fromPlatform(workspace, reason) ??
        fromBundledIngress(cluster, reason) ??
        fromSibling(workspace, reason));
    return other ?? fromCompanion(workspace, reason);
  };
}

function matcherOf(reason: Reason): (remark: Remark) => boolean {
  const { type, target } = reason;
  const names = ({ text }: Remark): boolean => text.split(/[^\w.-]+/).includes(target.name);
  if (type === 'namespace')
    return (remark) =>
      names(remark) &&
      (remark.isCommand
        ? /create[- ](ns|namespace)\b|https?:/
        : /namespace|\bNS\b|네임스페이스|命名空间|名前空間/i
      ).test(remark.text);
  if (type === 'object') return (remark) => names(remark) && /\b(kubectl|oc) /.test(remark.text);
  if (!mayBePrepared(reason)) return () => false;
  const suggests = kindSuggester(target, chartsProviding(groupOf(target.apiVersion), target.kind));
  return ({ words, text }) => suggests(words) && !/create (ns|namespace|secret|configmap)\b/.test(text);
}

/** The README of one application tells how to install that by hand, which the cluster's own tool does instead. */
function describesPart({ files }: ClusterBuilder, path: string): boolean {
  const folder = posix.dirname(path);
  const inside = [...files].filter((file) => isWithin(file.path, folder)).length;
  return inside > 0 && inside * 2 < files.size;
}

/** A page, or a script whose paths we cannot work out, may apply the file that declares what is needed, perhaps decrypted. */
function fromApplyingFile(workspace: Workspace, cluster: ClusterBuilder, reason: Reason): string | undefined {
  const { type, target } = reason;
  if (type !== 'object' && type !== 'kind' && type !== 'namespace') return undefined;
  const declares = (manifest: Manifest): boolean =>
    type === 'kind' ? kindDefinedBy(manifest.object) === groupKind(target) : keyOfManifest(manifest) === keyOf(target);
  // To apply what needs it in the same command does not help.
  const needing = reason.manifests.map(({ origin }) => `/${origin.file.path}`);
  const paths = cluster.units
    .flatMap(({ manifests }) => manifests.filter(declares))
    .flatMap(({ origin }) => [`/${origin.file.path}`, `/${posix.dirname(origin.file.path)}`])
    .filter((path) => type === 'object' || !needing.some((file) => isWithin(file, path)));
  if (paths.length === 0) return undefined;
  // A bare name such as secret.yaml may be any file.
  const isItsFile = (word: string): boolean =>
    (word.includes('/') || word.includes(target.name)) && paths.some((path) => path.endsWith(`/${word}`));
  const command = ['kubectl apply', 'kubectl create']
    .flatMap((start) => commandsLike(workspace, start, isForPeople))
    .filter(({ file, rest }) => isDocument(file.path) || /\{\{|\$/.test(rest))
    .filter(({ file, isComment }) => !isComment && !NO_PROCEDURE.test(file.path) && !describesPart(cluster, file.path))
    .filter(({ applied }) => applied.length > 0)
    .find(({ lead, rest }) =>
      `${lead} ${rest}`.split(/[^\w./-]+/).some((word) => isItsFile(word.replace(/^\.?\//, ''))),
    );
  return command && `${command.file.path}:${command.line} has a person apply the file that declares it`;
}

function fromPlatform({ survey }: Workspace, { type, target }: Reason): string | undefined {
  if (type !== 'kind' && type !== 'namespace') return undefined;
  if (type === 'kind' && isKindOfNetworkPlugin(groupOf(target.apiVersion), target.kind))
    return 'the cluster may come with that network plugin';
  for (const platform of PLATFORMS.filter((name) => platformHas(name, target))) {
    const word = new RegExp(`\\b${platform}\\b`, 'i');
    const file = survey.mentioning('', isDocument).find(({ text }) => word.test(text));
    if (file) return `${file.path} speaks of ${platform}, which comes with it`;
  }
  return undefined;
}

/** `flux bootstrap` replaces the committed components with those of the program, which may be the newest. */
function fromNewerFlux(
  workspace: Workspace,
  { settings }: ClusterBuilder,
  { type, target }: Reason,
): string | undefined {
  const kind = type === 'kind' && !settings.version && fluxKindOf(target);
  if (!kind || currentVersionIn(kind) !== versionOf(target.apiVersion)) return undefined;
  const command = commandsLike(workspace, 'flux bootstrap').find(({ rest }) => !/--version\b/.test(rest));
  return command && `${command.file.path} runs flux bootstrap, which may install a newer Flux`;
}

/** People rarely write down that their platform brings the ingress controller. */
function fromBundledIngress({ settings, units }: ClusterBuilder, { type, target }: Reason): string | undefined {
  if (type !== 'kind' || settings.platform) return undefined;
  const platform = PLATFORMS.find((name) => platformHas(name, target));
  const group = groupOf(target.apiVersion);
  // The controller also brings the kinds of the objects that name it as their class.
  const classes = units
    .flatMap(({ manifests }) => manifests.filter(({ object }) => groupOf(object.apiVersion) === group))
    .flatMap(({ object }) => textAt(object, 'spec', 'gatewayClassName') ?? []);
  const controller = platformNamed(platform)?.ingressClasses?.find(
    (name) => group.startsWith(`${name}.`) || (classes.length > 0 && classes.every((each) => each === name)),
  );
  if (!controller) return undefined;
  const isOwn = ({ object }: Manifest): boolean =>
    /^(Deployment|DaemonSet)$/.test(object.kind) && object.metadata.name.includes(controller);
  const installsIt = units.some(({ title, manifests }) => title.includes(controller) || manifests.some(isOwn));
  return installsIt ? undefined : `the repository does not install ${controller}, which comes with ${platform}`;
}

const COMPANION =
  /\b(companion|separate|sibling|another) (\w+ )?repo(sitory)?\b[^\n]{0,100}\b(terraform|opentofu|bootstrap|platform)/i;
const isTopPage = (path: string): boolean => !path.includes('/') && isDocument(path);

/** Nobody adds a version to the kinds of Kubernetes or of an engine. */
function mayBePrepared({ type, target: { apiVersion } }: Reason): boolean {
  return type === 'namespace' || (type === 'kind' && !isBuiltInGroup(apiVersion) && !engineServing(apiVersion));
}

function fromCompanion({ survey }: Workspace, reason: Reason): string | undefined {
  if (!mayBePrepared(reason)) return undefined;
  const page = survey.mentioning('repo', isTopPage).find(({ text }) => COMPANION.test(text));
  return page && `${page.path} says that another repository prepares the cluster`;
}

/** What nothing here provides may come from another repository of the same owner, if a page at the top links to one. */
function fromSibling({ survey, gitRemotes }: Workspace, reason: Reason): string | undefined {
  if (!mayBePrepared(reason)) return undefined;
  const own = gitRemotes().map(normaliseUrl);
  const isSibling = (link: string): boolean =>
    !own.includes(link) && own.some((url) => posix.dirname(url) === posix.dirname(link));
  for (const { path, text } of survey.mentioning('://', isTopPage)) {
    const links = text.match(/https?:\/\/[\w.-]+\/[\w.-]+\/[\w.-]*\w/g) ?? [];
    const sibling = links.map(normaliseUrl).find(isSibling);
    if (sibling) return `${path} links to ${sibling}, which may prepare the cluster`;
  }
  return undefined;
}

/** A unit that is committed suspended stays so, unless the procedure has a person resume it. */
function fromResuming(workspace: Workspace, { units }: ClusterBuilder, { target }: Reason): string | undefined {
  if (!units.some(({ suspended, ref }) => suspended && ref?.name === target.name)) return undefined;
  const command = commandsLike(workspace, 'flux resume', isSource).find(
    ({ file, rest }) => !NO_PROCEDURE.test(file.path) && rest.split(/[^\w.-]+/).includes(target.name),
  );
  return command && `${command.file.path} has a person resume it`;
}

function remarksIn(workspace: Workspace): Remark[] {
  // A vendored chart's README tells anyone how to install it.
  const charts = chartFoldersIn(workspace.survey);
  const isOfChart = (path: string): boolean => charts.some((chart) => chart !== '.' && isWithin(path, chart));
  const playbooks = ['helm', 'kubectl'].flatMap((word) => workspace.survey.mentioning(word, isYaml));
  return [...new Set([...filesMentioning(workspace, '', isSource), ...playbooks.filter(holdsAnsibleTasks)])]
    .filter(({ path, text }) => !(isPipeline(path) && THROWAWAY_CLUSTER.test(text)))
    .filter(({ path }) => !NO_PROCEDURE.test(path) && !isOfChart(path))
    .flatMap(remarksOf);
}

function remarksOf(file: SourceFile): Remark[] {
  const { path } = file;
  const commands = commandsIn(file);
  const applies = isScript(path) ? commands.filter((command) => command.is('kubectl apply', 'kubectl create')) : [];
  // A script that applies one folder after another may apply the provider first.
  const steps = new Set(applies.length > 1 ? applies.map(({ line }) => line) : []);
  const installs = new Set(
    commands.filter((command) => command.is(...INSTALLS) || command.applied.some(isHttpUrl)).map(({ line }) => line),
  );
  const found: Remark[] = [];
  let isPrerequisite = false;
  for (const [index, whole] of joinedLinesOf(file).entries()) {
    if (!whole) continue;
    const [line, text] = [index + 1, whole.replace(DATA, '')];
    const isComment = /^\s*#/.test(text);
    if (isComment) isPrerequisite = isDocument(path) && PREREQUISITES.test(text);
    const isStep = steps.has(line);
    const isRun = isStep || installs.has(line) || (isYaml(path) && CHART_TASK.test(text));
    const isCommand = (isRun && !isComment) || (INSTALL_STEP.test(text) && (!isComment || isDocument(path)));
    if (isCommand || isPrerequisite || CLAIM.test(text))
      found.push({ path, line, text, isCommand, words: new Mentions(isStep ? `${path} ${text}` : text) });
  }
  return found;
}
