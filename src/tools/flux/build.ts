// What one Kustomization builds, before substitution.

import { describe, type Manifest, type ObjectRef, originOf } from '../../kube/object.ts';
import { isOpaque } from '../../kube/opaque.ts';
import { EVERYWHERE, holdsSecret, withSecretPaths } from '../../kube/secret-paths.ts';
import type { ClusterBuilder } from '../../model/builder.ts';
import type { Unseen } from '../../model/types.ts';
import { readManifests } from '../../render/kustomize/index.ts';
import type { BuildFailure, ExtraField } from '../../render/kustomize/types.ts';
import type { Obstacle } from '../../render/obstacles.ts';
import type { Workspace } from '../../render/workspace.ts';
import { listAt, objectAt, textAt, valueAt } from '../../repo/json.ts';
import { entryAt, type FileTree, isWithin, joinPath } from '../../repo/tree.ts';
import type { WrongPath } from '../../rules/wrong-path.ts';
import { beforeCommit, inWorkingCopy } from '../outside-input.ts';
import { meantFolder } from '../paths.ts';
import { wantedSubmodule, whyAbsent } from '../submodules.ts';
import { pathIn } from './roots.ts';
import type { Sources } from './sources.ts';

export interface Built {
  readonly manifests: readonly Manifest[];
  readonly unseen: readonly Unseen[];
  readonly failure?: BuildFailure;
  readonly wrongPath?: WrongPath;
}

const FIELDS = {
  targetNamespace: 'namespace',
  namePrefix: 'namePrefix',
  nameSuffix: 'nameSuffix',
  patches: 'patches',
  patchesStrategicMerge: 'patchesStrategicMerge',
  patchesJson6902: 'patchesJson6902',
  images: 'images',
  components: 'components',
};

const NOTHING: Built = { manifests: [], unseen: [] };

export interface BuildContext {
  readonly workspace: Workspace;
  readonly cluster: ClusterBuilder;
  readonly sources: Sources;
  readonly noRemoteBases: boolean;
  /** The values of the variables so far that came from Secrets. */
  readonly secretVariables: ReadonlySet<string>;
}

export function buildKustomization(
  context: BuildContext,
  kustomization: Manifest,
  source: ObjectRef,
  isRoot = false,
): Built {
  const { workspace, cluster, sources, noRemoteBases } = context;
  const written = textAt(kustomization.object, 'spec', 'path');
  const origin = originOf(kustomization, 'spec', 'path');
  const unseen = (why: string, cause?: Obstacle): Built => ({
    ...NOTHING,
    unseen: [{ what: `${written ?? './'} in ${describe(source)}`, why, cause, origin }],
  });
  const files = sources.treeOf(source);
  if ('unseen' in files) return unseen(files.unseen, files.cause);
  if (isOpaque(written)) return unseen('the path depends on a value that we cannot know');
  const tree = files.value;
  const { absent: submodules, leftOut } = sources.submodulesOf(source);
  // The root is built before any patch to its own source is known.
  const outside = (path: string): string | undefined =>
    isRoot ? undefined : leftOut.find((each) => isWithin(path, each));
  const unfetched = (path: string): Built => ({
    ...NOTHING,
    wrongPath: {
      written: written ?? '.',
      problem: `needs the Git submodule ${outside(path)}`,
      within: 'source',
      remedy: `set spec.recurseSubmodules: true on ${describe(source)}`,
    },
  });

  const weighed = (failure: BuildFailure): BuildFailure =>
    // An artifact or a bucket is filled from a working copy.
    source.kind !== 'GitRepository' && sources.isThisCheckout(source)
      ? inWorkingCopy(workspace, failure)
      : beforeCommit(workspace, { ...failure, doubtIfInUse: failure.doubtIfInUse ?? sources.doubtAbout(source) });

  const build = (directory: string): Built => {
    const extra = extraFields(kustomization, tree, directory);
    const result = workspace.kustomize.build({ tree, directory, flavour: 'flux', noRemoteBases, extra, origin });
    cluster.read(result);
    if (result.status === 'unseen') return unseen(result.why, result.cause);
    const borrowed = [...result.files].find((file) => outside(file.path));
    if (borrowed) return unfetched(borrowed.path);
    if (result.status === 'built') return { ...result, manifests: withSecretsOf(kustomization, result.manifests) };
    const wanted = wantedSubmodule(isRoot ? [...submodules, ...leftOut] : submodules, result.failure);
    return wanted ? unseen(whyAbsent(wanted)) : { ...NOTHING, failure: weighed(result.failure) };
  };
  const path = pathIn(written);
  if (outside(path)) return unfetched(path);
  const submodule = submodules.find((each) => isWithin(path, each));
  if (submodule) return unseen(whyAbsent(submodule));
  if (entryAt(tree, path)?.type === 'directory') return build(path);
  const file = isRoot ? tree.file(path) : undefined;
  const read = file && readManifests(file);
  if (read) return 'failure' in read && read.failure.uncertain ? unseen(read.failure.message) : { ...NOTHING, ...read };

  const ignored = sources.isThisCheckout(source) && entryAt(workspace.tree, path)?.type === 'directory';
  const meant = ignored ? undefined : meantFolder(tree, written ?? '.', origin.file.path);
  const holdsNoFlux = (): boolean => workspace.survey.mentioning('.toolkit.fluxcd.io/').length === 0;
  if (isRoot && !ignored && !meant && holdsNoFlux()) return unseen('this checkout seems to hold only the bootstrap');
  const wrongPath: WrongPath = {
    written: written ?? '.',
    problem: 'does not exist',
    within: 'source',
    relativeToFile: meant?.relativeToFile,
    doubtIfInUse: sources.doubtAbout(source),
    filters: ignored ? '.gitignore, .sourceignore, spec.ignore or sparseCheckout' : undefined,
    suggestion: meant && `./${meant.path}`,
    clusterError: `kustomization path not found: stat .../${path}: no such file or directory`,
  };
  // Building the folder that was plainly meant shows the faults that the wrong path hides.
  return { ...(meant?.relativeToFile ? build(meant.path) : NOTHING), wrongPath };
}

/** A Secret's value in a patch, or in another field that shapes the build, may end up in any field of any object. */
function withSecretsOf(kustomization: Manifest, built: readonly Manifest[]): readonly Manifest[] {
  const isReached = [...Object.keys(FIELDS), 'commonMetadata'].some((field) =>
    holdsSecret(kustomization, 'spec', field),
  );
  return isReached ? built.map((manifest) => withSecretPaths(manifest, EVERYWHERE)) : built;
}

function extraFields(kustomization: Manifest, tree: FileTree, directory: string): ExtraField[] {
  const spec = objectAt(kustomization.object, 'spec');
  const present = listAt(spec, 'components').filter(
    (path) => typeof path !== 'string' || entryAt(tree, joinPath(directory, path)),
  );
  const fields = spec.ignoreMissingComponents === true ? { ...spec, components: present } : spec;
  return Object.entries(FIELDS).flatMap(([name, field]) => {
    const value = valueAt(fields, name);
    return value ? [{ field, value, origin: originOf(kustomization, 'spec', name) }] : [];
  });
}
