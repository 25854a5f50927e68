// What `helmfile template` prints: each release's chart, with no order among them.

import { DEFAULT_STATE_NAMES } from '../../../render/helmfile/detect.ts';
import { type HelmfileRelease, loadHelmfile } from '../../../render/helmfile/index.ts';
import { CommandFlags } from '../../../render/shell/flags.ts';
import type { Origin } from '../../../repo/source-file.ts';
import { joinPath } from '../../../repo/tree.ts';
import { readDirectory } from './directory.ts';
import { addChart } from './helm.ts';
import { buildFolder } from './kustomize.ts';
import type { Folder, SourceContext } from './types.ts';

const SWITCHES = 'q quiet no-color include-crds skip-deps skip-tests skip-refresh allow-no-matching-release';
const VALUED = 'f file e environment n namespace l selector args kube-version log-level concurrency';

export function renderHelmfile(
  job: SourceContext,
  { tree, path }: Folder,
  words: readonly string[],
  command: Origin,
): boolean {
  const parsed = CommandFlags.among(words, SWITCHES, VALUED);
  if (parsed?.positional.join(' ') !== 'template') return false;
  const helmArguments = parsed.all('args').join(' ');
  if (/--set|--values|(^| )-f|--post-renderer|--no-hooks/.test(helmArguments)) return false;
  const { output } = job;
  const { states, unseen } = loadHelmfile(tree, joinPath(path, parsed.last('f', 'file') ?? '.'), {
    environment: parsed.last('e', 'environment'),
    namespace: parsed.last('n', 'namespace') || undefined,
    selectors: parsed.all('l', 'selector'),
  });
  output.unseen.push(...unseen);
  for (const state of states) {
    output.files.push(state.file);
    output.unseen.push(...state.unseen.map((gap) => ({ what: `a part of ${state.path}`, ...gap })));
    output.doubt ??= state.doubts[0]?.why;
    const allArguments = [helmArguments, ...state.helmArguments].join(' ');
    const includesCrds = parsed.isOn('include-crds') || allArguments.includes('--include-crds');
    const releases = state.releases.filter(({ installed, enabled, selected }) => installed && enabled && selected);
    for (const error of [state, ...releases].flatMap((each) => each.error ?? [])) {
      output.failures.push({
        message: `Helmfile stops in ${state.path}`,
        toolError: error.message,
        origin: error.origin,
        doubt: output.doubt,
      });
    }
    for (const release of releases) {
      const apis = allArguments.includes('--api-versions') ? job.apis : release.apiVersions;
      addRelease({ ...job, apis }, tree, release, includesCrds ? undefined : command);
    }
  }
  return true;
}

const PLUGIN_IMAGE =
  /^[^#\n]*\b(image|repository)["']?:.*\bargo-?cd[\w-]*-helmfile|^[^#\n]*\bname:.*\bhelmfile-(plugin|cmp)\b/m;

/** A sidecar's image may hold the plugin, which then claims each folder with a state file. Returns whether one does. */
export function renderBySidecar(job: SourceContext, folder: Folder): boolean {
  const { workspace, settings, source, output } = job;
  if (!DEFAULT_STATE_NAMES.some((name) => folder.tree.list(folder.path)?.has(name))) return false;
  if (settings.plugins.some(({ spec }) => JSON.stringify(spec).includes('helmfile'))) return false;
  const sidecar = workspace.survey.mentioning('helmfile').find(({ text }) => PLUGIN_IMAGE.test(text));
  if (!sidecar) return false;
  output.doubt ??= `the helmfile plugin in ${sidecar.path} is built into an image, so its command is assumed`;
  return renderHelmfile(job, folder, ['template', '--include-crds'], source.at('path'));
}

function addRelease(
  job: SourceContext,
  tree: Folder['tree'],
  release: HelmfileRelease,
  crdsLeftOut: Origin | undefined,
): void {
  const { output } = job;
  const { chart, name, values, kubeVersion } = release;
  const origin = release.origins.chart ?? release.origin;
  output.doubt ??= (release.unknownValues[0] ?? release.unknownFields[0])?.why;
  if (chart.type === 'unknown') output.unseen.push({ what: `release ${name}`, why: chart.why, origin });
  else if (chart.type === 'helm') {
    const namespace = release.namespace ?? 'default';
    const request = {
      chart: chart.source,
      releaseName: name,
      namespace,
      values,
      kubeVersion,
      origin,
      versionOrigin: release.origins.version,
    };
    addChart(job, { ...request, apis: job.apis, skipsSchema: release.skipSchemaValidation }, crdsLeftOut);
  } else if (chart.type === 'manifests') {
    readDirectory({ ...job, source: { ...job.source, fields: {} } }, { tree, path: chart.path });
  } else {
    const failure = buildFolder(job, { tree, path: chart.path }, { unrestricted: true, enableHelm: true });
    if (failure) output.failures.push(failure);
  }
}
