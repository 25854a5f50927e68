// Whether Argo CD deploys a repository's folders, from Applications that are no manifests of it.

import { posix } from 'node:path';
import { hasPlaceholder } from '../../render/placeholders.ts';
import { commandsApplying, commandsIn, commandsLike, type WrittenCommand } from '../../render/shell/commands.ts';
import { filesMentioning, isDocument, isInstructions, mayGenerateObjects } from '../../render/shell/files.ts';
import { chartFileIn, kustomizationIn } from '../../render/survey.ts';
import type { Workspace } from '../../render/workspace.ts';
import { type SourceFile, textIfReadable } from '../../repo/source-file.ts';
import { commonFolder, isWithin, isYaml, joinPath } from '../../repo/tree.ts';
import { whySetAside } from '../candidates.ts';
import type { Entry } from '../tool.ts';
import { chartAround } from './environments.ts';
import { pathsInTemplates, pathsSyncedByCode } from './in-code.ts';
import { filesWithDeployers } from './written.ts';

const NAME = 'argo[-_ ]?cd';
const ARGO_CD = new RegExp(NAME, 'i');

/** What says so, as a clause. A few folders may still be applied by hand, to start the cluster off. */
export function signOfArgoCd(workspace: Workspace, all: readonly string[]): Entry['guess'] {
  // Something else has to install Argo CD, so its own folder says nothing either way.
  const around = commonFolder(all);
  const folders = all.filter((folder) => !ARGO_CD.test(all.length > FEW ? posix.relative(around, folder) : folder));
  if (folders.length === 0) return undefined;
  const named = namedByApplications(workspace, folders);
  const sign =
    named.map(({ file, folder }) => `${file.path} hands ${folder} to Argo CD`)[0] ??
    statementIn(workspace) ??
    signInTemplate(workspace, folders) ??
    signInName(workspace, folders) ??
    syncCommandIn(workspace) ??
    marksIn(workspace, folders);
  if (!sign) return signInInstallation(workspace, folders);
  const settled = named.flatMap(({ file, folder }) => (isDocument(file.path) ? [] : folder));
  const open = folders.filter((folder) => !settled.includes(folder));
  const byHand = appliedByHand(workspace, open).length;
  const isOutweighed = byHand * FEW >= folders.length && byHand >= new Set(settled).size;
  return isOutweighed ? undefined : { what: sign, affects: 'start' };
}

/** One in so many folders is more than an exception. */
const FEW = 4;

/** The folders that an Application in code, a script or a page names as its path. */
function namedByApplications(workspace: Workspace, folders: readonly string[]): { file: SourceFile; folder: string }[] {
  // A Job may apply the text that a ConfigMap holds.
  const isConfigMap = (path: string): boolean =>
    isYaml(path) &&
    /^kind: ConfigMap$.*?: \|-?\n +apiVersion: argoproj\.io\//ms.test(textIfReadable(workspace.tree.file(path)));
  const isWanted = (path: string): boolean => mayGenerateObjects(path) || isInstructions(path) || isConfigMap(path);
  // The page of a product shows each way to install it.
  const isOffer = ({ path }: SourceFile): boolean => isDocument(path) && folders.length === 1;
  // A chart's `templates` are in use if the chart is.
  const placeOf = ({ path }: SourceFile): string => (isConfigMap(path) && chartAround(workspace.tree, path)) || path;
  return pathsSyncedByCode(workspace, isWanted)
    .filter(({ file }) => !isOffer(file) && !whySetAside(workspace.tree, placeOf(file)))
    .flatMap(({ file, start, isComputed }) =>
      folders
        .filter((folder) => (isComputed ? folder.startsWith(start) : folder === joinPath(start)))
        .map((folder) => ({ file, folder })),
    );
}

/** A template from which the Application of each new app is made. */
function signInTemplate(workspace: Workspace, folders: readonly string[]): string | undefined {
  const found = pathsInTemplates(workspace).find(
    ({ start }) => folders.filter((folder) => folder.startsWith(start)).length * 2 > folders.length,
  );
  return found && `${found.file.path} is a template for the Applications of ${joinPath(found.start)}`;
}

