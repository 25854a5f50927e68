// The stand-ins of the programs that bootstraps run.

import { posix } from 'node:path';
import { objectSource, unknownSource } from '../../render/applied-sources.ts';
import { hasPlaceholder, pathInCheckout, readable, shellQuoted } from '../../render/placeholders.ts';
import { CommandFlags, VALUED_FLAGS } from '../../render/shell/flags.ts';
import { installsWith } from '../../render/shell/programs.ts';
import type { CommandEffects } from '../reader.ts';
import { filtered, readFile } from '../shell/calls.ts';
import { pastedWords } from '../shell/paste.ts';
import { Shell } from '../shell/shell.ts';
import type { Program } from '../shell/transcript.ts';
import { helmfileProgram, helmProgram } from './helm.ts';
import { kubectlProgram, kustomizationSource } from './kubectl.ts';
import { SHELL_PROGRAMS } from './shell.ts';

/** A program that makes machines or the cluster itself. A runbook has to run it, though it applies nothing which we could name. */
const preparing =
  (verbs: RegExp, effects?: CommandEffects): Program =>
  (call) => {
    const verb = call.words.find((word) => verbs.test(word));
    if (verb) call.transcript.add(call, verb, [], { makesCluster: true, ...effects });
    return undefined;
  };

/** A program that installs its own product. */
const installing =
  (hints: string): Program =>
  (call) => {
    const verb = call.words.find((word) => installsWith(call.name, word));
    if (!verb || call.words.includes('--dry-run')) return undefined;
    const source = {
      ...unknownSource(
        `what \`${call.name} ${verb}\` installs`,
        'coldstart runs no programs',
        `${hints} ${pastedWords(call.words)}`,
      ),
      isBuiltIntoProgram: true,
    };
    // Linkerd only prints its manifests.
    if (call.name === 'linkerd') return call.transcript.print(call, [source]);
    call.transcript.add(call, verb, [source]);
    return undefined;
  };

const terraform: Program = (call) => {
  const flags = call.words.join(' ');
  const folder = /(?:^| )-chdir=(\S+)/.exec(flags)?.[1] ?? '.';
  for (const [, file = ''] of flags.matchAll(/ --?var-file[= ](\S+)/g))
    readFile(call, /^[\w.]/.test(file) && !hasPlaceholder(file) ? posix.join(folder, file) : file);
  return preparing(/^apply$/, { terraformRoot: pathInCheckout(call.environment.folder, folder) })(call);
};

const talosctl: Program = (call) => {
  if (call.words.includes('bootstrap')) call.needs.push({ type: 'login', name: 'the Talos nodes (a talosconfig)' });
  // A kubeconfig may be fetched before its server answers.
  const check = call.words.includes('kubeconfig') ? 'kubectl config current-context' : undefined;
  return preparing(/^(apply-config|bootstrap|kubeconfig)$/, { check })(call);
};

const flux: Program = (call) => {
  const { transcript } = call;
  const flags = new CommandFlags(call.words, VALUED_FLAGS.flux);
  const [verb = '', what, , name = ''] = flags.positional;
  if (verb === 'envsubst') return SHELL_PROGRAMS.envsubst?.({ ...call, name: verb });
  if (!installsWith('flux', verb)) return undefined;
  for (const file of flags.all('private-key-file', 'app-private-key')) readFile(call, file);
  const token =
    verb === 'bootstrap' && { github: 'GITHUB_TOKEN', gitlab: 'GITLAB_TOKEN', gitea: 'GITEA_TOKEN' }[what ?? ''];
  if (typeof token === 'string') call.needs.push({ type: 'variable', name: token });
  const namespace = flags.last('n', 'namespace') ?? 'flux-system';
  const secret = verb === 'bootstrap' ? (flags.last('secret-name') ?? 'flux-system') : what === 'secret' && name;
  const sources = secret ? [objectSource('Secret', secret, namespace)] : [];
  if (flags.isOn('export')) return transcript.print(call, sources);
  const effects = { startsEngine: true, engineNamespace: namespace, startsRoot: verb === 'bootstrap' };
  transcript.add(call, verb, sources, verb === 'create' ? {} : effects);
  return undefined;
};

const sops: Program = (call) => {
  const flags = new CommandFlags(call.words, 'input-type output-type output config extract age');
  const [verb = '', ...rest] = flags.positional;
  const isExecution = verb === 'exec-file' || verb === 'exec-env';
  const file = isExecution || verb === 'decrypt' ? rest[0] : flags.isOn('d', 'decrypt') ? verb : undefined;
  if (!file) return undefined;
  call.needs.push({ type: 'key', name: readable(call.environment.find(file) ?? file) });
  const text = readFile(call, file);
  if (!isExecution) return text;
  const { transcript, environment, origin } = call;
  const before = transcript.commands.length;
  new Shell(transcript, environment.copy(true)).run({
    text: rest[1]?.replaceAll('{}', shellQuoted(file)) ?? '',
    originAt: () => origin,
  });
  transcript.fold(before, call, verb);
  return undefined;
};

const yq: Program = (call) => {
  const flags = new CommandFlags(call.words, 'o p I');
  const [expression = '.', ...files] = flags.positional.filter((word) => !/^(e|ea|eval|eval-all)$/.test(word));
  if (flags.isOn('i', 'inplace') || /^\.[\w.[\]"-]+$/.test(expression)) return undefined;
  const input = files.length > 0 ? files.map((file) => readFile(call, file)).join('') : call.stdin?.text;
  const onlyCrds = /^(\. *\| *)?select\( *\.kind *== *"CustomResourceDefinition" *\)$/.test(expression.trim());
  return filtered(
    call,
    onlyCrds || !expression.includes('select') ? undefined : 'yq picks some of it',
    input,
    onlyCrds,
  );
};

export const CLUSTER_PROGRAMS: Readonly<Record<string, Program>> = {
  ...SHELL_PROGRAMS,
  kubectl: kubectlProgram,

  helm: helmProgram,
  helmfile: helmfileProgram,
  kustomize: (call) => {
    const [verb, target = '.'] = new CommandFlags(call.words, VALUED_FLAGS.kustomize).positional;
    return verb === 'build' ? call.transcript.print(call, [kustomizationSource(call, target)]) : undefined;
  },
  flux,
  sops,
  yq,
  // What it prints is a SealedSecret, from which a controller makes the Secret later.
  kubeseal: (call) => call.transcript.print(call, []),
  cilium: installing('cilium cilium.io'),
  istioctl: installing('istio istiod istio.io istio-system'),
  linkerd: installing('linkerd linkerd.io'),
  clusterctl: installing('cluster-api cluster.x-k8s.io cert-manager'),
  kapp: installing(''),
  timoni: installing(''),
  talosctl,
  terraform,

  'ansible-playbook': preparing(/\.ya?ml$/),
  kubeadm: preparing(/^init$/, { check: 'kubectl get nodes' }),
  eksctl: preparing(/^create$/, { check: 'kubectl get nodes' }),
};
