// Which kinds Argo CD can judge the health of.

import { addTo } from '../../base/collections.ts';
import { releaseName } from '../../base/release-numbers.ts';
import { resourceEntryOf } from '../../catalog/entries.ts';
import { groupKind, type KubeObject } from '../../kube/object.ts';
import { objectAt, textAt } from '../../repo/json.ts';
import type { Origin } from '../../repo/source-file.ts';
import { type Setting, type Settings, type SettingsMap, yamlIn } from './settings.ts';
import { since, type Version } from './version.ts';

export const APPLICATION_HEALTH_KEY = 'resource.customizations.health.argoproj.io_Application';

/** Argo CD has no health check for Applications, unless argocd-cm restores one. */
export interface ApplicationHealth {
  /** `health` copies the child's own health, which can read Healthy before all of it is applied. */
  readonly demands: 'nothing' | 'health' | 'synced';
  /** The script lets no child pass that stays OutOfSync, even after a sync that succeeded. */
  readonly insistsOnSynced?: boolean;
  /** The script. With `late`, only Argo CD itself applies it, so the first sync runs without it. */
  readonly origin?: Origin;
  readonly late?: boolean;
  /** Where a script belongs: the argocd-cm, or the chart values, that are there from the start. */
  readonly home?: SettingsMap;
  readonly doubt?: string;
}

export class HealthChecks {
  readonly application: ApplicationHealth;
  /** By `group/Kind`. */
  readonly #scripts = new Map<string, Setting[]>();

  /** @param isLate Whether a place's settings take effect only during the first sync. */
  constructor(
    settings: Settings,
    private readonly version: Version,
    isLate: (map: SettingsMap) => boolean,
  ) {
    const prefix = 'resource.customizations.health.';
    for (const setting of settings.matching('argocd-cm', (key) => key.startsWith(prefix))) {
      addTo(this.#scripts, setting.key.slice(prefix.length).replace('_', '/'), setting);
    }
    for (const setting of settings.matching('argocd-cm', (key) => key === 'resource.customizations')) {
      for (const [type, entry] of Object.entries(objectAt(yamlIn(setting.text, setting.origin)))) {
        const text = textAt(entry, 'health.lua');
        if (text) addTo(this.#scripts, type, { ...setting, text });
      }
    }
    const scripts = this.#scripts.get('argoproj.io/Application') ?? [];
    const script = scripts.find(({ map }) => !isLate(map));
    const home = settings.maps.find((map) => map.name === 'argocd-cm' && !isLate(map));
    this.application = script
      ? {
          demands: demandsOf(script.text),
          insistsOnSynced: demandsOf(script.text) === 'synced' && !script.text.includes('operationState'),
          origin: script.origin,
          home: script.map,
          doubt: /obj\.(metadata|spec)/.test(script.text)
            ? 'the health check of Applications may let this one pass'
            : undefined,
        }
      : { demands: 'nothing', origin: scripts[0]?.origin, late: scripts.length > 0, home };
  }

  isOverridden(object: KubeObject): boolean {
    return this.#scripts.has(groupKind(object));
  }

  /** Whether a script holds a wave until the object's controller has worked on it. */
  awaitsController(object: KubeObject): { doubt?: string } | undefined {
    const type = groupKind(object);
    const [own] = this.#scripts.get(type) ?? [];
    if (own)
      return own.text.includes('Progressing')
        ? { doubt: `coldstart does not run the health check of ${object.kind} in argocd-cm` }
        : undefined;
    const release = resourceEntryOf(object).argoHealthSince;
    const isBundled = release !== undefined && since(this.version, release);
    if (isBundled === false) return undefined;
    const doubt = `Argo CD ${releaseName(release ?? 0)} waits for a ${object.kind} and older releases may not; the repository does not say which runs`;
    return isBundled ? {} : { doubt };
  }
}

function demandsOf(script: string): ApplicationHealth['demands'] {
  const code = script.replace(/--.*$/gm, '');
  if (!/\.health\b/.test(code)) return 'nothing';
  return /["'](Synced|OutOfSync|Succeeded)["']/.test(code) ? 'synced' : 'health';
}
