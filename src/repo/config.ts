import { joinPath } from './tree.ts';

export const CONFIG_FILE = 'coldstart.toml';

export const ENGINE_NAMES = ['flux', 'argocd', 'helmfile', 'helm', 'terraform', 'kubectl'] as const;
export type EngineName = (typeof ENGINE_NAMES)[number];

/** On the cluster before the repository is applied. */
export interface Preinstalled {
  /** `group/Kind` or `group/*`. */
  readonly kinds?: readonly string[];
  readonly namespaces?: readonly string[];
  /** `Kind/namespace/name`, or `Kind/name` without a namespace. */
  readonly objects?: readonly string[];
  readonly charts?: readonly string[];
}

export interface ClusterConfig {
  readonly entry: string;
  readonly engine?: EngineName;
  /** The engine's. */
  readonly version?: string;
  /** Helm's, under another engine. */
  readonly helm?: string;
  readonly kubernetes?: string;
  readonly platform?: string;
  /** The Helmfile environment. */
  readonly environment?: string;
  /** The values files of an Argo CD root chart, in order. */
  readonly values?: readonly string[];
  readonly serverSide?: boolean;
  /** `coldstart apply` applies it, in place of kubectl. */
  readonly ordered?: boolean;
  readonly parts?: boolean;
  /** Nothing unseen provides anything beyond `preinstalled`. */
  readonly complete?: boolean;
  /** Entry points that run to their end before this one, and are judged too. */
  readonly bootstrap?: readonly string[];
  readonly preinstalled?: Preinstalled;
}

export interface IgnoreConfig {
  readonly rule: string;
  /** `Kind/name` or `Kind/namespace/name`. */
  readonly object?: string;
  /** A file or folder. */
  readonly file?: string;
  readonly reason: string;
}

export interface Config {
  readonly format?: 1;
  /** These two hold for every cluster that does not set its own. */
  readonly platform?: string;
  readonly complete?: boolean;
  readonly preinstalled?: Preinstalled;
  readonly cluster?: readonly ClusterConfig[];
  readonly sources?: Readonly<Record<string, string>>;
  readonly ignore?: readonly IgnoreConfig[];
}

/** Words that other layers own, and that the config may use. */
export interface Vocabulary {
  readonly rules: readonly string[];
  readonly platforms: readonly string[];
}

export function settingsFor(configured: Config['cluster'], path: string): ClusterConfig | undefined {
  return configured?.find(({ entry }) => joinPath(entry) === path);
}

export function mergePreinstalled(...lists: (Preinstalled | undefined)[]): Required<Preinstalled> {
  const all = (key: keyof Preinstalled): string[] => lists.flatMap((list) => list?.[key] ?? []);
  return { kinds: all('kinds'), namespaces: all('namespaces'), objects: all('objects'), charts: all('charts') };
}

/** A value for coldstart.toml. JSON's escapes are TOML's too; TOML also bars DEL. */
export const asToml = (value: string | readonly string[]): string =>
  JSON.stringify(value).replaceAll('\x7f', '\\u007f');

/** The keys that are set, as one line of coldstart.toml or the inside of an inline table. */
export const configLine = (table: object): string =>
  Object.entries(table)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${/^\w+$/.test(key) ? key : asToml(key)} = ${inline(value)}`)
    .join(', ');

function inline(value: string | boolean | object): string {
  if (typeof value !== 'object') return typeof value === 'string' ? asToml(value) : String(value);
  if (!Array.isArray(value)) return `{ ${configLine(value)} }`;
  return typeof value[0] === 'object' ? `[${value.map(inline).join(', ')}]` : asToml(value);
}
