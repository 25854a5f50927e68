// The kustomization at the top of a build, which Flux may generate and which extra fields are merged into.

import { SourceFile } from '../../repo/source-file.ts';
import { isYaml, joinPath } from '../../repo/tree.ts';
import { isHttpUrl } from '../remote/url.ts';
import { kustomizationFiles, kustomizationIn } from '../survey.ts';
import { kustomizationFileOf } from './accumulate.ts';
import type { Scope } from './folder.ts';
import { parseGitBase } from './git-url.ts';
import { checkNotEmpty, Kustomization, readKustomization } from './kustomization.ts';
import { readResources } from './read.ts';
import { BuildDeclined, Failed, fail } from './stop.ts';

export function topKustomization(scope: Scope): Kustomization {
  const { tree, directory, flavour, extra = [], origin } = scope.request;
  const isFlux = flavour === 'flux';
  const noFolder = isFlux ? 'kustomization path not found' : 'must build at directory';
  if (!tree.list(directory)) fail(origin, `there is no folder ${directory}`, noFolder);
  const generates = isFlux && kustomizationFiles(tree, directory).length === 0;
  const kustomization = generates ? generated(scope) : readKustomization(kustomizationFileOf(scope, origin), isFlux);
  // Flux's way to keep a file without resources from counting as empty.
  const needsFiller =
    isFlux && !generates && !kustomization.texts('resources').some((entry) => entry.origin.path?.[0] !== 'bases');
  if (needsFiller) kustomization.append('buildMetadata', { value: 'originAnnotations', origin: kustomization.origin });
  const listed = kustomization.texts('components').length;
  for (const field of extra) kustomization.merge(field, flavour);
  if (!isFlux) checkNotEmpty(kustomization);
  for (const { value, origin: at } of isFlux ? kustomization.texts('components').slice(listed) : []) {
    if (!value.startsWith('/') && !isHttpUrl(value) && !parseGitBase(value)) continue;
    fail(at, 'Flux only takes components from its own source', 'must be local and relative');
  }
  return kustomization;
}

/** Lists every YAML file below the directory, and each folder that has a kustomization of its own. */
function generated({ request, into }: Scope): Kustomization {
  const { tree, directory } = request;
  const file = SourceFile.fromText(joinPath(directory, 'kustomization.yaml'), '', true);
  const kustomization = new Kustomization({ resources: [] }, { file });
  const yamlFile = (path: string): SourceFile | undefined => (isYaml(path) ? tree.file(path) : undefined);
  const visit = (folder: string): void => {
    for (const [name, { type, link }] of tree.list(joinPath(directory, folder)) ?? []) {
      const value = `${folder}/${name}`;
      const path = joinPath(directory, value);
      if (type === 'directory' && link) continue;
      const found = type === 'directory' ? kustomizationIn(tree, path) : yamlFile(path);
      if (found) kustomization.append('resources', { value, origin: { file: found }, implied: true });
      else if (type === 'directory') visit(value);
      if (type === 'file' && found) {
        into.files.add(found);
        checkManifests(found, directory);
      }
    }
  };
  visit('.');
  return kustomization;
}

function checkManifests(file: SourceFile, directory: string): void {
  try {
    readResources(file);
  } catch (error) {
    // The build declines it again, once the whole kustomization is there to hand over.
    if (error instanceof BuildDeclined) return;
    if (!(error instanceof Failed)) throw error;
    const { failure } = error;
    const why = `${directory} has no kustomization.yaml, so Flux applies every YAML file below it`;
    throw new Failed({
      ...failure,
      toolError: `failed to decode Kubernetes YAML from ${file.path}: ${failure.toolError}`,
      help: failure.help ?? `${why}. If this one is no manifest, add a kustomization.yaml or list it in .sourceignore`,
    });
  }
}
