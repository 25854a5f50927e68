import { namesKind } from '../../kube/typed-kinds.ts';
import type { AppliedSource } from '../../render/applied-sources.ts';
import { absentSource, objectSource } from '../../render/applied-sources.ts';
import { hasPlaceholder } from '../../render/placeholders.ts';
import { CommandFlags, VALUED_FLAGS } from '../../render/shell/flags.ts';
import { installsWith } from '../../render/shell/programs.ts';
import { kustomizationIn } from '../../render/survey.ts';
import { isEngine } from '../marks.ts';
import { readFile } from '../shell/calls.ts';
import type { Program, ProgramCall } from '../shell/transcript.ts';

const CREATED_KINDS =
  'Namespace Secret ConfigMap ServiceAccount PriorityClass Role RoleBinding ClusterRole ClusterRoleBinding'.split(' ');

export const kubectlProgram: Program = (call) => {
  const { transcript } = call;
  const flags = new CommandFlags(call.words, VALUED_FLAGS.kubectl);
  const [verb = '', target = '.'] = flags.positional;
  if (verb === 'kustomize') return transcript.print(call, [kustomizationSource(call, target)]);
  if (/^(wait|label|annotate|patch|taint)$/.test(verb) || (verb === 'rollout' && target === 'status'))
    transcript.add(call, verb, [], { waits: verb === 'wait' });
  if (verb === 'config' && /^(set-cluster|use-context)$/.test(target)) transcript.add(call, `config ${target}`);
  if (!installsWith('kubectl', verb)) return undefined;
  const namespace = flags.last('n', 'namespace');
  const sources = [
    ...flags.all('k', 'kustomize').map((path) => kustomizationSource(call, path)),
    ...flags
      .all('f', 'filename')
      .flatMap((list) => list.split(','))
      .flatMap((path) =>
        transcript.sourcesIn(readFile(call, path, flags.isOn('R', 'recursive')), `the input of ${call.name} ${verb}`),
      ),
    ...createdBy(call, flags),
  ].map((source) => ({ ...source, namespace: source.namespace ?? namespace }));
  if (flags.isOn('dry-run')) return transcript.print(call, sources);
  const startsEngine = sources.some(isEngine) || /\bflux install\b/.test(call.stdin?.pasted ?? '');
  if (sources.length > 0 || startsEngine) transcript.add(call, verb, sources, { startsEngine });
  return undefined;
};

export function kustomizationSource({ environment, transcript }: ProgramCall, written: string): AppliedSource {
  const path = environment.find(written);
  if (path !== undefined && kustomizationIn(transcript.tree, path)) return { type: 'kustomization', path };
  return /^(https?:|git@|github\.com)/.test(written) ? { type: 'kustomization', path: written } : absentSource(written);
}

/** The object that `kubectl create` makes without a file. */
function createdBy(call: ProgramCall, flags: CommandFlags): AppliedSource[] {
  const words = flags.positional.slice(flags.positional[0] === 'create' ? 1 : 0);
  const kind = words[0] === 'new-project' ? 'Namespace' : CREATED_KINDS.find((each) => namesKind(words[0] ?? '', each));
  const name = words[kind === 'Secret' ? 2 : 1];
  if (!kind || !name) return [];
  for (const file of flags.all('from-file', 'from-env-file', 'cert', 'key'))
    readFile(call, file.replace(/^[\w.-]+=/, ''));
  return [objectSource(kind, name, undefined, keysGivenBy(flags))];
}

/** Undefined where a folder, a file of variables or a variable may add further keys. */
function keysGivenBy(flags: CommandFlags): string[] | undefined {
  const keys = flags.all('from-literal', 'from-file').map((each) => /^([\w.-]+)=/.exec(each)?.[1] ?? '');
  const hasOthers = flags.last('from-env-file') || flags.positional.some(hasPlaceholder);
  return keys.length === 0 || hasOthers || keys.some((key) => !key || hasPlaceholder(key)) ? undefined : keys;
}
