// A plugin is never run. One that is plainly helmfile, helm or kustomize is rendered as that; any other is unseen.

import { posix } from 'node:path';
import { matchesGlob } from '../../../base/glob.ts';
import { suggest } from '../../../base/suggest.ts';
import { applySet } from '../../../render/set-values.ts';
import { CommandFlags } from '../../../render/shell/flags.ts';
import { soleCommandOf } from '../../../render/shell/line.ts';
import { chartFileIn } from '../../../render/survey.ts';
import { listAt, objectAt, textAt, textsAt, valueAt } from '../../../repo/json.ts';
import { below, type Origin } from '../../../repo/source-file.ts';
import { joinPath, walkFiles } from '../../../repo/tree.ts';
import type { Plugin } from '../settings.ts';
import { addChart, buildEnvironment, mergedValues, readValues } from './helm.ts';
import { renderHelmfile } from './helmfile.ts';
import { buildFolder, flagsOf } from './kustomize.ts';
import type { Folder, SourceContext } from './types.ts';

/** Returns false, having added nothing, for arguments that we cannot follow. */
type Renderer = (job: SourceContext, folder: Folder, words: readonly string[], command: Origin) => boolean;

const RENDERERS = new Map<string, Renderer>([
  ['helmfile', renderHelmfile],
  ['helm', renderHelm],
  ['kustomize', renderKustomize],
]);

/** Commands that only fetch what a build needs. */
const PREPARES = /^(helm (dep|dependency|repo) |helmfile (deps|repos)\b)/;

/** The plugin whose discovery rule claims a folder. A rule that is a command claims nothing that we can tell. */
export function discoverPlugin({ settings }: SourceContext, { tree, path }: Folder): Plugin | undefined {
  return settings.plugins.find(({ spec }) => {
    // Go reads the plugin's fields in any case.
    const field = Object.keys(objectAt(spec, 'discover')).find((key) => key.toLowerCase() === 'filename') ?? '';
    const written = textAt(spec, 'discover', field) ?? textAt(spec, 'discover', 'find', 'glob');
    if (!written) return false;
    const pattern = joinPath(path, written);

    const files = walkFiles(tree, path, (folder) => folder !== '.git' && joinPath(written).includes('/'));
    return [...files].some((file) => matchesGlob(pattern, file, 'doublestar'));
  });
}

/** Why a folder may not be rendered as we do: a plugin's discovery command names one of its files, and so may claim it. */
export function doubtFromDiscovery({ settings }: SourceContext, { tree, path }: Folder): string | undefined {
  const names = [...(tree.list(path)?.keys() ?? [])];
  const plugin = settings.plugins.find(({ spec }) => {
    const command = ['command', 'args'].flatMap((field) => textsAt(spec, 'discover', 'find', field)).join(' ');
    const words = command.split(/[^\w.*-]+/).filter((word) => /\w\./.test(word));
    return words.some((word) => names.some((name) => matchesGlob(word, name)));
  });
  return plugin && `the discovery command of plugin ${plugin.name} may claim this folder`;
}

function namesOf({ name, spec }: Plugin): string[] {
  return spec.version ? [`${name}-${spec.version}`, name] : [name];
}

export function renderPluginSource(job: SourceContext, folder: Folder | undefined): void {
  const { source, settings, output, application } = job;
  const name = textAt(source.fields, 'plugin', 'name');
  const plugin = name
    ? settings.plugins.find((each) => namesOf(each).includes(name))
    : folder && discoverPlugin(job, folder);
  const origin = name ? source.at('plugin', 'name') : source.at('path');
  if (plugin && folder && renderPlainly(job, folder, plugin)) return;
  if (name && !plugin && settings.plugins.length > 0) {
    const suggestion = suggest(name, settings.plugins.flatMap(namesOf));
    output.failures.push({
      message: `the repository declares no plugin ${name}`,
      toolError: `could not find cmp-server plugin with name "${name}" supporting the given repository`,
      origin,
      help: suggestion ? `did you mean ${suggestion}?` : 'name one of the plugins that the repo server runs',
      suggestion,
      doubt: suggestion ? undefined : "the plugin may be built into a sidecar's image",
    });
    if (suggestion) return;
  }
  const what = `what plugin ${name ?? plugin?.name ?? 'discovery'} makes of Application ${application.object.metadata.name}`;
  const why = plugin
    ? 'coldstart runs no plugin, and this one is not a plain helmfile, helm or kustomize command'
    : 'the plugin is not declared in the repository';
  output.unseen.push({ what, why, origin });
}

