// Where a Flux cluster starts: the root Kustomization, which is often written in no file.

import { posix } from 'node:path';
import { uniqueBy } from '../../base/collections.ts';
import {
  describe,
  type KubeObject,
  keyOf,
  keyOfManifest,
  kindAndName,
  type Manifest,
  originOf,
  refOf,
} from '../../kube/object.ts';
import { standIns } from '../../model/builder.ts';
import { inNamespace } from '../../model/defaults.ts';
import { applyKustomizeFields } from '../../render/kustomize/index.ts';
import { fieldsOf, kustomizationIn, manifestsIn } from '../../render/survey.ts';
import type { Workspace } from '../../render/workspace.ts';
import { type Json, listAt, objectAt, textAt, valueAt, withValue } from '../../repo/json.ts';
import type { Origin, SourceFile } from '../../repo/source-file.ts';
import { entryAt, type FileTree, isWithin, joinPath } from '../../repo/tree.ts';
import { whySetAside } from '../candidates.ts';
import type { Entry } from '../tool.ts';
import { dependenciesIn, isA, KUSTOMIZATION, SOURCE_API, sourceRefAt } from './api.ts';
import { instancesOf, syncPathsOf } from './instances.ts';
import { folderPushedTo } from './pushed.ts';
import { kustomizationsIn, sourceTop, withPath } from './source-top.ts';
import { isAppliedByHand } from './starters.ts';

export interface FluxRoot {
  /** The entry: a folder, or one file of manifests. */
  readonly path: string;
  readonly kustomization: Manifest;
  readonly source: Manifest;
  /** The folder of the repository at which the source is rooted. */
  readonly prefix: string;
  /** A bootstrap file says what the root is. Otherwise someone applied the entry in a way that we cannot see. */
  readonly declared: boolean;
  /** By `flux bootstrap`, which does not install Flux Operator. */
  readonly bootstrapped?: boolean;
  /** What the sync file has in the place of `path`. It does not exist. */
  readonly stalePath?: string;
  readonly instance?: Manifest;
  /** What comes with a root that is applied by hand: the Flux objects in its file or in the folder that a command applies, and those beside it that it depends on. */
  readonly appliedWith?: readonly Manifest[];
  readonly guess?: Entry['guess'];
  readonly passedOver?: string;
  /** Of the `flux-system` folder, which can set the controllers' flags. */
  readonly patches?: Json;
}

const NAME = 'flux-system';

export const isSharedFolder = (folder: string): boolean =>
  /^_*(bases?|common|shared|components|flux-system)$/.test(posix.basename(folder));

/** For a guessed root or its source, where something real is called flux-system. */
export const ENTRY_NAME = 'cluster-entry';

export function syncFilesOf({ survey, tree }: Workspace): SourceFile[] {
  return survey.paths
    .filter((path) => posix.basename(path) === 'gotk-sync.yaml')
    .flatMap((path) => tree.file(path) ?? []);
}

/** Of those with the same path, the first prevails. */
export function declaredRoots(workspace: Workspace): FluxRoot[] {
  const isAtHome = ({ path, kustomization }: FluxRoot): boolean => isWithin(kustomization.origin.file.path, path);
  // Of two sync files that name one path, the one that lies there is no copy.
  const synced = syncFilesOf(workspace)
    .map((file) => bootstrappedRoot(workspace.tree, file))
    .flatMap((root) => throughOverlays(workspace, root))
    .map((root) => ({ ...root, passedOver: whyLeftBehind(workspace.tree, root) }))
    .sort((left, right) => Number(isAtHome(right)) - Number(isAtHome(left)));
  const instances = instancesOf(workspace);
  const operated = instances.flatMap((instance) => instanceRoot(workspace, instance) ?? []);
  const filled = instances.flatMap((instance) => filledRoots(workspace, instance));
  // The operator takes a bootstrapped cluster over, and leaves its files behind.
  return [...operated, ...synced, ...filled];
}

