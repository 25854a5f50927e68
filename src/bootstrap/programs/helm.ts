import { posix } from 'node:path';
import { ifReadable } from '../../base/errors.ts';
import type { AppliedRelease, AppliedSource, ChartReference } from '../../render/applied-sources.ts';
import { absentSource, chartSource, ReleaseValues } from '../../render/applied-sources.ts';
import { DEFAULT_STATE_NAMES } from '../../render/helmfile/detect.ts';
import { hasPlaceholder } from '../../render/placeholders.ts';
import { CommandFlags, VALUED_FLAGS } from '../../render/shell/flags.ts';
import { installsWith } from '../../render/shell/programs.ts';
import type { Json, JsonObject } from '../../repo/json.ts';
import { withValue } from '../../repo/json.ts';
import { parseYaml } from '../../repo/yaml.ts';
import { readFile } from '../shell/calls.ts';
import type { Program, ProgramCall } from '../shell/transcript.ts';

export const helmProgram: Program = (call) => {
  const { transcript } = call;
  const flags = new CommandFlags(call.words, VALUED_FLAGS.helm);
  const [verb = '', ...rest] = flags.positional;
  if (verb === 'repo' && rest[0] === 'add') transcript.repositories.set(rest[1] ?? '', rest[2] ?? '');
  if (/^(repo add|registry login|dep\w* (build|up\w*))$/.test(`${verb} ${rest[0]}`))
    transcript.add(call, `${verb} ${rest[0]}`);
  if (verb === 'template') return transcript.print(call, [releaseSource(call, flags, true)]);
  const installs = verb === 'install' || (verb === 'upgrade' && flags.isOn('i', 'install'));
  if (installs && !flags.isOn('dry-run', 'h', 'help'))
    transcript.add(call, 'install', [releaseSource(call, flags, false)]);
  return undefined;
};

function releaseSource(call: ProgramCall, flags: CommandFlags, isTemplate: boolean): AppliedSource {
  const { transcript } = call;
  const [, name = 'release-name', chart = name, ...more] = flags.positional;
  const values = new ReleaseValues();
  for (const file of flags.all('f', 'values').flatMap((list) => list.split(',')))
    values.add(transcript.textIn(readFile(call, file)));
  for (const each of flags.all('set-json')) values.add(jsonAssignment(each));
  for (const each of flags.all('set')) values.set(each);
  for (const each of flags.all('set-string')) values.set(each, { strings: true });
  for (const each of flags.all('set-literal')) values.set(each, { literal: true });
  for (const [key, file = ''] of flags.all('set-file').map((each) => each.split('=')))
    values.set(`${key}=${readFile(call, file)}`);
  // A variable that holds further arguments.
  if (more.length > 0) values.add(undefined);
  const reference = { chart, repository: flags.last('repo'), version: flags.last('version') };
  return chartOfCommand(
    call,
    reference,
    {
      ...values.fields,
      name: name === chart && chart.includes('/') ? posix.basename(chart) : name,
      namespace: flags.last('n', 'namespace') ?? 'default',
      createsNamespace: !isTemplate && flags.isOn('create-namespace'),
      skipsCrds: isTemplate ? !flags.isOn('include-crds') : flags.isOn('skip-crds'),
    },
    !!flags.last('s', 'show-only'),
  );
}

/** Helm looks for a folder first, and then among the repositories that were added, unless it is given one. */
export function chartOfCommand(
  { transcript, environment }: Pick<ProgramCall, 'transcript' | 'environment'>,
  { chart, repository, version }: ChartReference,
  release: Omit<AppliedRelease, 'chart'>,
  showsOnlySome: boolean,
): AppliedSource {
  const place = repository
    ? { repository }
    : { path: environment.find(chart), repository: transcript.repositories.get(chart.split('/')[0] ?? '') };
  const source = chartSource(transcript.tree, { chart, version, ...place }, release);
  return showsOnlySome ? { ...source, doubt: 'only some of its templates are applied' } : source;
}

function jsonAssignment(text: string): Json | undefined {
  const [, key, json = text] = /^([\w.-]+)=(.*)$/s.exec(text) ?? [];
  const value = ifReadable(() => parseYaml(json, 'kubectl').documents[0]?.value);
  return key && value !== undefined ? withValue({}, key.split('.'), value) : value;
}

export const helmfileProgram: Program = (call) => {
  const flags = new CommandFlags(
    call.words,
    'f file e environment l selector n namespace kube-context kubeconfig state-values-set state-values-set-string state-values-file log-level args concurrency b helm-binary',
  );
  const [verb = ''] = flags.positional;
  if (verb !== 'template' && !installsWith('helmfile', verb)) return undefined;
  const written =
    flags.last('f', 'file') ?? DEFAULT_STATE_NAMES.find((name) => call.environment.find(name)) ?? 'helmfile.yaml';
  const path = call.environment.find(written);
  const environment = flags.last('e', 'environment');
  const selectors = flags.all('l', 'selector');
  const isOpen = selectors.some(hasPlaceholder);
  const { stateValues, doubt } = stateValuesOf(call, flags, posix.dirname(written));
  const source: AppliedSource =
    path === undefined
      ? absentSource(written)
      : {
          type: 'helmfile',
          path,
          environment: hasPlaceholder(environment) ? undefined : environment,
          selectors: isOpen ? [] : selectors,
          stateValues,
          doubt: isOpen ? 'its selector cannot be worked out' : doubt,
        };
  if (verb === 'template') return call.transcript.print(call, [source]);
  call.transcript.add(call, verb, [source]);
  return undefined;
};

/** Helmfile looks for a state values file beside the state file, wherever the command runs. */
function stateValuesOf(
  call: ProgramCall,
  flags: CommandFlags,
  folder: string,
): { stateValues?: JsonObject; doubt?: string } {
  const state = new ReleaseValues();
  for (const file of flags.all('state-values-file'))
    state.add(call.transcript.textIn(readFile(call, posix.isAbsolute(file) ? file : posix.join(folder, file))));
  for (const each of flags.all('state-values-set-string')) state.set(each, { strings: true });
  for (const each of flags.all('state-values-set')) state.set(each);
  const { values, valuesDoubt } = state.fields;
  return { stateValues: Object.keys(values).length > 0 ? values : undefined, doubt: valuesDoubt };
}
