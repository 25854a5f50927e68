import { listed } from '../base/words.ts';
import { describe, originOf, refOf, versionOf } from '../kube/object.ts';
import { noMatchesFor, storedVersionError } from '../kube/schema/server-error.ts';
import { inSteps } from '../model/help.ts';
import type { Defined } from '../model/inventory.ts';
import { refsOfUnits } from '../model/units.ts';
import { defineRule } from './rule.ts';

export const versionDropped = defineRule({
  id: 'version-dropped',
  summary: 'A change takes away a version of a CRD that the running cluster uses',
  *judge(change) {
    const { before, after, base } = change;
    for (const kind of after.inventory.definitions.keys()) {
      const [old, now] = [before.inventory.writtenDefinitionsOf(kind), after.inventory.writtenDefinitionsOf(kind)];
      const update = now.find(({ step, manifest }) => !change.lifecycleOf(step.unit).freezes?.(manifest));
      if (!update || old.length === 0) continue;
      const { manifest, step } = update;
      const has = (copies: readonly Defined[], list: 'served' | 'versions', version: string): boolean =>
        copies.some(({ definition }) => definition[list].includes(version));
      const users = after.inventory
        .ofKind(kind)
        .map((each) => each.manifest)
        .filter(
          ({ object: { apiVersion } }) =>
            has(old, 'served', versionOf(apiVersion)) && !has(now, 'served', versionOf(apiVersion)),
        );
      const [user] = users;
      const crd = manifest.object.metadata.name;
      const definedAt = { origin: originOf(manifest, 'spec', 'versions'), label: 'the versions after this change' };
      const shared = {
        outcome: 'stuck',
        certain: true,
        doubt: step.doubt ?? old.find((each) => each.step.doubt)?.step.doubt,
        unit: step.unit,
      } as const;
      if (user) {
        const { apiVersion, kind: name } = user.object;
        yield {
          ...shared,
          message: `after this change CRD ${crd} no longer serves ${versionOf(apiVersion)}, the version of ${listed(
            users.map(({ object }) => describe(refOf(object))),
            2,
          )}`,
          objects: [manifest, ...users].map(({ object }) => refOf(object)),
          origin: originOf(user, 'apiVersion'),
          label: `served at ${base}, and not after`,
          related: [definedAt],
          clusterError: noMatchesFor({ apiVersion, kind: name }),
          help: inSteps('move these objects to a version that both revisions serve', 'merge that before this change'),
        };
      }
      const stored = old.map(({ definition }) => definition.storage);
      const [version] = stored;
      if (version && stored.every((each) => each === version) && !has(now, 'versions', version)) {
        yield {
          ...shared,
          ...definedAt,
          message: `a running cluster refuses CRD ${crd} after this change: it drops ${version}, in which its objects are stored`,
          objects: [refOf(manifest.object), ...refsOfUnits(step.unit)],
          cause:
            'A version that was ever the storage version must stay until it is taken out of status.storedVersions.',
          clusterError: storedVersionError(version),
          help: inSteps(
            'merge a CRD that has both versions and stores the new one. Never delete the CRD to get past this: that deletes its objects',
            'write every object again',
            `take ${version} out of status.storedVersions`,
            'make this change',
          ),
        };
      }
    }
  },
});
