// Where a setting goes in coldstart.toml, so that the file stays valid and other clusters are left alone.

import { groupBy } from '../base/collections.ts';
import type { ClusterModel } from '../model/cluster.ts';
import { asToml, type ClusterConfig, CONFIG_FILE, type Config, configLine, settingsFor } from '../repo/config.ts';
import { entryAt, joinPath } from '../repo/tree.ts';
import type { AnalysedCluster } from '../rules/index.ts';
import type { Entry } from '../tools/tool.ts';
import type { Analysis } from './analyse.ts';
import { tablesOf } from './guessed-entries.ts';
import type { Settlement } from './result.ts';

type Settings = Omit<ClusterConfig, 'entry'>;

/** A word that the user has to replace. A line that has one cannot be pasted as it is. */
const BLANK = /(?:platform = |values = \[)"(NAME|FILE)"/;

/** Whether the config says this already. */
export function isSet(config: Config, model: ClusterModel, { sources, cluster, platform, complete }: Config): boolean {
  if (sources) return Object.keys(sources).every((url) => config.sources?.[url] !== undefined);
  if (cluster) return cluster.every((table) => !lackingFrom(config, table));
  return platform ? !!model.platform : !!complete && model.isComplete;
}

function lackingFrom({ cluster }: Config, { entry, ...wanted }: ClusterConfig): Settings | undefined {
  const table = settingsFor(cluster, entry);
  if (!table) return wanted;
  const lacking = Object.entries(wanted).filter(([key, value]) => value !== undefined && !(key in table));
  return lacking.length > 0 ? Object.fromEntries(lacking) : undefined;
}

/** Each cluster's setting, as a line for the top of the file where that will do, and else as an edit. */
export function placed(
  { workspace: { config, tree }, allEntries }: Analysis,
  settings: ReadonlyMap<AnalysedCluster, Config>,
): Map<AnalysedCluster, Settlement> {
  if (settings.size === 0) return new Map();
  const entries = allEntries();
  const isOnly = (path: string): boolean =>
    entries.length === 1 && (config.cluster ?? []).every(({ entry }) => joinPath(entry) === path);
  // Standard input cannot be listed as a cluster.
  const canList = (path: string): boolean => !!entryAt(tree, path);
  const isGlobal = ({ path }: ClusterModel, setting: Config): boolean =>
    !!setting.sources || (!setting.cluster && (isOnly(path) || !canList(path)));
  const asks = groupBy([...settings], ([{ model }, setting]) => isGlobal(model, setting));
  const own = asks.get(false) ?? [];
  // TOML takes a key only once, so all clusters that need a `cluster` line get the same one.
  const tables = own.reduce(
    (all, [{ model }, setting]) => withSetting(all, model, setting, tableNameOf(model, entries)),
    tablesOf(entries.filter(({ path }) => canList(path))),
  );
  const sources = Object.assign({}, ...[...settings.values()].map((setting) => setting.sources));
  const settlementOf = (model: ClusterModel, setting: Config): Settlement => {
    if (isGlobal(model, setting)) return atTop(config, model, setting.sources ? { sources } : setting);
    if (!config.cluster) return { config: configLine({ cluster: tables }) };
    const table = setting.cluster?.find((each) => lackingFrom(config, each));
    if (table) return inTable(config, table.entry, lackingFrom(config, table) ?? {});
    return inTable(config, tableNameOf(model, entries), setting);
  };
  return new Map([...settings].map(([each, setting]) => [each, withBlankNamed(settlementOf(each.model, setting))]));
}

/** The table of an entry holds for all its destinations, so each of several needs one of its own. */
function tableNameOf({ entry, path }: ClusterModel, entries: readonly Entry[]): string {
  if (entry === path && !entries.some((each) => each.path === path && each.destination)) return path;
  const name = entry === path ? `${path}#` : entry;
  // A name such as a URL would not survive being read as a path.
  return joinPath(name) === name ? name : path;
}

/** Listing one cluster replaces detection, so the others stay in the list. */
function withSetting(
  tables: readonly ClusterConfig[],
  model: ClusterModel,
  setting: Config,
  name: string,
): ClusterConfig[] {
  const added = setting.cluster ?? [{ entry: name, engine: model.engine, ...(setting as Settings) }];
  const isReplaced = !!setting.cluster && !added.some(({ entry }) => entry === model.path);
  const all = [...tables.filter(({ entry }) => !isReplaced || entry !== model.path), ...added];
  return [...groupBy(all, ({ entry, engine }) => `${engine} ${entry}`).values()].map((same) =>
    Object.assign({}, ...same),
  );
}

function atTop(config: Config, model: ClusterModel, setting: Config): Settlement {
  const [[key, value]] = Object.entries(setting) as [[keyof Config, unknown]];
  const table = settingsFor(config.cluster, model.path);
  // A cluster's own value wins over the one at the top, whereas lists add up.
  if (table && key in table && typeof value !== 'object') return inTable(config, model.path, setting);
  if (config[key] === undefined) return { config: configLine(setting) };
  if (setting.sources) {
    const [first = []] = Object.entries(setting.sources);
    return { edit: `add this to [sources] in ${CONFIG_FILE}`, line: configLine(Object.fromEntries([first])) };
  }
  return overExisting(setting, `in ${CONFIG_FILE}`);
}

function inTable({ cluster }: Config, entry: string, setting: Settings): Settlement {
  const table = settingsFor(cluster, entry);
  if (!table)
    return { edit: `add a cluster with these keys to ${CONFIG_FILE}`, line: configLine({ entry, ...setting }) };
  const named = `entry = ${asToml(table.entry)} in ${CONFIG_FILE}`;
  if (Object.keys(setting).some((key) => key in table)) return overExisting(setting, `of the cluster with ${named}`);
  return { edit: `add this beside ${named}`, line: configLine(setting) };
}

/** The key is there already, and so may some of its lists be. */
function overExisting(setting: Settings, where: string): Settlement {
  if (!setting.preinstalled)
    return { edit: `change ${Object.keys(setting).join()} ${where}`, line: configLine(setting) };
  const additions = Object.entries(setting.preinstalled).map(
    ([list, items]: [string, string[]]) => `${items.map(asToml).join(', ')} to preinstalled ${list}`,
  );
  return { edit: `add ${additions.join(' and ')} ${where}` };
}

function withBlankNamed(settlement: Settlement): Settlement {
  if ('command' in settlement) return settlement;
  const { edit, line } =
    'config' in settlement ? { edit: `start ${CONFIG_FILE} with this`, line: settlement.config } : settlement;
  const blank = BLANK.exec(line ?? '')?.[1];
  return blank ? { edit: `${edit}, with your own ${blank}`, line } : settlement;
}
