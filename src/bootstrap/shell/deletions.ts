// The commands that can delete data. A runbook names them, and leaves them out wherever it can.

import { namesKind } from '../../kube/typed-kinds.ts';
import { CommandFlags, VALUED_FLAGS } from '../../render/shell/flags.ts';
import { usualNameOf } from '../../render/shell/programs.ts';

/** Deleting an object of one of these kinds takes no volume or database with it. */
const HOLD_NO_DATA =
  `Pod Job CronJob Secret ConfigMap Deployment DaemonSet Service Ingress ServiceAccount Role RoleBinding
  ClusterRole ClusterRoleBinding MutatingWebhookConfiguration ValidatingWebhookConfiguration`.split(/\s+/);

/** By a program's usual name, what its arguments look like when it deletes. The first group is the verb. */
const DELETING: readonly (readonly [program: RegExp, words: RegExp])[] = [
  [/^kubectl$/, / (delete) | (replace) (.* )?--force(=true)? | (apply) (.* )?--prune(=true)? /],
  [/^helm$/, / (uninstall|delete|del) /],
  [/^(helmfile|terraform)$/, / (destroy) | (apply) (.* )?--?destroy /],
  [/^(flux|cilium|istioctl)$/, / (uninstall|delete) /],
  [/^(talosctl|kubeadm|k0s|k0sctl|microk8s)$/, / (reset|wipe|destroy) /],
  [/^(kind|k3d|minikube|eksctl|kops|argocd|gcloud|az|doctl)$/, / (delete) /],
  [/^(wipefs|blkdiscard|mkfs(\.\w+)?|(k3s|rke2)(-agent)?-uninstall\.sh)$/, / /],
  [/^sgdisk$/, / (?:--zap(?:-all)?|-[zZ]) /],
  [/^dd$/, / of=\/dev\/(?!null|std)/],
  [/^rm$/, / \/(?:var\/lib|var\/mnt|mnt|srv|data)\b/],
];

/** The program and its verb, if this call can delete data. */
export function deletionBy(program: string, words: readonly string[]): string | undefined {
  const usualName = usualNameOf(program);
  const pattern = DELETING.find(([name]) => name.test(usualName))?.[1];
  const match = pattern?.exec(` ${words.join(' ')} `);
  if (!match || words.some((word) => /^--(dry-run(=(?!none|false).*)?|help)$/.test(word))) return undefined;
  const verb = match.slice(1).find(Boolean);
  const kinds = verb === 'delete' ? kindsIn(words.slice(words.indexOf(verb) + 1)) : [];
  const isHarmless = kinds.length > 0 && kinds.every((typed) => HOLD_NO_DATA.some((kind) => namesKind(typed, kind)));
  if (usualName === 'kubectl' && isHarmless) return undefined;
  return [program, verb, verb === 'apply' || verb === 'replace' ? match[0].trim().split(' ').at(-1) : '']
    .filter(Boolean)
    .join(' ');
}

/** From `KIND,KIND NAME...` or from `KIND/NAME...`. Empty where files say what is deleted. */
function kindsIn(words: readonly string[]): string[] {
  const flags = new CommandFlags(words, VALUED_FLAGS.kubectl);
  const [first] = flags.positional;
  if (!first || flags.all('f', 'filename', 'k', 'kustomize').length > 0) return [];
  return first.includes('/') ? flags.positional.map((each) => each.replace(/\/.*/, '')) : first.split(',');
}
