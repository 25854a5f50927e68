import { isDeepStrictEqual } from 'node:util';
import { listed } from '../../base/words.ts';
import { describeManifest, removeField, renameField, setField, writtenAt } from '../../edit/edits.ts';
import { decline, type Edit, type Repair, single } from '../../edit/repair.ts';
import type { Manifest } from '../../kube/object.ts';
import { keyOf, keyOfManifest, originOf } from '../../kube/object.ts';
import type { Correction } from '../../kube/schema/violation.ts';
import { dotted } from '../../kube/schema/violation.ts';
import type { FieldPath } from '../../repo/json.ts';
import { valueAt } from '../../repo/json.ts';
import { lineOf, locate } from '../../repo/locate.ts';

/** A slip in a refused object: a field's spelling, a value's case or quotes, an entry that is there twice. */
export const correctFields: Repair = ({ defect, unit, objects: [ref] }) => {
  const manifest = ref && unit?.manifests.find((each) => keyOfManifest(each) === keyOf(ref));
  const corrections = defect?.corrections;
  if (!manifest || !corrections) return [];
  if (defect.doubt) decline('the cluster may accept the object as it is');
  const fields = listed(corrections.map(({ path }) => dotted(path)));
  const reason = `Correct ${fields} in ${describeManifest(manifest)}, because the API server refuses it.`;
  return [
    () =>
      single(
        reason,
        corrections.map(({ path, correction }) => editFor(manifest, path, correction)),
      ),
  ];
};

function editFor(manifest: Manifest, path: FieldPath, correction: Correction): Edit {
  const origin = originOf(manifest, ...path);
  const value = valueAt(manifest.object, ...path);
  if (correction.type === 'rename') return renameField(manifest, path, correction.name);
  if (!isDeepStrictEqual(writtenAt(origin), value)) decline(`${dotted(path)} is not written as the cluster gets it`);
  if (correction.type === 'remove') return removeField(manifest, path);
  if (correction.type === 'set') return setField(manifest, path, correction.value);
  // YAML reads 1.10 as 1.1, and `yes` as true.
  const { line, column, endColumn } = locate(origin);
  if (lineOf(origin.file, line)?.slice(column - 1, endColumn - 1) !== String(value))
    decline(`YAML does not read ${dotted(path)} as it is spelled`);
  return setField(manifest, path, String(value));
}