function renderPlainly(job: SourceContext, folder: Folder, { spec, origin }: Plugin): boolean {
  const environment = buildEnvironment(job);
  for (const entry of listAt(job.source.fields, 'plugin', 'env')) {
    environment.set(`ARGOCD_ENV_${textAt(entry, 'name')}`, textAt(entry, 'value') ?? '');
  }
  // These only reach flags that change nothing here.
  for (const name of ['KUBE_VERSION', 'KUBE_API_VERSIONS']) environment.set(name, name);
  const commandOf = (stage: string): string[] | undefined =>
    soleCommandOf([...textsAt(spec, stage, 'command'), ...textsAt(spec, stage, 'args')], environment);
  if (spec.init && !PREPARES.test(commandOf('init')?.join(' ') ?? '')) return false;
  const [program = '', ...words] = commandOf('generate') ?? [];
  const field = valueAt(spec, 'generate', 'args') ? 'args' : 'command';
  const command = below(origin, 'generate', field, listAt(spec, 'generate', field).length - 1);
  const rendered = RENDERERS.get(posix.basename(program))?.(job, folder, words, command) ?? false;
  if (rendered) job.output.pluginCommands.push(command);
  return rendered;
}

function renderKustomize(job: SourceContext, { tree, path }: Folder, words: readonly string[]): boolean {
  const switches = 'enable-helm enable-alpha-plugins enable-exec';
  const parsed = CommandFlags.among(words, switches, 'load-restrictor helm-kube-version helm-api-versions');
  const [verb, directory = '.'] = parsed?.positional ?? [];
  if (verb !== 'build') return false;
  const helmApis = parsed?.all('helm-api-versions').length ? job.apis : undefined;
  const failure = buildFolder(
    job,
    { tree, path: joinPath(path, directory) },
    { ...flagsOf(words.join(' ')), helmApis },
  );
  if (failure) job.output.failures.push(failure);
  return true;
}

function renderHelm(job: SourceContext, { tree, path }: Folder, words: readonly string[], command: Origin): boolean {
  const parsed = CommandFlags.among(
    words,
    'include-crds skip-tests dependency-update create-namespace',
    'n namespace f values set set-string name-template kube-version a api-versions',
  );
  const [verb, ...names] = parsed?.positional ?? [];
  const chart = joinPath(path, names.at(-1) ?? '');
  if (!parsed || verb !== 'template' || !chartFileIn(tree, chart)) return false;
  const files = parsed
    .all('f', 'values')
    .flatMap((each) => each.split(',').map((name) => tree.file(joinPath(path, name))));
  if (!files.every((file) => file !== undefined)) return false;
  let values = mergedValues(files.flatMap((file) => readValues(job, file)));
  for (const flag of ['set', 'set-string']) {
    for (const expression of parsed.all(flag)) {
      const result = applySet(values, expression, { strings: flag === 'set-string' });
      if ('error' in result) return false;
      values = result.values;
    }
  }
  const request = {
    chart: { type: 'tree', tree, path: chart } as const,
    releaseName: (names.length > 1 ? names[0] : parsed.last('name-template')) ?? 'release-name',
    namespace: parsed.last('n', 'namespace') || 'default',
    values,
    apis: parsed.all('a', 'api-versions').length > 0 ? job.apis : [],
    origin: job.source.at('path'),
  };
  addChart(job, request, parsed.isOn('include-crds') ? undefined : command);
  return true;
}