const STATEMENTS = [
  String.raw`\b(deployed|managed|synced|synchroni[sz]ed|applied|reconciled|watched|consumed|driven|delivered|picked up|rolled out)\b[^,;]{0,40}\b(by|with|via|using|through) ${NAME}`,
  String.raw`\b(gitops|continuous (delivery|deployments?))\b[^;]{0,30}\b(powered by|based on|built on|with|via|using|through) ${NAME}`,
  String.raw`\b(uses?|using) ${NAME} (to (\w+ly )?(deploy|manage|sync|apply|keep)|(for|as) (\w+ )?(gitops|continuous|deploy))`,
  `${NAME}[- ](based|driven|managed|powered) (gitops|deployments?|cluster|homelab)`,
  String.raw`${NAME} (\w+ly )?(deploys|manages|syncs|synchroni[sz]es|applies|reconciles|watches|monitors|tracks|pulls)\b`,
  String.raw`\b(repo(sitory)?|manifests|charts|source of truth)\b[^,;]{0,40}\b(for|with|using) ${NAME}`,
  String.raw`\bApplicationSets? (that |which |is )?(\w+ly )?(watch|scan|monitor|track|deploy|sync)(es|s|n?ing)? (this|these)\b`,
  String.raw`${NAME} (gitops |config |manifests? )?repo(sitory)?\b(?!-)`,
].map((source) => new RegExp(source, 'i'));
/** A plan, an offer or the past. */
const HEDGE =
  /\[ \]|\b(todo|wip|plan(s|ned|ning)?|will|would|can|could|may|might|want|if|or|not|optional(ly)?|future|soon|eventually|migrat\w+|mov(ed|ing)|was|were|previously|formerly|no longer|instead|such as|like|e\.g)\b/i;
const HEADING_OF_PLANS = /^#+ .*\b(todo|to do|roadmap|future|plan(s|ned)?|ideas|next steps)\b/i;

function statementIn({ tree }: Workspace): string | undefined {
  const name = [...(tree.list('.')?.keys() ?? [])].find((each) => /^readme(\.|$)/i.test(each));
  const text = name ? textIfReadable(tree.file(name)) : '';
  if (!ARGO_CD.test(text) && !text.includes('ApplicationSet')) return undefined;
  const sentences = text
    .replace(/\]\([^)\s]*\)|[*`]|\[(?! \])/g, '')
    .split(/^(?=#)/m)
    .filter((section) => !HEADING_OF_PLANS.test(section))
    .flatMap((section) => section.split(/\n|\. /));
  const states = (sentence: string): boolean =>
    STATEMENTS.some((pattern) => {
      const found = pattern.exec(sentence);
      return !!found && !HEDGE.test(sentence.slice(0, found.index + found[0].length + ' or '.length));
    });
  return sentences.some(states) ? `${name} says that Argo CD deploys the repository` : undefined;
}

/** A repository with one folder, at its top, may be named after what it installs. */
function signInName({ gitRemotes }: Workspace, folders: readonly string[]): string | undefined {
  const names = gitRemotes().map((url) => url.split('/').findLast(Boolean) ?? '');
  const isNamed = names.some((name) => ARGO_CD.test(name) && !/install|setup|operator|plugin|bootstrap/i.test(name));
  return isNamed && folders.join() !== '.' ? 'the repository is named after Argo CD' : undefined;
}

/** Pages about Argo CD list such commands too, so only scripts and pipelines count. */
function syncCommandIn(workspace: Workspace): string | undefined {
  const file = filesMentioning(workspace, 'argocd app ', (path) => isInstructions(path) && !isDocument(path))
    .filter(({ path }) => !whySetAside(workspace.tree, path))
    .find((each) => commandsIn(each).some((one) => !one.isComment && one.is('argocd app sync', 'argocd app wait')));
  return file && `${file.path} has Argo CD sync`;
}

const ANNOTATION = /^\s*["']?argocd\.argoproj\.io\/(sync-wave|sync-options|compare-options|hook)\b/m;

/** Other people's charts and manifests come with Argo CD's annotations, so it takes several. */
function marksIn({ survey, tree }: Workspace, folders: readonly string[]): string | undefined {
  for (const folder of folders) {
    const name = [...(tree.list(folder)?.keys() ?? [])].find((each) => each.startsWith('.argocd-source'));
    if (name) return `${joinPath(folder, name)} is for Argo CD`;
  }
  const files = survey.mentioning('argocd.argoproj.io/', isYaml).filter(({ text }) => ANNOTATION.test(text));
  const holders = new Set(files.flatMap(({ path }) => [posix.dirname(path), ...survey.withListers(path)]));
  const marked = folders.filter((folder) => holders.has(folder) || holders.has(joinPath(folder, 'templates')));
  const areMany = files.length > 1 && marked.length * FEW >= folders.length;
  const isProduct = marked.length === 1 && !!chartFileIn(tree, marked[0] ?? '.');
  return areMany && !isProduct ? `files such as ${files[0]?.path} have Argo CD's annotations` : undefined;
}

