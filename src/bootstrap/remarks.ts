// The lines of a repository's pages, scripts and pipelines that speak of installing something.

import { remember } from '../base/collections.ts';
import { Mentions } from '../model/kinship.ts';
import { isHttpUrl } from '../render/remote/url.ts';
import { commandsIn, joinedLinesOf } from '../render/shell/commands.ts';
import { filesMentioning, isDocument, isInstructions, isPipeline, isProgram, isScript } from '../render/shell/files.ts';
import type { Workspace } from '../render/workspace.ts';
import type { SourceFile } from '../repo/source-file.ts';
import { isWithin, isYaml } from '../repo/tree.ts';
import { chartFoldersIn } from '../tools/candidates.ts';
import { holdsAnsibleTasks } from './readers/ansible.ts';

/** A line that tells someone to install something, or says that it is there. */
export interface Remark {
  readonly path: string;
  readonly line: number;
  readonly text: string;
  readonly words: Mentions;
  /** It is a command or a numbered step that installs something from outside the repository, or makes an object. */
  readonly isCommand: boolean;
}

const APPLICATION_CODE = /\.([cm]?[jt]s|go|lua)$/;
export const isSource = (path: string): boolean =>
  isInstructions(path) || (isProgram(path) && !APPLICATION_CODE.test(path));

const THROWAWAY_CLUSTER = /kind-action|kind create|k3d|minikube/;
/** These tell of what was weighed, planned or repaired once, and not of how a cluster is set up. */
export const NO_PROCEDURE =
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

export const remarksIn = (workspace: Workspace): Remark[] => remember(remarks, workspace, () => findRemarks(workspace));

function findRemarks(workspace: Workspace): Remark[] {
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
  const installs = new Set([
    ...commands.filter((command) => command.is(...INSTALLS) || command.applied.some(isHttpUrl)).map(({ line }) => line),
    ...linesOnProvisioning(file),
  ]);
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

const PROVISIONER = /\b(terraform|opentofu|terragrunt|pulumi|ansible)\b.{0,80}\b(installs|deploys|sets up)\b/i;
const ENGINE = /\b(flux|argo)/i;
const LIST_ITEM = /^(\s*)([-*+]|\d+[.)]) /;

/** The numbers of the lines that say what a tool such as Terraform installs, in a sentence or in the list after it. */
function linesOnProvisioning(file: SourceFile): number[] {
  if (!isDocument(file.path)) return [];
  const depthOf = (text: string): number => LIST_ITEM.exec(text)?.[1]?.length ?? -1;
  const found: number[] = [];
  let leadIn: string | undefined;
  for (const [index, text] of joinedLinesOf(file).entries()) {
    if (!text?.trim()) continue;
    const isItem = leadIn !== undefined && depthOf(text) > depthOf(leadIn);
    const isStatement = PROVISIONER.test(text) && !ENGINE.test(text);
    if (isItem || isStatement) found.push(index + 1);
    if (!isItem) leadIn = isStatement && /:\W*$/.test(text) ? text : undefined;
  }
  return found;
}
