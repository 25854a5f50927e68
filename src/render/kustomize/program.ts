// Builds what the built-in Kustomize declined with the real program, on a copy of the files that it needs.

import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import pLimit from 'p-limit';
import { groupBy, remember } from '../../base/collections.ts';
import { messageOf } from '../../base/errors.ts';
import { findProgram } from '../../base/find-program.ts';
import { annotationOf, type KubeObject, type Manifest } from '../../kube/object.ts';
import { isCiphertext } from '../../kube/opaque.ts';
import { EVERYWHERE, mayDefineSecret, withSecretPaths } from '../../kube/secret-paths.ts';
import { type JsonObject, textAt } from '../../repo/json.ts';
import { type Origin, SourceFile } from '../../repo/source-file.ts';
import { joinPath } from '../../repo/tree.ts';
import { parseYaml } from '../../repo/yaml.ts';
import type { Obstacle } from '../obstacles.ts';
import { OBSTACLES } from '../obstacles.ts';
import { type Exit, runProgram, withDeadline, withScratch } from '../remote/process.ts';
import { NAMELESS } from './edits.ts';
import { Excerpt } from './excerpt.ts';
import { ORIGIN_ANNOTATION, withoutAnnotations } from './finish.ts';
import type { Scope } from './folder.ts';
import { readResources } from './read.ts';
import type { Resource } from './resource.ts';
import { Failed } from './stop.ts';
import { topKustomization } from './top.ts';
import type { BuildFailure, BuildRequest, BuildResult, BuildTrace } from './types.ts';

const limit = pLimit(4);

/** Only a Kustomize that is years newer than that kind says this. See `images.ts`. */
const IMAGE_VOLUME_IN_POLICY = /volumes\[\]\/image\/reference' of object PodSecurityPolicy\./;

export async function buildWithProgram(scope: Scope, declined: string): Promise<BuildResult> {
  const { request, into } = scope;
  const excerpt = new Excerpt(request.tree);
  const trace = (): BuildTrace => ({
    files: [...new Set([...into.files, ...excerpt.files])],
    kustomizations: [...new Set([...into.kustomizations, ...excerpt.kustomizations])],
  });
  const needs = `${declined} needs the kustomize program`;
  const unseen = (why: string, cause?: Obstacle): BuildResult => ({
    ...trace(),
    status: 'unseen',
    why: `${needs}, but ${why}`,
    cause,
  });
  try {
    const top = topKustomization(scope);
    const metadata = top.texts('buildMetadata').map(({ value }) => value);
    const more: JsonObject = { buildMetadata: [...metadata, 'originAnnotations'] };
    if (request.flavour === 'flux' && !top.map('sortOptions')) more.sortOptions = { order: 'fifo' };
    excerpt.addKustomization(request.directory, top, more);
    const command = findCommand();
    if (!command) return unseen(OBSTACLES.kustomize, 'kustomize');
    const { status, stdout, stderr } = await limit(() => run(command, excerpt, request));
    const origin = top.origin.document ? top.origin : (request.origin ?? top.origin);
    if (status !== 0) {
      const toolError = errorLine(stderr);
      // What we left out may be the cause, and an encrypted file is only decrypted on the cluster.
      const encrypted = [...excerpt.files].some(({ text }) => isCiphertext(text));
      if (!toolError || excerpt.unseen.length > 0 || encrypted || IMAGE_VOLUME_IN_POLICY.test(toolError))
        return unseen(`that failed${toolError && `: ${toolError}`}`);
      return { ...trace(), status: 'failed', failure: { ...explained(toolError, declined), toolError, origin } };
    }
    const printed = readResources(new SourceFile("kustomize's output", () => stdout, true));
    const place = placer(request, origin, metadata.includes('originAnnotations'));
    const secretPaths = mayCopySecret([...trace().files, ...trace().kustomizations]) ? EVERYWHERE : [];
    const manifests = printed.map(({ object }) => withSecretPaths(place(object), secretPaths));
    return { ...trace(), status: 'built', manifests, unseen: excerpt.unseen, charts: [], declined };
  } catch (error) {
    if (error instanceof Failed && !error.failure.origin?.file.external)
      return { ...trace(), status: 'failed', failure: error.failure };
    return unseen(messageOf(error));
  }
}

