// How Flux words its errors and statuses.

import { conditionIn } from '../../kube/conditions.ts';
import { type JsonObject, textAt } from '../../repo/json.ts';
import type { StatusReport, StatusRow, ToolErrors } from '../errors.ts';
import { isSuspended } from './api.ts';
import { partsOfKustomization, partsOfRelease, partsOfResourceSet, partsOfSource, rerunInFlux } from './live.ts';
import { isCurrent } from './status.ts';

const CONDITION = /^(True|False|Unknown)$/;
/** A revision, a version or an age. */
const NOT_A_NAME = /[@:]|^v?\d+(\.\d|[smhdy]\d*[smhd]?$)|\/[0-9a-f]{7,40}$/;

export const fluxErrors: ToolErrors = {
  kinds: {
    Kustomization: {
      shortNames: ['ks'],
      live: { group: 'kustomize.toolkit.fluxcd.io', plural: 'kustomizations', read: statusOf },
      parts: partsOfKustomization,
    },
    HelmRelease: {
      shortNames: ['hr'],
      live: { group: 'helm.toolkit.fluxcd.io', plural: 'helmreleases', read: statusOf },
      parts: partsOfRelease,
    },
    ResourceSet: {
      live: { group: 'fluxcd.controlplane.io', plural: 'resourcesets', read: statusOf },
      parts: partsOfResourceSet,
    },
    GitRepository: { parts: partsOfSource },
    OCIRepository: { parts: partsOfSource },
    HelmRepository: { parts: partsOfSource },
    HelmChart: { parts: partsOfSource },
    Bucket: { parts: partsOfSource },
  },
  badges: { Kustomization: 'KS', HelmRelease: 'HR', ResourceSet: 'RS' },
  needs: {
    kind: [String.raw`\b([A-Z]\w{0,63})/(?:NAME/)?NAME dry-run failed.{0,80}?failed to get API group resources`],
    object: ["(?:values reference|substitute from|failed to get secret|KubeConfig secret) 'NAME/(NAME)'"],
  },
  rules: {
    'missing-namespace': /namespace not specified/,
    'endless-wait':
      /timeout waiting for|stalled resources|health check failed|would exceed context deadline|failed to parse the CEL/,
    'dependency-cycle': /circular dependency/,
    'missing-dependency':
      /cross-namespace references have been blocked|failed to evaluate the CEL|according to readyExpr/,
    'wrong-path': /path not found/,
    'build-error': /build failed: (?!substitute)|failed to decode Kubernetes YAML/,
    'unset-variable': /variable not set/,
    'missing-decryption': /is SOPS encrypted/,
  },
  waits: [
    "dependency '(?<namespace>NAME)/(?<name>NAME)' (?:is not|not found|revision is not)",
    "unable to get '(?<namespace>NAME)/(?<name>NAME)' dependency",
    String.raw`(?<![\w/])(?<kind>[A-Z]\w{0,63})/(?:(?<namespace>NAME)/)?(?<name>NAME) (?:status: '|not ready)`,
    String.raw`\b(?<kind>[A-Z]\w{0,63}) '(?<namespace>NAME)/(?<name>NAME)' (?:is not ready|\(status)`,
  ],
  subjects: [
    [/"(?<kind>Kustomization|HelmRelease)": ?\{ ?"name": ?"(?<name>[\w.-]+)", ?"namespace": ?"(?<namespace>[\w-]+)"/],
    [/\b(?<kind>Kustomization|HelmRelease)\/(?<name>[\w.-]{1,253})\.(?<namespace>[\w-]{1,63}) - /],
    [
      /Helm \w+ failed for release (?<namespace>[\w-]{1,63})\/(?<name>[\w.-]{1,253}?)(?:\.v\d+)?(?![\w.-])/,
      'HelmRelease',
    ],
  ],
  gaveUp: /retries exhausted|Failed to \w+ after \d+ attempt|exceeded maximum retries/,
  progressing: /^(Running|Reconciliation in progress|waiting to be reconciled|Fulfilling prerequisites)/i,
  listCommand: /\bflux .{0,80}?get (\w+)/,
  row,
  kindSaying,
  rerun: rerunInFlux,
};

/** The tables of Kustomizations and of HelmReleases look alike; their messages do not. */
function kindSaying(messages: readonly string[]): string | undefined {
  const says = (pattern: RegExp): boolean => messages.some((message) => pattern.test(message));
  const isRelease = says(/^Helm |^Release reconciliation|retries exhausted|^Failed to \w+ after/);
  const isKustomization = says(/^Applied revision|dry-run failed|^health check failed|^kustomiz/i);
  if (isRelease === isKustomization) return undefined;
  return isRelease ? 'HelmRelease' : 'Kustomization';
}

/** `flux get`, old or new, and `kubectl get` of Flux's kinds. Empty cells leave no trace, so columns are told by content. */
function row(words: readonly string[], header: readonly string[]): StatusRow | undefined {
  const at = words.slice(0, 5).findIndex((word) => CONDITION.test(word));
  const hasBoth = CONDITION.test(words[at + 1] ?? '');
  if (at < 1 || header.includes('HEALTH') || (!hasBoth && !header.includes('READY'))) return undefined;
  const names = words.slice(0, at).filter((word, index) => index === 0 || !NOT_A_NAME.test(word));
  const hasNamespace = header.length > 0 ? header[0] === 'NAMESPACE' : names.length > 1;
  const rest = words.slice(at + (hasBoth ? 2 : 1));
  const trailing = !hasBoth && header.at(-1) === 'SUSPENDED' && CONDITION.test(rest.at(-1) ?? '') ? rest.pop() : '';
  const [suspended, ready] = hasBoth ? [words[at], words[at + 1]] : [trailing, words[at]];
  const cells = { names, hasNamespace, message: rest.join(' ') };
  if (ready === 'True') return { ...cells, state: 'ready' };
  return suspended === 'True' ? { ...cells, state: 'suspended' } : cells;
}

function statusOf(object: JsonObject): StatusReport {
  const [ready, stalled, released] = ['Ready', 'Stalled', 'Released'].map((type) => conditionIn(object, type));
  const path = textAt(object, 'spec', 'path');
  if (textAt(ready, 'status') === 'True' && (isCurrent(object) || isSuspended(object)))
    return { path, message: '', state: 'ready' };
  // Older releases say only "retries exhausted" under Ready, and keep the failure under Released.
  const failures = [ready, released].filter((condition) => condition && textAt(condition, 'status') !== 'True');
  const message = [...new Set(failures.flatMap((condition) => textAt(condition, 'message') ?? []))].join('; ');
  if (isSuspended(object)) return { path, message, state: 'suspended' };
  const isSpent = /RetriesExceeded|MissingRollbackTarget/.test(textAt(stalled, 'reason') ?? '');
  if (isSpent && textAt(stalled, 'status') === 'True') return { path, message, state: 'gave-up' };
  return { path, message, state: textAt(ready, 'status') === 'False' ? undefined : 'progressing' };
}
