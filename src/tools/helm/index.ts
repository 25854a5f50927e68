// One chart, installed by `helm upgrade --install --create-namespace` under its own name.

import { posix } from 'node:path';
import type { ClusterBuilder } from '../../model/builder.ts';
import { after } from '../../model/links.ts';
import type { Link } from '../../model/types.ts';
import { dependencyFolders, nameOfLocal } from '../../render/helm/local-chart.ts';
import { commandLine } from '../../render/placeholders.ts';
import { chartFileIn, documentsIn, fieldsOf, isChartFile, isChartIn, kustomizationIn } from '../../render/survey.ts';
import type { Workspace } from '../../render/workspace.ts';
import { textAt } from '../../repo/json.ts';
import { type Origin, SourceFile, textIfReadable } from '../../repo/source-file.ts';
import { commonFolder, type FileTree, isWithin, joinPath } from '../../repo/tree.ts';
import {
  appsNamedLikeEnvironments,
  asGuess,
  chartFoldersIn,
  hasPartsAt,
  isInEnvironments,
  isMostlyCharts,
  whySetAside,
} from '../candidates.ts';
import type { Entry, Launch, Tool } from '../tool.ts';
import { withArgoCdInMind } from './deployed-elsewhere.ts';
import { helmErrors } from './errors.ts';
import { addCommand, contentsOfCommand, describeHelm, helmMajorOf, releaseRef } from './install/command-line.ts';
import { releaseDelivery } from './install/delivery.ts';
import { releaseLifecycle } from './install/lifecycle.ts';
import type { HelmCommand } from './install/steps.ts';
import { helmVoice } from './install/voice.ts';
import { helmTraces } from './traces.ts';
import { valuesOf } from './values.ts';

export const helm: Tool = {
  name: 'helm',
  errors: helmErrors,
  traces: helmTraces,
  tier: 3,
  isAskedFirst: true,
  // A chart of Applications is the root of Argo CD.
  yieldsTo: 'argocd',
  entryFile: 'Chart.yaml',
  unitTypes: {
    'helm-release': { voice: helmVoice, lifecycle: releaseLifecycle, delivery: (unit) => releaseDelivery(unit) },
  },
  versionSetting: 'version = "4"  # with no version, Helm 3 and 4 are both considered',
  guessed(workspace) {
    const charts = topCharts(workspace);
    const passedOver = isMostlyCharts(workspace) ? undefined : 'it is one of the apps beside plain manifests';
    const apps = passedOver ? [] : appsAmong(workspace, charts);
    const singles = charts.filter((path) => !apps.includes(path));
    return [
      ...(apps.length > 0 ? [asGuess(withArgoCdInMind(workspace, entryOfApps(workspace, apps), apps))] : []),
      ...singles.map((path) => ({
        ...asGuess(withArgoCdInMind(workspace, entryOf(workspace, path, false), [path])),
        passedOver,
      })),
    ];
  },
  launch: (workspace, path) => chartsAt(workspace, path).map((chart) => launchOf(workspace, chart)),
  recognises: ({ tree }, path) => chartAt(tree, path) !== undefined && !kustomizationIn(tree, path),
  at(workspace, path) {
    const chart = chartAt(workspace.tree, path);
    if (chart !== undefined) return [entryOf(workspace, chart, true)];
    const charts = topCharts(workspace).filter((each) => isWithin(each, path));
    const apps = hasPartsAt(workspace, path) ? appsAmong(workspace, charts) : [];
    return apps.length > 0 ? [entryOfApps(workspace, apps)] : charts.map((each) => entryOf(workspace, each, false));
  },
};

/** A chart's folder, its Chart.yaml or its archive. */
function chartAt(tree: FileTree, path: string): string | undefined {
  if (isChartFile(path)) return posix.dirname(path);
  return isChartIn(tree, path) ? path : undefined;
}

function metadataOf(tree: FileTree, path: string): { value?: unknown; origin: Origin } {
  const file = chartFileIn(tree, path);
  const [document] = file ? documentsIn(file) : [];
  return {
    value: document?.value,
    origin: { file: file ?? SourceFile.fromText(path, ''), document, path: document && ['name'] },
  };
}

