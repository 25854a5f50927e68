// Holds coldstart against what the real controllers did. It needs no controllers: see docs/controllers.md.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { textOf } from '../../rig/files.ts';
import { commitsOf, recall } from '../../rig/judge.ts';
import { MODES } from '../../rig/record.ts';
import { CASES, helm, ProductInProcess } from './support.ts';

describe.skipIf(!helm).each(CASES.filter(({ record }) => Object.keys(record).length > 0))(
  '$name',
  ({ subject, record }) => {
    it.each(MODES.filter((mode) => record[mode]))('agrees with its record: %s', async (mode) => {
      expect((await recall(new ProductInProcess(), subject, mode, record[mode])).disagreements).toEqual([]);
    });
  },
);

/** A change is replayed, and so is its repair. Any other case is brought up, and so is its repair if the rig can judge it. */
function modesOf({ subject, record }) {
  if (existsSync(join(subject.folder, 'before'))) return ['change', 'staged'];
  const isJudged = Object.values(record.fresh?.clusters ?? {}).some(({ runs }) => runs);
  return isJudged ? ['fresh', 'fixed'] : ['fresh'];
}

const mayHaveEngine = ({ subject }) => /fluxcd|argoproj/.test(textOf([subject.repository]));

it.skipIf(!helm).each(CASES.filter(mayHaveEngine))('has every record that $name can have', async (each) => {
  const { subject, record } = each;
  const product = new ProductInProcess();
  for (const mode of modesOf(each).filter((mode) => !record[mode])) {
    if ((await commitsOf(subject, mode, product)).length === 0) continue;
    const engines = (await product.check(subject.repository, subject.args)).map(({ engine }) => engine);
    const advice = `Run: npm run rig -- record --mode ${mode} tests/cases/${each.name}`;
    expect(
      engines.filter((engine) => engine === 'flux' || engine === 'argocd'),
      advice,
    ).toEqual([]);
  }
});

it('knows the version of each program that made a record', () => {
  const lacksOne = ({ versions = {} }) => Object.values(versions).some((version) => !/^v?\d+\.\d+/.test(version));
  const unversioned = CASES.filter(({ record }) =>
    Object.values(record).some(({ clusters }) => Object.values(clusters).some(lacksOne)),
  );
  expect(unversioned.map(({ name }) => name)).toEqual([]);
});
