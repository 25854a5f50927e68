import type { KubeObject, Manifest } from '../../kube/object.ts';
import { isOpaque } from '../../kube/opaque.ts';
import type { PostRenderer } from '../chart.ts';
import { isHelmHook } from '../chart.ts';
import { applyKustomizeFields } from '../kustomize/index.ts';
import type { Refused } from './facts.ts';
import type { Printed } from './helm.ts';

/** What becomes of each template, in order. One that a patch deletes is absent. */
export function postRender(
  templates: readonly Printed[],
  renderers: readonly PostRenderer[],
): Map<Printed, KubeObject> | Refused {
  const objects = new Map(templates.map((printed) => [printed, printed.object]));
  for (const [postRenderer, { fields, origin, includeHooks }] of renderers.entries()) {
    const given = [...objects].filter(([, object]) => includeHooks || !isHelmHook({ object }));
    // The offset tells afterwards which object is which, whatever the patches rename.
    const manifests = given.map(
      ([, object], offset): Manifest => ({ object, origin: { file: origin.file, offset }, generated: true }),
    );
    const result = applyKustomizeFields(manifests, fields, origin);
    if ('declined' in result)
      return { status: 'unseen', message: `coldstart cannot follow its post-renderer: ${result.declined}` };
    if ('failure' in result) {
      const { uncertain, toolError, message } = result.failure;
      const status = uncertain || isOpaque(fields) ? 'unseen' : 'failed';
      return { status, message: `error while running post render on files: ${toolError || message}`, postRenderer };
    }
    const patched = new Map(result.manifests.map((manifest) => [manifest.origin.offset, manifest.object]));
    for (const [offset, [printed]] of given.entries()) {
      const object = patched.get(offset);
      if (object) objects.set(printed, object);
      else objects.delete(printed);
    }
  }
  return objects;
}
