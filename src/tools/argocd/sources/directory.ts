// A plain folder of manifests, read as Argo CD reads it.

import { posix } from 'node:path';
import { matchesGlob } from '../../../base/glob.ts';
import { expandLists, isKubeObject, type Manifest } from '../../../kube/object.ts';
import type { Unseen } from '../../../model/types.ts';
import { isObject, type Json, objectAt, textAt, withValue } from '../../../repo/json.ts';
import type { Origin, SourceFile } from '../../../repo/source-file.ts';
import { walkFiles } from '../../../repo/tree.ts';
import { NOT_VALID, notValid, undiscovered } from '../errors.ts';
import { doubtFromSidecar } from './doubts.ts';
import type { Folder, SourceContext, SourceFailure } from './types.ts';

export function unseenJsonnet(file: SourceFile): Unseen {
  return { what: file.path, why: 'coldstart does not evaluate Jsonnet', origin: { file } };
}

export function readDirectory(job: SourceContext, { tree, path }: Folder): void {
  const { source, output } = job;
  const options = objectAt(source.fields, 'directory');
  const [include, exclude] = [textAt(options, 'include'), textAt(options, 'exclude')];
  for (const each of walkFiles(tree, path, (folder) => options.recurse === true && posix.basename(folder) !== '.git')) {
    const relative = path === '.' ? each : each.slice(path.length + 1);
    if (!/\.(ya?ml|json|jsonnet)$/.test(each)) continue;
    if ((exclude && matchesGlob(exclude, relative)) || (include && !matchesGlob(include, relative))) continue;
    const file = tree.file(each);
    if (!file || file.text.includes('+argocd:skip-file-rendering')) continue;
    output.files.push(file);
    if (each.endsWith('.jsonnet')) output.unseen.push(unseenJsonnet(file));
    else readFile(job, file);
  }
}

/** A YAML file that is no manifest is passed over, unless it held an object earlier or looks like one. */
function readFile(job: SourceContext, file: SourceFile): void {
  const { output } = job;
  const { documents, error } = file.yamlOrJson();
  const stop = documents.findIndex(({ value }) => !textAt(value, 'kind'));
  const read = stop < 0 ? documents : documents.slice(0, stop);
  for (const document of read) {
    for (const { value, origin } of expandLists(document.value, { file, document })) {
      const manifest = manifestOf(value, origin);
      if (manifest) output.manifests.push(manifest);
      else output.failures.push(notAnObject(job, value, origin));
    }
  }
  if (stop < 0 && !error) return;
  const isJson = file.path.endsWith('.json');
  if (read.length === 0 && !isJson && !['apiVersion:', 'kind:', 'metadata:'].every((word) => file.text.includes(word)))
    return;
  const problem = stop < 0 ? `is not valid YAML: ${error?.message}` : 'has a document with no kind';
  output.failures.push({
    message: `${file.path} ${problem}`,
    toolError: `Failed to unmarshal "${posix.basename(file.path)}"`,
    origin: stop < 0 ? { file, offset: error?.offset } : { file, document: documents[stop] },
    help: 'fix the file, or leave it out with directory.exclude',
    doubt: doubtAboutKindless(job, documents[stop]?.value, isJson),
  });
}

function doubtAboutKindless(job: SourceContext, value: Json | undefined, isJson: boolean): string | undefined {
  if (!isJson || value === undefined) return undefined;
  // Newer releases let a JSON file pass if it can be read as an OCI manifest, as nearly any object can.
  return isObject(value) ? 'some releases of Argo CD read past such a file' : doubtFromSidecar(job);
}

const isKustomization = (value: Json): boolean => !!textAt(value, 'apiVersion')?.startsWith('kustomize.config.k8s.io/');

/** A hook may have a `generateName` in place of a name. */
function manifestOf(value: Json, origin: Origin): Manifest | undefined {
  const prefix = textAt(value, 'metadata', 'name') ? undefined : textAt(value, 'metadata', 'generateName');
  const object = prefix ? withValue(value, ['metadata', 'name'], `${prefix}*`) : value;
  return isKubeObject(object) && !isKustomization(object) ? { object, origin } : undefined;
}

function notAnObject({ source }: SourceContext, value: Json, origin: Origin): SourceFailure {
  const { path } = origin.file;
  const kind = textAt(value, 'kind');
  if (!isKustomization(value)) {
    const field = textAt(value, 'apiVersion') ? 'metadata.name' : 'apiVersion';
    return {
      message: `a ${kind} in ${path} has no ${field}`,
      toolError: NOT_VALID,
      isBare: true,
      origin,
      help: 'complete it, or leave the file out with directory.exclude',
    };
  }
  const isForced = isObject(source.fields.directory);
  return {
    message: `${path} is a kustomization file, which is read here as a manifest`,
    toolError: notValid(
      `... ${undiscovered(`kustomize.config.k8s.io/${kind === 'Component' ? 'v1alpha1' : 'v1beta1'}`)}`,
    ),
    origin,
    isBare: true,
    related: isForced ? [{ label: 'this makes the source a plain directory', origin: source.at('directory') }] : [],
    cause: 'Kustomize does not run on a plain directory, at its top or below.',
    help: 'replace the directory block by a path to a folder with a kustomization.yaml, so that Kustomize builds it',
  };
}