const FEWEST_APPS = 3;

/**
 * Argo CD may be only one more app. It is more than that if it is the one thing that is installed by hand, or if it is
 * set up to build kustomizations. Any Application or other way to deploy says more than this does.
 */
function signInInstallation(workspace: Workspace, folders: readonly string[]): Entry['guess'] {
  if (folders.length < FEWEST_APPS || folders.includes('.')) return undefined;
  const { survey, tree } = workspace;
  const isOwn = ({ path }: SourceFile): boolean => !whySetAside(tree, path);
  const installer = ['argoproj/argo-cd', 'argo/argo-cd']
    .flatMap((word) => filesMentioning(workspace, word, isInstructions))
    .filter(isOwn)
    .find((file) => commandsIn(file).some(installsArgo));
  const file =
    installer ??
    survey.mentioning('kustomize.buildOptions', isYaml).find((each) => isOwn(each) && BUILD_OPTIONS.test(each.text));
  if (!file || filesWithDeployers(survey).some(({ text }) => /^kind: Application(Set)?\b/m.test(text)))
    return undefined;
  const what = `nothing shows a way to deploy but the Argo CD that ${file.path} sets up`;
  return appliedByHand(workspace, folders).length > 0 ? undefined : { what, affects: 'all' };
}

const BUILD_OPTIONS = /^\s*kustomize\.buildOptions: *["']?--/m;

const installsArgo = (command: WrittenCommand): boolean =>
  !command.isComment &&
  command.is('kubectl apply', 'helm install', 'helm upgrade') &&
  /\bargo(proj)?\/argo-cd\b/.test(command.rest);

const isVariable = (written: string): boolean => hasPlaceholder(written) || /[$*]/.test(written);

/** The folders that a script or a page hands to kubectl or Helm. A command that takes any folder counts for all. */
function appliedByHand(workspace: Workspace, folders: readonly string[]): readonly string[] {
  const { tree } = workspace;
  const charts = folders.filter((folder) => chartFileIn(tree, folder));
  // The pages inside a chart came with it, and say nothing of this repository.
  const isOwn = ({ file, isComment, rest }: WrittenCommand): boolean =>
    (isDocument(file.path) || !isComment) &&
    !/argo|--dry-run/i.test(rest) &&
    !(isDocument(file.path) && charts.some((chart) => chart !== '.' && isWithin(file.path, chart)));
  const installs = ['helm install', 'helm upgrade']
    .flatMap((start) => (charts.length > 0 ? commandsLike(workspace, start) : []))
    .filter(isOwn);
  const chartOf = ({ flags }: WrittenCommand): string => flags.positional[2] ?? '';
  const isInstalled = (chart: string): boolean =>
    installs.some((command) => {
      const written = chartOf(command);
      return written === '.' || isVariable(written) || posix.basename(written) === posix.basename(chart);
    });
  const scripted = commandsLike(workspace, 'kubectl apply', (path) => isInstructions(path) && !isDocument(path));
  const takesAny = (...names: string[]): boolean =>
    scripted.some((each) => isOwn(each) && each.flags.all(...names).some((path) => isVariable(posix.basename(path))));
  const [anyKustomization, anyFolder] = [takesAny('k', 'kustomize'), takesAny('f', 'filename')];
  const isApplied = (folder: string): boolean =>
    (kustomizationIn(tree, folder) ? anyKustomization : anyFolder) ||
    [folder, ...[...(tree.list(folder)?.keys() ?? [])].filter(isYaml).map((name) => joinPath(folder, name))].some(
      (path) => commandsApplying(workspace, path).some(({ rest }) => !rest.includes('--dry-run')),
    );
  return folders.filter((folder) => (charts.includes(folder) ? isInstalled(folder) : isApplied(folder)));
}
