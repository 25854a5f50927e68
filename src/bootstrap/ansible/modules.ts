// The Ansible modules and roles that put something on a cluster.

import type { AppliedSource } from '../../render/applied-sources.ts';
import {
  absentSource,
  fileSources,
  NODE_MANIFESTS,
  objectSource,
  platformFetchedBy,
  ReleaseValues,
  textSource,
  unknownSource,
} from '../../render/applied-sources.ts';
import { shellQuoted } from '../../render/placeholders.ts';
import { isHttpUrl } from '../../render/remote/url.ts';
import type { Json, JsonObject } from '../../repo/json.ts';
import { isObject, listAt, mergeMaps, objectAt, textAt, textsAt, valueAt } from '../../repo/json.ts';
import type { Origin, SourceFile } from '../../repo/source-file.ts';
import { isYamlOrJson } from '../../repo/tree.ts';
import { toYaml } from '../../repo/yaml.ts';
import type { JinjaScope } from '../jinja.ts';
import { fillJinja } from '../jinja.ts';
import { isEngine } from '../marks.ts';
import { chartOfCommand } from '../programs/helm.ts';
import type { ShellEnvironment } from '../shell/environment.ts';
import { pastedText } from '../shell/paste.ts';
import { scriptIn } from '../shell/script.ts';
import { Shell } from '../shell/shell.ts';
import type { Transcript } from '../shell/transcript.ts';

/** One run of a module, with its arguments filled in. */
export interface ModuleRun {
  readonly transcript: Transcript;
  readonly environment: ShellEnvironment;
  readonly origin: Origin;
  readonly scope: JinjaScope;
  readonly module: string;
  readonly given: Json;
  /** The arguments as they are written. */
  readonly unfilled?: Json;
  /** The task's `args`. */
  readonly extra: JsonObject;
  find(path: string): SourceFile | undefined;
}

function record({ transcript, origin, module }: ModuleRun, applies: readonly AppliedSource[]): undefined {
  if (applies.length > 0)
    transcript.commands.push({
      origin,
      title: module,
      folder: '.',
      applies,
      needs: [],
      startsEngine: applies.some(isEngine),
    });
}

/** A file that an earlier task wrote, a URL, or a file of the repository. */
function sourcesAt(run: ModuleRun, path: string, isTemplate: boolean): AppliedSource[] {
  const written = run.transcript.written.get(path);
  if (written) return run.transcript.sourcesIn(written.text, path);
  if (isHttpUrl(path)) return [{ type: 'url', url: path }];
  const file = run.find(path);
  const folder = file ? undefined : run.environment.find(path);
  if (!file) return folder === undefined ? [absentSource(path)] : fileSources(run.transcript.tree, folder, true);
  return [isTemplate ? textSource(fillJinja(file.text, run.scope), file.path) : { type: 'file', file }];
}

/** The manifests in a text. Where Jinja that we cannot follow makes it of an earlier task's output, it may hold any of that. */
function sourcesOfText({ transcript, scope, unfilled }: ModuleRun, text: string, what: string): AppliedSource[] {
  const written = JSON.stringify(unfilled ?? '').replaceAll('\\n', ' ');
  const printed = [...written.matchAll(/\b(\w+)\.stdout/g)]
    .flatMap(([, name = '']) => transcript.outputsIn(textAt(scope(name), 'stdout') ?? ''))
    .flatMap(({ sources }) => sources ?? []);
  if (printed.length === 0) return [textSource(text, what)];
  if (transcript.outputsIn(text).length > 0) return transcript.sourcesIn(text, what);
  const onlyCrds = /(equalto|==)\W+CustomResourceDefinition/.test(written) && !/rejectattr/.test(written);
  const doubt = 'a template picks from it in a way that coldstart does not follow';
  return printed.map((source) => ({ ...source, doubt, onlyCrds }));
}

function k8s(run: ModuleRun): undefined {
  const { definition, resource_definition, src, template, kind, name, namespace, state, api_version } = objectAt(
    run.given,
  );
  if (state === 'absent') run.transcript.noteDeletion(run.origin, 'kubectl', ['delete', textAt(kind) ?? '']);
  if (state === 'absent' || state === 'patched') return;
  const inline = [definition ?? resource_definition ?? []].flat().flatMap((each): AppliedSource | AppliedSource[] => {
    if (!isObject(each)) return sourcesOfText(run, String(each), `a task of ${run.origin.file.path}`);
    return {
      type: 'objects',
      objects: [mergeMaps({ apiVersion: api_version ?? 'v1', kind, metadata: { name } }, each)],
    };
  });
  const files = [
    ...(typeof src === 'string' ? sourcesAt(run, src, false) : []),
    ...[template ?? []].flat().flatMap((each) => sourcesAt(run, textAt(each) ?? textAt(each, 'path') ?? '', true)),
  ];
  const sources =
    inline.length + files.length === 0 && kind && name
      ? [objectSource(String(kind), String(name))]
      : [...inline, ...files];
  record(
    run,
    sources.map((source) => ({ ...source, namespace: textAt(namespace) })),
  );
}