export const mayPatch = (tree: FileTree, folder: string): boolean =>
  Object.keys(fieldsOf(kustomizationIn(tree, folder))).some((field) => /^(patches|replacements)/.test(field));

/** A sync file may be a base, whose path the overlay in each cluster's folder sets. */
function throughOverlays({ survey, tree, kustomize }: Workspace, root: FluxRoot): FluxRoot[] {
  const file = root.kustomization.origin.file.path;
  const holders = survey.withListers(file);
  const home = posix.dirname(posix.dirname(file));
  const overlays = [...holders].filter((folder) => !isWithin(folder, home) && mayPatch(tree, folder));
  const patched = overlays.flatMap((directory) => {
    const build = kustomize.build({ tree, directory, flavour: 'flux' });
    const builtFrom = (written: Manifest): Manifest | undefined =>
      build.status === 'built'
        ? build.manifests.find((each) => keyOfManifest(each) === keyOfManifest(written))
        : undefined;
    const kustomization = builtFrom(root.kustomization);
    const path = kustomization ? appliedPathOf(kustomization.object) : root.path;
    return kustomization && path !== root.path && isWithin(directory, path)
      ? [{ ...root, path, kustomization, source: builtFrom(root.source) ?? root.source }]
      : [];
  });
  const isOnlyBase = patched.length > 0 && (root.path !== home || isSharedFolder(home));
  return isOnlyBase ? patched : [root, ...patched];
}

/** A sync file in a template or an archive names a path that is not in use, or not there. */
function whyLeftBehind(tree: FileTree, { path, kustomization }: FluxRoot): string | undefined {
  return entryAt(tree, path) ? undefined : whySetAside(tree, kustomization.origin.file.path);
}

/** The root that a Kustomization is, which someone applied by hand together with its source. */
export function writtenRoot(workspace: Workspace, written: Manifest): FluxRoot {
  const { survey } = workspace;
  const kustomization = inNamespace(written, NAME);
  const path = appliedPathOf(kustomization.object);
  const implied = impliedRoot(path, written.origin);
  const wanted = sourceRefAt(kustomization.object, 'spec', 'sourceRef');
  if (!wanted) return implied;
  const { apiVersion, kind, ...metadata } = wanted;
  const distance = ({ origin }: Manifest): number => posix.relative(written.origin.file.path, origin.file.path).length;
  const [source] = [
    ...survey
      .manifests('source.toolkit.fluxcd.io', kind)
      .map((each) => inNamespace(each, NAME))
      .filter((each) => keyOfManifest(each) === keyOf(wanted))
      .sort((left, right) => distance(left) - distance(right)),
    ...standIns([{ apiVersion, kind, metadata }], written.origin),
  ];
  const root = belowTop(workspace, {
    path,
    kustomization,
    source: source as Manifest,
    prefix: '.',
    declared: true,
    appliedWith: appliedWith(workspace, kustomization, source as Manifest),
  });
  // A team's root runs on a platform whose repository makes the source or the account.
  const isTenant = source?.generated || !!textAt(kustomization.object, 'spec', 'serviceAccountName');
  const what = `${describe(refOf(kustomization.object))} seems to run on a cluster that another repository sets up`;
  return isTenant ? { ...root, guess: { what, affects: 'start' } } : root;
}

