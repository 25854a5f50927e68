// The programs that work on a cluster.

/** Other names for the same commands. */
export const ALIASES: Readonly<Record<string, string>> = {
  oc: 'kubectl',
  k: 'kubectl',
  tofu: 'terraform',
  terragrunt: 'terraform',
};

export const usualNameOf = (name: string): string => (Object.hasOwn(ALIASES, name) && ALIASES[name]) || name;

/** By its usual name, the verbs with which a program puts something on a cluster. */
export const INSTALLING_VERBS: ReadonlyMap<string, readonly string[]> = new Map([
  ['kubectl', ['apply', 'create', 'replace', 'new-project']],
  ['helm', ['install', 'upgrade']],
  ['helmfile', ['sync', 'apply']],
  ['flux', ['bootstrap', 'install', 'create']],
  ['cilium', ['install']],
  ['istioctl', ['install']],
  ['linkerd', ['install']],
  ['clusterctl', ['init']],
  ['kapp', ['deploy']],
  ['timoni', ['apply']],
]);

export const installsWith = (program: string, verb: string): boolean =>
  !!INSTALLING_VERBS.get(usualNameOf(program))?.includes(verb);
