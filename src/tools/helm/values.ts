import { UsageError } from '../../base/errors.ts';
import { valuesIn } from '../../render/helm/values.ts';
import { applySet } from '../../render/set-values.ts';
import type { ToolFlags } from '../../render/workspace.ts';
import { type JsonObject, mergeMaps } from '../../repo/json.ts';

/** Helm's `-f` and `--set`, over the values that a release has already. */
export function valuesOf({ values: files = [], set = [] }: ToolFlags, own: JsonObject = {}): JsonObject {
  let values = own;
  for (const file of files) {
    const parsed = file.yaml('kubectl');
    if (parsed.error) throw new UsageError(`${file.path} is not valid YAML: ${parsed.error.message}`);
    const added = valuesIn(parsed);
    if (!added) throw new UsageError(`${file.path} does not hold a map of values`);
    values = mergeMaps(values, added);
  }
  for (const assignment of set) {
    const result = applySet(values, assignment);
    if (!('values' in result))
      throw new UsageError('a --set cannot be parsed', 'write --set key=value,other.key=value');
    values = result.values;
  }
  return values;
}