function appliedWith(workspace: Workspace, root: Manifest, source: Manifest): Manifest[] {
  const { survey, tree } = workspace;
  const { file } = root.origin;
  const folder = posix.dirname(file.path);
  const isInFolder = (path: string): boolean =>
    kustomizationIn(tree, folder) ? survey.withListers(path).has(folder) : posix.dirname(path) === folder;
  const beside = kustomizationsIn(survey).filter(({ origin }) => origin.file !== file && isInFolder(origin.file.path));
  const comeAlong = beside.length > 0 && isInFolder(file.path) && isAppliedByHand(workspace, folder) ? beside : [];
  const awaited = dependenciesIn(root.object).map(({ target }) => target.name);
  const dependencies = kustomizationsIn(survey)
    .filter(({ object }) => awaited.includes(object.metadata.name))
    .filter(({ origin }) => posix.dirname(origin.file.path) === folder);
  // Only Flux's own kinds and namespace are sure to be there when the file is applied.
  const applied = [...manifestsIn(file), ...comeAlong]
    .filter(({ object }) => /^(kustomize|source)\.toolkit\.fluxcd\.io\//.test(object.apiVersion))
    .filter(({ object }) => (object.metadata.namespace ?? NAME) === root.object.metadata.namespace);
  const all = [...dependencies, ...applied].map((each) => inNamespace(each, NAME));
  const own = [root, source].map(keyOfManifest);
  return uniqueBy(all, keyOfManifest).filter((each) => !own.includes(keyOfManifest(each)));
}

/** The root that `flux bootstrap` would make for a path. */
function impliedRoot(path: string, from: Origin | string = path): FluxRoot {
  const [source, kustomization] = standIns(syncObjects(NAME, NAME, { kind: 'GitRepository', path }), from) as [
    Manifest,
    Manifest,
  ];
  return { path, source, kustomization, prefix: '.', declared: false };
}

/** The root of an entry that no bootstrap file names. It is renamed if a real Kustomization is called flux-system. */
export function guessedRoot(workspace: Workspace, path: string): FluxRoot {
  const root = belowTop(workspace, impliedRoot(path));
  const namesakes = kustomizationsIn(workspace.survey)
    .filter(({ object, origin }) => object.metadata.name === NAME && !origin.file.path.endsWith('gotk-sync.yaml'))
    .map(({ object }) => appliedPathOf(object));
  return namesakes.length === 0 || namesakes.includes(path) ? root : renamed(root, ENTRY_NAME);
}

/** The root, with its source rooted where the repository's Kustomizations expect it. */
function belowTop(workspace: Workspace, root: FluxRoot): FluxRoot {
  const prefix = sourceTop(workspace);
  if (prefix === '.' || !isWithin(root.path, prefix)) return root;
  return { ...root, prefix, kustomization: withPath(root.kustomization, posix.relative(prefix, root.path) || '.') };
}

export function renamed(root: FluxRoot, name: string): FluxRoot {
  const object = withValue(root.kustomization.object, ['metadata', 'name'], name);
  return { ...root, kustomization: { ...root.kustomization, object } };
}

function bootstrappedRoot(tree: FileTree, file: SourceFile): FluxRoot {
  const folder = posix.dirname(file.path);
  const manifests = manifestsIn(file);
  const own = kustomizationIn(tree, folder);
  const traits = { bootstrapped: true, patches: own && listAt(fieldsOf(own), 'patches') };
  // People add Kustomizations to the file. The root is the one that applies the file itself.
  const all = manifests.filter(({ object }) => isA(KUSTOMIZATION, object));
  const kustomization = all.find(({ object }) => isWithin(file.path, appliedPathOf(object))) ?? all[0];
  const implied = impliedRoot(posix.dirname(folder), { file });
  if (!kustomization) return { ...implied, ...traits };
  const wanted = sourceRefAt(kustomization.object, 'spec', 'sourceRef');
  const source = manifests.find((manifest) => wanted && keyOfManifest(manifest) === keyOf(wanted));
  const written = appliedPathOf(kustomization.object);
  const prefix = prefixOf(implied.path, written);
  const metadata = wanted && { name: wanted.name, namespace: wanted.namespace };
  const standIn = wanted && metadata ? [{ ...implied.source.object, kind: wanted.kind, metadata }] : [];
  const [named = implied.source] = standIns(standIn, { file });
  return { path: joinPath(prefix, written), kustomization, source: source ?? named, prefix, declared: true, ...traits };
}

/** A `spec.path`, which cannot climb above the top of its source. */
export function pathIn(written = '.'): string {
  return joinPath(posix.join('/', written).slice(1));
}

export const appliedPathOf = (kustomization: KubeObject): string => pathIn(textAt(kustomization, 'spec', 'path'));

/** Where a source is rooted, if its path `written` is `folder` of this repository. It may be checked out below the top. */
export const prefixOf = (folder: string, written: string): string =>
  folder.endsWith(`/${written}`) ? folder.slice(0, -written.length - 1) : '.';

/** One FluxInstance may serve several clusters, each of which sets the variable in its path. */
function filledRoots(workspace: Workspace, instance: Manifest): FluxRoot[] {
  return syncPathsOf(workspace, instance).flatMap((path): FluxRoot[] => {
    const object = withValue(instance.object, ['spec', 'sync', 'path'], path);
    const root = instanceRoot(workspace, { ...instance, object });
    const what = `a variable in the FluxInstance's path is taken to lead to ${path}`;
    return root ? [{ ...root, guess: root.guess ?? { what, affects: 'start' } }] : [];
  });
}

function instanceRoot(workspace: Workspace, instance: Manifest): FluxRoot | undefined {
  const sync = objectAt(instance.object, 'spec', 'sync');
  const written = textAt(sync, 'path');
  // A path that a template or a variable fills in names no cluster.
  if (written === undefined || /\$\{|\{\{/.test(written)) return undefined;
  const namespace = instance.object.metadata.namespace ?? NAME;
  const origin = originOf(instance, 'spec', 'sync', 'path');
  const plain = standIns(syncObjects(textAt(sync, 'name') ?? namespace, namespace, sync), origin);
  const patches = listAt(instance.object, 'spec', 'kustomize', 'patches').filter((patch) => valueAt(patch, 'target'));
  const patched =
    patches.length > 0 ? applyKustomizeFields(plain, { patches }, originOf(instance, 'spec', 'kustomize')) : {};
  const [source, kustomization] = ('manifests' in patched ? patched.manifests : plain) as Manifest[];
  if (!source || !kustomization) return undefined;
  const path = appliedPathOf(kustomization.object);
  const { prefix, guess } = topOf(workspace, source, path, instance.origin.file.path);
  return { path: joinPath(prefix, path), kustomization, source, prefix, declared: true, instance, guess };
}

/** An OCI artifact or a bucket is often made from one folder of the repository. `file` declares the source. */
function topOf(
  workspace: Workspace,
  { object }: Manifest,
  path: string,
  file: string,
): Pick<FluxRoot, 'prefix' | 'guess'> {
  const { tree, survey } = workspace;
  if (object.kind === 'GitRepository') return { prefix: '.' };
  const pushed = folderPushedTo(workspace, textAt(object, 'spec', 'url') ?? '');
  if (pushed !== undefined) return { prefix: pushed };
  if (path === '.') {
    const prefix = joinPath(posix.dirname(file).replace(/(^|\/)flux-system$/, ''));
    const what = `nothing says which folder ${kindAndName(object)} is made from, so ${prefix} is taken`;
    return { prefix, guess: { what, affects: 'all' } };
  }
  const inside = entryAt(tree, path) ? undefined : survey.paths.find((each) => each.includes(`/${path}/`));
  return { prefix: inside?.slice(0, inside.indexOf(`/${path}/`)) ?? '.' };
}

function syncObjects(name: string, namespace: string, sync: Json): KubeObject[] {
  const kind = textAt(sync, 'kind') ?? 'GitRepository';
  const [ref, secret] = [textAt(sync, 'ref'), textAt(sync, 'pullSecret')];
  const metadata = { name, namespace };
  const spec = {
    url: textAt(sync, 'url'),
    ref: ref === undefined ? undefined : { [kind === 'GitRepository' ? 'name' : 'tag']: ref },
    secretRef: secret === undefined ? undefined : { name: secret },
  };
  return [
    { apiVersion: SOURCE_API, kind, metadata, spec },
    {
      ...KUSTOMIZATION,
      metadata,
      spec: { interval: '10m', path: textAt(sync, 'path'), prune: true, sourceRef: { kind, name } },
    },
  ];
}