function releaseSources(run: ModuleRun): AppliedSource[] {
  const { given, transcript, module } = run;
  const field = (...names: string[]): Json | undefined =>
    names.map((name) => valueAt(given, name)).find((each) => each !== undefined);
  if (field('state', 'release_state') === 'absent') {
    transcript.noteDeletion(run.origin, 'helm', ['uninstall']);
    return [];
  }
  const values = new ReleaseValues();
  for (const path of textsAt(given, 'values_files'))
    values.add(transcript.textIn(transcript.written.get(path)?.text ?? '') || run.find(path)?.text);
  values.add(field('values', 'release_values') ?? null);
  for (const entry of listAt(given, 'set_values')) values.set(textAt(entry, 'value') ?? '');
  const chart = textAt(given, 'chart_ref') ?? '';

  const release = {
    ...values.fields,
    name: textAt(field('name', 'release_name')) ?? chart,
    namespace: textAt(field('namespace', 'release_namespace')) ?? 'default',
    createsNamespace: !!field('create_namespace'),
    skipsCrds: module === 'helm_template' ? !field('include_crds') : field('skip_crds') === true,
  };
  const reference = { chart, repository: textAt(given, 'chart_repo_url'), version: field('chart_version')?.toString() };
  return [chartOfCommand(run, reference, release, !!field('show_only'))];
}

function tempfile({ transcript, given }: ModuleRun): JsonObject {
  const path = `/tmp/ansible.${transcript.written.size}${textAt(given, 'state') === 'directory' ? '' : '.yaml'}`;
  transcript.written.set(path, { text: '', pasted: '', needs: [] });
  return { path };
}

/** Returns what it prints. */
function command({ transcript, environment, origin, given, extra }: ModuleRun): string | undefined {
  const options = { ...extra, ...objectAt(given) };
  const text = textAt(given) ?? textAt(given, 'cmd') ?? textsAt(given, 'argv').map(shellQuoted).join(' ');
  if (typeof options.chdir === 'string') environment.enter(options.chdir);
  const stdin =
    typeof options.stdin === 'string'
      ? { text: options.stdin, pasted: pastedText(options.stdin), needs: [] }
      : undefined;
  const before = transcript.commands.length;
  const output = new Shell(transcript, environment, stdin).run(scriptIn(origin, text));
  // It runs on a node, where it cannot be pasted from the repository.
  transcript.commands.push(
    ...transcript.commands.splice(before).map((each) => ({ ...each, text: undefined, needs: [] })),
  );
  return output?.text.trimEnd();
}

function copy(run: ModuleRun): undefined {
  const { transcript, given, module } = run;
  const [dest = '', from, content] = ['dest', module === 'get_url' ? 'url' : 'src', 'content'].map((name) =>
    textAt(given, name),
  );
  const platform = platformFetchedBy(from ?? '');
  if (platform) record(run, [{ type: 'platform', name: platform }]);
  if (!NODE_MANIFESTS.test(dest) && !isYamlOrJson(dest)) return;
  const sources = from ? sourcesAt(run, from, module === 'template') : sourcesOfText(run, content ?? '', dest);
  if (NODE_MANIFESTS.test(dest)) record(run, sources);
  const [only] = sources;
  const text =
    only?.type === 'objects'
      ? only.objects.map(toYaml).join('---\n')
      : transcript.print({ name: module, pasted: `cat ${from}`, needs: [] }, sources);
  transcript.written.set(dest, { text, pasted: '', needs: [] });
}

/** Each returns what it prints, or the fields that `register` keeps. */
export const ANSIBLE_MODULES: Readonly<Record<string, (run: ModuleRun) => string | JsonObject | undefined>> = {
  k8s,
  helm: (run) => record(run, releaseSources(run)),
  helm_template: (run) =>
    run.transcript.print({ name: 'helm', pasted: 'helm template', needs: [] }, releaseSources(run)),
  tempfile,
  helm_repository: ({ transcript, given }): undefined => {
    transcript.repositories.set(
      textAt(given, 'name') ?? textAt(given, 'repo_name') ?? '',
      textAt(given, 'repo_url') ?? textAt(given, 'url') ?? '',
    );
  },
  command,
  shell: command,
  raw: command,
  script: command,
  copy,
  template: copy,
  get_url: copy,
};

/** A role from Ansible Galaxy. Those that install k3s or RKE2 take lists of manifests for the node. */
export function runOutsideRole(run: ModuleRun): void {
  const { module, scope } = run;
  const platform = /k3s|rke2/.exec(module)?.[0];
  if (!platform) {
    if (/kube|k8s|helm|argo|flux/.test(module))
      record(run, [unknownSource(`Ansible role ${module}`, 'it is not in the repository')]);
    return;
  }
  const lists = [
    'k3s_server_manifests_templates',
    'k3s_server_manifests_urls',
    'extra_manifests',
    'rke2_custom_manifests',
  ];
  const paths = lists.flatMap((name) => listAt(scope(name))).map((each) => textAt(each) ?? textAt(each, 'url') ?? '');
  record(run, [{ type: 'platform', name: platform }, ...paths.flatMap((path) => sourcesAt(run, path, true))]);
}
