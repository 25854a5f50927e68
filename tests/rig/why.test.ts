// Holds `why --live` against the clusters that the real controllers left stuck. It needs no controllers.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { readCase } from '../../rig/case.ts';
import { badRunsOf, hasCurrentWhy, type NamedCause, namedIn, readWhy } from '../../rig/why.ts';
import { analyse } from '../../src/check/analyse.ts';
import { checkoutOf } from '../support/cases.ts';
import { helmOnPath } from '../support/programs.ts';
import { whyOn } from '../support/replay.ts';

const CASES = fileURLToPath(new URL('../cases', import.meta.url));
const helm = helmOnPath();

const stuck = readdirSync(CASES)
  .flatMap((group) => readdirSync(join(CASES, group)).map((name) => `${group}/${name}`))
  .filter((name) => existsSync(join(CASES, name, 'record.json')) && badRunsOf(readCase(join(CASES, name))).length > 0);

/** What follows from a root cause, and says how to go on. */
const SEQUELS = ['gave-up', 'needs-reset'];

/** A case with no fault was stuck for want of something that the rig does not have, which its record names. */
function expectRootCause(named: NamedCause[], findings, { notReady, podsWaiting = {} }) {
  const lacked = [
    ...Object.values(notReady)
      .flat()
      .flatMap((text) => [...text.matchAll(/(?:kind |s )"([\w.-]+)"/g)].map(([, name]) => name)),
    ...Object.values(podsWaiting)
      .flat()
      .map((id) => id.split('/')[1]),
  ];
  const isBlamed = ({ type, objects, message }: NamedCause) =>
    !['elsewhere', 'waiting'].includes(type) &&
    findings
      .flatMap(({ blame }) => blame)
      .some((culprit) => {
        const [kind, name] = culprit.split('/');
        const isSubject = objects.length === 0 && new RegExp(`^${kind} (\\S+/)?${name} `).test(message);
        return culprit === '*' || objects.includes(culprit) || isSubject;
      });
  const isLacked = ({ message }: NamedCause) => message.split(/[ /]/).some((word) => lacked.includes(word));
  const roots = named.filter(({ type }) => !SEQUELS.includes(type));
  expect(roots.length).toBeGreaterThan(0);
  expect(roots.filter((cause) => !(findings.length > 0 ? isBlamed : isLacked)(cause))).toEqual([]);
  expect(roots.filter(({ lines }) => lines.length === 0)).toEqual([]);
  expect(named.flatMap(({ commands }) => commands).join('\n')).not.toMatch(
    / (delete|uninstall|replace) |--(force|prune)/,
  );
}

describe.skipIf(!helm)('why --live names the root cause', () => {
  it.each(stuck)('%s', async (name) => {
    const subject = readCase(join(CASES, name));
    expect(hasCurrentWhy(subject), `Run: npm run rig -- why tests/cases/${name}`).toBe(true);
    const recorded = readWhy(subject).clusters;
    expect(Object.keys(recorded)).toEqual(badRunsOf(subject).map(({ entry }) => entry));

    const { findings = [] } = JSON.parse(readFileSync(join(subject.folder, 'case.json'), 'utf8'));
    const root = checkoutOf(subject.repository);
    const { clusters } = await analyse({ root, cwd: root, paths: subject.args, offline: true });
    for (const { entry, run } of badRunsOf(subject)) {
      const { named, objects } = recorded[entry];
      expectRootCause(named, findings, run.commits[0]);
      expectRootCause(namedIn(await whyOn(objects, clusters)), findings, run.commits[0]);
    }
  });
});
