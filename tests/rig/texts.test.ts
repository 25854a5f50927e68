// Holds the errors that findings predict, and `why`, against what the real controllers printed.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { readCase } from '../../rig/case.ts';
import { readRecord } from '../../rig/record.ts';
import { analyse } from '../../src/check/analyse.ts';
import { plain } from '../../src/explain/why/clues.ts';
import { why, whyLive } from '../../src/explain/why/index.ts';
import { quotes } from '../../src/explain/why/match.ts';
import { checkoutOf } from '../support/cases.ts';
import { helmOnPath } from '../support/programs.ts';

const CASES = fileURLToPath(new URL('../cases', import.meta.url));
const helm = helmOnPath();

/** An Application's sync and health status, or the news that a release has given up. Neither names a failure. */
const STATUS = /^((Synced|OutOfSync|Unknown), \w+|Failed to \w+ after \d+ attempt\(s\))$/;

/** Flux may word a timeout so, without naming what it waited for. */
const NAMELESS = /(^health check failed after \S+|: failed \w+-install:) client rate limiter/;
/** The rig runs a case for any Argo CD 3 on 3.5, which words a missing kind in a new way. */
const OLDER = /^Argo CD 3\.[0-4]$/;

/** For each cluster, what each unit said in any run. */
function textsOf(name) {
  return Object.entries(readRecord(join(CASES, name))?.fresh?.clusters ?? {}).flatMap(([entry, { runs = [] }]) => {
    const said = new Map();
    for (const { errors = {}, notReady = {} } of runs.flatMap(({ commits }) => commits)) {
      for (const [unit, texts] of [...Object.entries(errors), ...Object.entries(notReady)])
        said.set(unit, new Set([...(said.get(unit) ?? []), ...texts.filter((text) => !STATUS.test(text))]));
    }
    return [...said].flatMap(([unit, texts]) => (texts.size > 0 ? { entry, unit, texts: [...texts] } : []));
  });
}

const names = readdirSync(CASES).flatMap((group) => readdirSync(join(CASES, group)).map((name) => `${group}/${name}`));
const recorded = names.filter((name) => existsSync(join(CASES, name, 'record.json')) && textsOf(name).length > 0);

describe.skipIf(!helm)('what the controllers printed', () => {
  it.each(recorded)('%s', async (name) => {
    const root = checkoutOf(join(CASES, name, 'repo'));
    const analysis = await analyse({ root, cwd: root, paths: readCase(join(CASES, name)).args, offline: true });
    for (const { entry, unit, texts } of textsOf(name)) {
      const clusters = analysis.clusters.filter(({ model }) => model.entry === entry);
      const [kind, namespace, own] = unit.split('/');
      const predicted = clusters[0].problems
        .filter(({ unit: { ref } = {} }) => ref?.kind === kind && ref.namespace === namespace && ref.name === own)
        // Of several kinds that are missing, a finding quotes one and the controller any.
        .flatMap(({ clusterError, faults = [] }) => (faults.length < 2 && clusterError) || []);
      // A unit shows its first fault alone, which hides any others.
      const isQuoted = predicted.some((error) => texts.some((text) => quotes(plain(text), plain(error))));
      const isComparable = !OLDER.test(clusters[0].model.tool) && !texts.every((text) => NAMELESS.test(text));
      if (predicted.length > 0 && isComparable)
        expect.soft(isQuoted, `${unit} said ${texts[0]}, not ${predicted[0]}`).toBe(true);

      // With no fault in the repository, only the cluster's objects tell the cause. See why.test.ts.
      for (const message of clusters[0].problems.length > 0 ? texts : []) {
        const live = whyLive(clusters, [{ subject: { kind, namespace, name: own }, message, state: 'failing' }]);
        const isTraced = ({ causes }) => causes.some(({ type }) => type !== 'elsewhere');
        expect.soft(isTraced(live), `why --live: ${unit}: ${message}`).toBe(true);
        if (NAMELESS.test(message)) continue;
        const pasted = why(clusters, message);
        expect.soft(isTraced(pasted) || pasted.objects.length > 0, `why: ${message}`).toBe(true);
      }
    }
  });
});
