import { Command } from 'commander';
import { describe, expect, it } from 'vitest';
import { analyse } from '../../src/check/analyse.ts';
import { resultOf } from '../../src/check/check.ts';
import type { Finding } from '../../src/check/result.ts';
import { addRepoFlags } from '../../src/cli/repo-flags.ts';
import { analyseOptionsOf } from '../../src/cli/session.ts';
import { planOf } from '../../src/explain/plan/index.ts';
import { why } from '../../src/explain/why/index.ts';
import { blames, casesOf, checkoutOf, usesCharts } from '../support/cases.ts';
import { helmOnPath, program } from '../support/programs.ts';

helmOnPath();

const filesOf = (finding: Finding) => [finding, ...finding.related].map(({ location }) => location.file);

describe.each([
  'flux',
  'kubectl',
  'charts',
  'bootstrap',
  'argocd',
  'helmfile',
  'helm',
  'controllers',
  'waits',
  'refused',
])('%s cases', (group) => {
  for (const each of casesOf(group)) {
    it.skipIf(usesCharts(each) && !program('helm4'))(each.name, async () => {
      process.chdir(checkoutOf(each.repo));
      const command = addRepoFlags(new Command().argument('[paths...]')).parse(each.args ?? [], { from: 'user' });
      const analysis = await analyse(await analyseOptionsOf(command.args, { ...command.opts(), offline: true }));
      const answerTo = (text: string) => why(analysis.clusters, text).causes.flatMap(({ finding }) => finding ?? []);

      for (const { clusterError, blame, file } of each.findings ?? []) {
        if (!clusterError) continue;
        const blamed = answerTo(clusterError).filter((finding) => blames(finding, blame));
        expect(blamed.flatMap(filesOf), clusterError).toContainEqual(file ?? expect.any(String));
      }
      for (const { clusterError, location } of resultOf(analysis).findings) {
        if (clusterError)
          expect(
            answerTo(clusterError).map((finding) => finding.location),
            clusterError,
          ).toContainEqual(location);
      }

      // With the analysis at hand, hold every engine's plan to what its readers rely on.
      for (const { units, edges, stages, verdict } of planOf(analysis, { withSources: true }).clusters) {
        expect(stages.flat()).toEqual(units.filter(({ stage }) => stage).map(({ id }) => id));
        expect(edges.filter(({ from, to, reasons }) => !units[from] || !units[to] || !reasons[0])).toEqual([]);
        if (verdict === 'clean')
          expect(units.filter(({ state }) => ['fails', 'blocked', 'retries'].includes(state))).toEqual([]);
        if (verdict === 'stuck') expect(units.map(({ state }) => state)).toContain('fails');
      }
    });
  }
});
