import { originOf, refOf } from '../kube/object.ts';
import { NEVER } from './facts.ts';
import type { Inventory } from './inventory.ts';
import type { StepDraft } from './types.ts';
import { isRunByTool } from './units.ts';

/** The API server never lets a CRD drop a version that it has stored objects in. */
export function addStoredVersionConflicts(inventory: Inventory<StepDraft>): void {
  for (const copies of inventory.definitions.values()) {
    const written = copies.filter(({ manifest, step }) => !manifest.generated && isRunByTool(step.unit));
    for (const { manifest, step, definition } of written) {
      const other = written.find(({ definition: { storage } }) => storage && !definition.versions.includes(storage));
      if (!other || other.step === step) continue;
      const origin = originOf(manifest, 'spec', 'versions');
      const reason = {
        target: refOf(manifest.object),
        manifests: [manifest],
        origin,
        other: other.step,
        purpose: other.definition.storage,
      };
      step.links.push({
        fact: NEVER,
        role: 'need',
        once: other.step.done,
        reason: { ...reason, type: 'stored-version' },
      });
    }
  }
}