function explained(toolError: string, declined: string): Pick<BuildFailure, 'message' | 'help' | 'refusedSince'> {
  if (!declined.startsWith(NAMELESS) || !toolError.includes('missing metadata.name'))
    return { message: 'Kustomize cannot build this' };
  return {
    message: `a patch${declined.slice(NAMELESS.length)} leaves an object without metadata.name`,
    help: 'keep metadata.name, which Kustomize needs even where there is a generateName',
    refusedSince: 402,
  };
}

/** The program does not say where it copies a value to. */
function mayCopySecret(files: readonly SourceFile[]): boolean {
  const isClearSecret = (document: string): boolean => mayDefineSecret(document) && !isCiphertext(document);
  return (
    files.some(({ text }) => /\b(replacements|vars)["']?\s*:/.test(text)) &&
    files.some(({ text }) => text.split(/^---/m).some(isClearSecret))
  );
}

function findCommand(): [file: string, verb: string] | undefined {
  const [kustomize, kubectl] = [findProgram('kustomize'), findProgram('kubectl')];
  return kustomize ? [kustomize, 'build'] : kubectl ? [kubectl, 'kustomize'] : undefined;
}

function run([file, verb]: [string, string], { contents }: Excerpt, request: BuildRequest): Promise<Exit> {
  return withScratch(async (folder) => {
    for (const [path, content] of contents) {
      await mkdir(dirname(join(folder, path)), { recursive: true });
      await writeFile(join(folder, path), content);
    }
    const unrestricted = request.flavour === 'flux' || request.unrestricted;
    const args = [verb, '.', ...(unrestricted ? ['--load-restrictor', 'LoadRestrictionsNone'] : [])];
    // With no PATH it can start neither git nor helm.
    const options = { cwd: join(folder, request.directory), env: { PATH: '' } };
    const exit = await withDeadline((signal) => runProgram(file, args, { ...options, signal }));
    return { ...exit, stderr: exit.stderr.replaceAll(`${folder}/`, '').replaceAll(folder, '.') };
  });
}

/** The program quotes whole objects and values in its errors, so the text ends where a quotation could start. */
function errorLine(stderr: string): string {
  const line = /^error: (.*)/im.exec(stderr)?.[1] ?? '';
  const quotation =
    /[{`]|map\[|\[patch:|literal source|for value|node contents|invalid utf8|cannot decode|JsonOp=|Patch=/;
  return line.split(quotation, 1)[0]?.trim() ?? '';
}

/** Finds an object's document through the path that the program notes on it. */
function placer(request: BuildRequest, fallback: Origin, keepsNote: boolean): (object: KubeObject) => Manifest {
  const { tree, directory } = request;
  const byName = new Map<SourceFile, Map<string, Resource[]>>();
  const nameOf = ({ kind, metadata }: KubeObject): string => `${kind} ${metadata.name}`;
  return (printed) => {
    const note = parseYaml(annotationOf(printed, ORIGIN_ANNOTATION) ?? '', 'kubectl').documents[0]?.value;
    const object = keepsNote ? printed : withoutAnnotations(printed, (key) => key === ORIGIN_ANNOTATION);
    const file = tree.file(joinPath(directory, textAt(note, 'path') ?? textAt(note, 'configuredIn') ?? '.'));
    if (!file) return { object, origin: fallback, generated: true };
    const written = textAt(note, 'path') ? readable(file) : [];
    const source =
      remember(byName, file, () => groupBy(written, (each) => nameOf(each.object))).get(nameOf(object))?.[0] ??
      written.find(
        (each) => each.object.kind === object.kind && object.metadata.name.includes(each.object.metadata.name),
      );
    return source ? { object, origin: source.origin } : { object, origin: { file }, generated: true };
  };
}

function readable(file: SourceFile): readonly Resource[] {
  try {
    return readResources(file);
  } catch {
    // This may be the very file that we declined.
    return [];
  }
}
