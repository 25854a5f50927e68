// Why a Kustomization fails before it applies anything.

import {
  annotationOf,
  describe,
  groupKind,
  groupOf,
  type Manifest,
  originOf,
  refOf,
  versionOf,
} from '../../kube/object.ts';
import type { Defect, Unit } from '../../model/types.ts';
import { objectAt, valueAt } from '../../repo/json.ts';
import { buildDefect, expressionDefect, garbledDefect, variableNameDefect } from '../../rules/build-error.ts';
import { retypedDefect } from '../../rules/invalid-object.ts';
import { ciphertextDefect, decryptionDefect } from '../../rules/missing-decryption.ts';
import { unsetDefect } from '../../rules/unset-variable.ts';
import { wrongPathDefect } from '../../rules/wrong-path.ts';
import type { Installation } from './installation.ts';
import { since } from './installation.ts';
import type { Applier } from './load.ts';
import { kustomizationVoice } from './voice.ts';
import type { FluxContext } from './waits.ts';

const VARIABLE_NAME = /^[_a-zA-Z]\w*$/;
const OPT_OUT =
  'write `$${` to keep it as it is, or annotate the object with `kustomize.toolkit.fluxcd.io/substitute: disabled`';

export function* buildDefects(context: FluxContext, node: Applier, unit: Unit): Generator<Defect> {
  const { failure, wrongPath } = node.kustomization ?? {};
  if (wrongPath) yield wrongPathDefect(unit, kustomizationVoice, wrongPath);
  if (failure) {
    const hasPrefix = /^(failed to decode|kustomize build failed)/.test(failure.toolError);
    // Flux names files by the temporary folder that it builds in.
    const error = failure.toolError.replace(/^(failed to decode Kubernetes YAML from) /, '$1 .../');
    yield buildDefect(unit, failure, `${hasPrefix ? '' : 'kustomize build failed: ... '}${error}`);
  }
  const doubt = node.rival && `${describe(refOf(node.rival.manifest.object))} applies it too, with other settings`;
  for (const defect of [...substitutionDefects(context, node, unit), ...encryptionDefects(context, node, unit)])
    yield { ...defect, doubt: defect.doubt ?? doubt };
}

/** Older releases give the name alone. */
function idOf({ object: { apiVersion, kind, metadata } }: Manifest, flux: Installation): string {
  const type = `${kind}.${versionOf(apiVersion)}.${groupOf(apiVersion) || '[noGrp]'}/`;
  return (since(flux, 9) ? type : '...') + metadata.name;
}

function* substitutionDefects({ flux }: FluxContext, node: Applier, unit: Unit): Generator<Defect> {
  const { variables, substitution } = node.kustomization ?? {};
  if (!variables || !substitution) return;
  const by = { unit, origin: originOf(node.manifest, 'spec', 'postBuild'), tool: 'Flux', optOut: OPT_OUT };
  const failedFor = (field: { manifest: Manifest } | undefined, error: string): string =>
    `post build failed for '${field ? idOf(field.manifest, flux) : '...'}': ${error}`;
  const refused = 'envsubst error: variable substitution failed';

  const misnamed = [...variables.values.keys()].find((name) => !VARIABLE_NAME.test(name));
  if (misnamed !== undefined && substitution.manifests.length > 0)
    yield {
      ...variableNameDefect(by, misnamed),
      clusterError: failedFor(undefined, `... '${misnamed}' var name is invalid`),
    };
  for (const field of substitution.errors)
    yield { ...expressionDefect(by, field), clusterError: failedFor(field, `${refused}: ${field.error}`) };
  for (const field of substitution.garbled)
    yield { ...garbledDefect(by, field), clusterError: failedFor(field, 'envsubst error: YAMLToJSON: yaml:') };
  for (const field of substitution.retyped) yield retypedDefect(by, field);

  const strict = flux.flags.gate('StrictPostBuildSubstitutions') ?? since(flux, 9);
  if (strict === false) return;
  const bySource = variables.mayHaveMore ? 'an optional source that is not in the repository may set it' : undefined;
  const doubt = strict
    ? bySource
    : 'Flux 2.9 refuses an unset variable, and earlier releases make it empty; the repository does not say which runs';
  for (const field of substitution.unset) {
    const clusterError = failedFor(field, `${refused}: variable not set (strict mode): "${field.names[0]}"`);
    yield { ...unsetDefect(by, field, field.names), clusterError, doubt };
  }
}

function encryptionDefects({ declaredRoot }: FluxContext, node: Applier, unit: Unit): Defect[] {
  // The root of a cluster that we only guessed was made by hand, with settings that we cannot see.
  const isGuessed = !node.parent && !declaredRoot && node.manifest.generated;
  if (isGuessed || valueAt(node.manifest.object, 'spec', 'decryption')) return [];
  const encrypted = node.manifests.filter(
    ({ object }) =>
      groupKind(object) === 'Secret' &&
      object.sops &&
      annotationOf(object, 'kustomize.toolkit.fluxcd.io/decrypt') !== 'disabled',
  );
  // Flux first turns a Secret into its typed form, which drops the field `sops`. Only encrypted `data` keeps it from that.
  const refused = encrypted.filter(({ object }) => Object.keys(objectAt(object, 'data')).length > 0);
  const [first] = refused;
  if (!first) return encrypted[0] ? [ciphertextDefect(unit, encrypted[0], encrypted)] : [];
  const { namespace, name } = refOf(first.object);
  const clusterError = `Secret/${namespace}/${name} is SOPS encrypted, configuring decryption is required for this secret to be reconciled`;
  return [{ ...decryptionDefect(unit, first, encrypted), clusterError }];
}
