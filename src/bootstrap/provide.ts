// Puts what a bootstrap applies on the cluster. A bootstrap is not judged: it only provides.

import { operatorOf } from '../catalog/controllers.ts';
import { INSTALLERS } from '../catalog/engines.ts';
import { PLATFORMS } from '../catalog/platforms/index.ts';
import { isCrd } from '../kube/crd.ts';
import { describe, groupKind, keyOf, type Manifest, type ObjectRef, originOf, refOf } from '../kube/object.ts';
import { type ClusterBuilder, mayProvide, providedBy } from '../model/builder.ts';
import { inNamespace } from '../model/defaults.ts';
import { exists } from '../model/facts.ts';
import { ANYTHING, type Unseen } from '../model/types.ts';
import { type AppliedSource, pathOfSource } from '../render/applied-sources.ts';
import { hasPlaceholder, readable } from '../render/placeholders.ts';
import { pathsAppliedBy } from './belongs.ts';
import { type AppliedPart, type BootstrapTarget, Contents } from './contents.ts';
import { addHelmfile } from './helmfile.ts';
import type { BootstrapCommand } from './reader.ts';

export interface CreatedPart extends Pick<AppliedPart, 'title' | 'chart' | 'release'> {
  /** The command installs `release`, and does not only render it or leave it to a controller. */
  readonly isRelease?: boolean;
  readonly objects: readonly ObjectRef[];
  /** The Secrets among them whose values are not in the repository. */
  readonly secrets: readonly ObjectRef[];
}

/** A command as it runs for one cluster. */
export interface BootstrapStep extends BootstrapCommand {
  /** By release, build or file. */
  readonly creates: readonly CreatedPart[];
  /** What it applies that we could not read. */
  readonly unseen: readonly Unseen[];
}

/** `guess` is why the whole bootstrap may not run. */
export function provide(
  target: BootstrapTarget,
  title: string,
  command: BootstrapCommand,
  guess?: string,
): BootstrapStep {
  const results = command.applies.flatMap((source) => {
    // Flags can switch off any of a distribution's add-ons.
    const isDistribution = source.type === 'platform' && PLATFORMS.includes(source.name);
    const contents = new Contents(
      target,
      title,
      command.origin,
      !!(guess ?? command.doubt ?? source.doubt) || isDistribution,
    );
    if (source.type === 'helmfile') addHelmfile(contents, source);
    else contents.add(source);
    const hooks = contents.hooks.filter(({ applies }) => applies.every(({ type }) => type !== 'helmfile'));
    return [
      provideContents(contents, source),
      ...hooks.map((hook) => provide(target, title, hook, guess ?? command.doubt)),
    ];
  });
  return {
    ...command,
    creates: results.flatMap(({ creates }) => creates),
    unseen: results.flatMap(({ unseen }) => unseen),
  };
}

function provideContents(contents: Contents, source: AppliedSource): Pick<BootstrapStep, 'creates' | 'unseen'> {
  const { target, isGuess } = contents;
  const { cluster } = target;
  // The engine's own steps apply an entry, and say what of it is unseen.
  const isEntry = target.entries.includes(pathOfSource(source) ?? '');
  const creates = contents.parts.map((part) => {
    const all = part.manifests
      .filter(({ object }) => !source.onlyCrds || isCrd(object))
      .map((manifest) => inNamespace(manifest, source.namespace ?? 'default'));
    const manifests = isEntry ? [] : all.filter((manifest) => isPlain(contents, part.title, manifest));
    if (isGuess) guessedToProvide(cluster, contents.title, { ...part, manifests });
    else {
      const step = cluster.given(part.title, manifests, part.origin);
      step.provides.push(...all.filter(isInstaller).map(({ object }) => exists(refOf(object))));
      if (part.blindSpot && !isEntry) step.blindSpots.push(part.blindSpot);
    }
    const refsOf = (some: readonly Manifest[]): ObjectRef[] => some.map(({ object }) => shownRef(refOf(object)));
    const secrets = part.chart ? [] : all.filter((manifest) => lacksValues(manifest, source.type === 'objects'));
    const release = part.release && { ...part.release, onlyCrds: part.release.onlyCrds || source.onlyCrds };
    const isRelease = !!release && (source.type === 'chart' || source.type === 'helmfile') && !source.isPrinted;
    return { title: part.title, chart: part.chart, release, isRelease, objects: refsOf(all), secrets: refsOf(secrets) };
  });
  const unseen = isEntry ? [] : contents.unseen;
  for (const { categories = source.onlyCrds ? ['kind' as const] : ANYTHING, ...each } of unseen) {
    if (isGuess)
      mayProvide(cluster.given(each.what, [], each.origin, each.partOf), each.what, categories, {
        hints: each.hints,
        chart: each.chart,
      });
    else cluster.unseenBootstrap(each, categories);
  }
  return { creates: creates.filter(({ objects, release }) => objects.length > 0 || release), unseen };
}

/** A command gives the Secret its values, or a template, a vault or a key does. */
function lacksValues({ object, generated }: Manifest, isFromCommand: boolean): boolean {
  if (groupKind(object) !== 'Secret') return false;
  return (
    isFromCommand ||
    (!generated &&
      /\$\{|\{\{|\b(op|vault|bws):\/\/|ref\+|<path:/.test(JSON.stringify([object.data, object.stringData])))
  );
}

const isInstaller = ({ object }: Manifest): boolean => INSTALLERS.has(groupKind(object));
const shownRef = (ref: ObjectRef): ObjectRef => ({
  ...ref,
  name: readable(ref.name),
  namespace: ref.namespace && readable(ref.namespace),
});

/** Whether the object provides nothing but itself. For any other, what it may provide is noted as unseen. */
function isPlain(contents: Contents, title: string, manifest: Manifest): boolean {
  const { cluster, entries } = contents.target;
  const { object } = manifest;
  const ref = refOf(object);
  const origin = originOf(manifest, 'kind');
  if (hasPlaceholder(ref.name) && !isInstaller(manifest)) {
    const what = `${ref.kind} ${readable(ref.name)}, in ${title}`;
    if (ref.kind === 'Namespace')
      contents.unseen.push({ what, why: 'its name cannot be worked out', origin, categories: ['namespace'] });
    return false;
  }
  if (!isInstaller(manifest)) return true;
  // These are not ready just because they exist: the engine follows them, or else we cannot.
  const isFollowed = cluster.units.some((unit) => unit.ref && keyOf(unit.ref) === keyOf(ref));
  if (!isFollowed && !pathsAppliedBy(manifest).some((path) => entries.includes(path)))
    contents.cannotSee(
      readable(describe(ref)),
      `${title} applies it, and no entry does`,
      JSON.stringify(object.spec ?? ''),
      origin,
    );
  return false;
}

/** A guess provides nothing for certain. It only keeps a fault that its objects would cure from being an error. */
function guessedToProvide(
  cluster: ClusterBuilder,
  bootstrap: string,
  { title, manifests, origin, blindSpot }: AppliedPart,
): void {
  const objects = manifests.flatMap(({ object }) => [object, ...(operatorOf(object)?.registers ?? [])]);
  if (objects.length === 0) return;
  const what = title === bootstrap ? title : `${title} (of ${bootstrap})`;
  const step = cluster.given(what, [], origin);

  mayProvide(step, what, ANYTHING, { has: providedBy(objects) });
  if (blindSpot) step.blindSpots.push(blindSpot);
}