/** The charts that no other chart holds or depends on, and that Kustomize does not inflate. */
function topCharts({ survey, tree }: Workspace): string[] {
  const charts = chartFoldersIn(survey);
  const dependencies = charts.flatMap((path) => dependencyFolders(tree, path));
  const inflated = survey.kustomizationFolders.flatMap((folder) => {
    const file = kustomizationIn(tree, folder);
    const value = textIfReadable(file).includes('helmCharts') ? fieldsOf(file) : undefined;
    return value ? joinPath(folder, textAt(value, 'helmGlobals', 'chartHome') ?? 'charts') : [];
  });
  return charts.filter(
    (path) =>
      !dependencies.includes(path) &&
      !kustomizationIn(tree, path) &&
      ![...charts.filter((other) => other !== path), ...inflated].some((folder) => isWithin(path, folder)) &&
      textAt(metadataOf(tree, path).value, 'type') !== 'library',
  );
}

function releaseAt({ tree, flags }: Workspace, path: string): { name: string; namespace: string; origin: Origin } {
  const { value, origin } = metadataOf(tree, path);
  return { name: nameOfLocal({ path, metadata: value }), namespace: flags.namespace ?? 'default', origin };
}

function launchOf(workspace: Workspace, path: string): Launch {
  const { name, namespace, origin } = releaseAt(workspace, path);
  const flag = `--namespace=${namespace}`;
  const command = commandLine('helm upgrade --install --create-namespace', flag, '--', name, `./${path}`);
  return { title: `Install chart ${path}`, command, check: commandLine('helm status', flag, '--', name), origin };
}

function chartsAt(workspace: Workspace, path: string): string[] {
  return isChartIn(workspace.tree, path) ? [path] : appsAmong(workspace, topCharts(workspace));
}

const FEWEST_APPS = 3;

/** Several charts that are named after no environment go onto one cluster. */
function appsAmong({ tree }: Workspace, charts: readonly string[]): string[] {
  const apps = charts.filter((path) => !whySetAside(tree, path));
  const hasEnvironments = apps.filter(isInEnvironments).length > appsNamedLikeEnvironments(apps).length;
  return apps.length >= FEWEST_APPS && !hasEnvironments ? apps : [];
}

function entryOfApps(workspace: Workspace, apps: readonly string[]): Entry {
  const build: Entry['build'] = (cluster) => apps.flatMap((path) => addChart(workspace, cluster, path, false));
  return { engine: 'helm', path: commonFolder(apps), hasParts: true, folders: apps, build };
}

function entryOf(workspace: Workspace, path: string, named: boolean): Entry {
  return { engine: 'helm', path, folders: [path], build: (cluster) => addChart(workspace, cluster, path, named) };
}

function addChart(workspace: Workspace, cluster: ClusterBuilder, path: string, named: boolean): Link[] {
  const { tree, flags, charts } = workspace;
  const { name, namespace, origin } = releaseAt(workspace, path);
  const result = charts.render({
    chart: { type: 'tree', tree, path },
    releaseName: name,
    namespace,
    values: valuesOf(flags),
    kubeVersion: cluster.settings.kubernetes,
    apis: cluster.apis,
    origin,
  });
  // Many charts cannot be rendered without values, and nobody has said that this one is installed without.
  const why = `it does not render with its default values; name it, with -f or --set`;
  const chart = result.status === 'failed' && !named ? { status: 'unseen' as const, name, why } : result;
  const wait = !!(flags.wait || flags.atomic);
  const command: HelmCommand = { chart, helm: helmMajorOf(cluster), namespace, createNamespace: true, wait };
  const ref = releaseRef(namespace, name);
  const { values, ...contents } = contentsOfCommand(command, origin);
  const doubt = Object.keys(values?.request.values ?? {}).length === 0 ? 'no --values or --set was given' : undefined;
  const unit = cluster.unit({
    type: 'helm-release',
    title: `Release ${name}`,
    ref,
    origin,
    attempts: 1,
    ...contents,
    values: values && { ...values, doubt },
  });
  cluster.tool ??= describeHelm(command.helm);
  return [after(addCommand(cluster, unit, command, cluster.start))];
}
