import { childrenOf, type FieldPath, isObject, type Json, textAt } from '../../repo/json.ts';
import type { Accumulation } from './accumulation.ts';
import { withField } from './edits.ts';
import { changeAll, type FieldSpec } from './field-specs.ts';
import type { Entry } from './kustomization.ts';
import { isNearlyPlain, searchFor, startsLike, type Test } from './regex.ts';
import { type Resource, textOf } from './resource.ts';

const VERSION = '(:[a-zA-Z0-9_.{}-]*)?(@sha256:[a-zA-Z0-9_.{}-]*)?$';
const ONLY_VERSION = new RegExp(`^${VERSION}`);

/** The name of an image is a regular expression. */
function imageTest(name: string): Test {
  if (!isNearlyPlain(name)) return (image) => searchFor(`^${name}${VERSION}`)(image);
  return (image) => startsLike(image, name) && ONLY_VERSION.test(image.slice(name.length));
}

export function setImages(into: Accumulation, images: readonly Entry[], specs: readonly FieldSpec[]): void {
  if (images.length === 0) return;
  const rules = images.map((entry) => ({ ...entry, matches: imageTest(textOf(entry.value.name)) }));
  into.resources.update((resource) => {
    if (resource.object.kind === 'CustomResourceDefinition') return resource;
    // A field that is found both ways is changed twice, as in Kustomize.
    const paths = containerImages(resource.object, [], []);
    const set = (value: Json, path: FieldPath): Json => {
      paths.push(path);
      return value;
    };
    let result = changeAll(resource, specsFor(resource, specs), { set });
    for (const rule of rules) {
      for (const path of paths) {
        const image = textAt(result.object, ...path);
        if (image !== undefined && rule.matches(image))
          result = withField(result, path, renamed(image, rule), rule.origin);
      }
    }
    return result;
  });
}

/**
 * Since it knows image volumes, Kustomize fails on the names under a PodSecurityPolicy's `volumes`. That kind had left
 * Kubernetes years before, so whoever still has it builds with a Kustomize that does not look there.
 */
function specsFor({ object }: Resource, specs: readonly FieldSpec[]): readonly FieldSpec[] {
  return object.kind === 'PodSecurityPolicy' ? specs.filter(({ path }) => !path?.includes('volumes[]')) : specs;
}

/** Any list called `containers` or `initContainers` counts, at any depth. */
function containerImages(value: Json | undefined, path: FieldPath, found: FieldPath[]): FieldPath[] {
  if (typeof value !== 'object' || value === null) return found;
  const holdsContainers = Array.isArray(value) && (path.at(-1) === 'containers' || path.at(-1) === 'initContainers');
  for (const [key, child] of childrenOf(value)) {
    if (typeof child === 'object') containerImages(child, [...path, key], found);
    if (holdsContainers && isObject(child)) found.push([...path, key, 'image']);
  }
  return found;
}

function renamed(image: string, { value: rule }: Entry): string {
  // A colon before the first slash is a registry's port.
  const start = Math.max(0, image.indexOf('/'));
  const [, path = '', oldTag = '', oldDigest = ''] =
    /^([^:@]*)(?::([^@]*))?(?:@(.*))?$/s.exec(image.slice(start)) ?? [];
  let [tag, digest] = [oldTag, oldDigest];
  if (rule.newTag || rule.digest) [tag, digest] = [textOf(rule.newTag), textOf(rule.digest)];
  else if (rule.tagSuffix) [tag, digest] = [tag + textOf(rule.tagSuffix), ''];
  return `${rule.newName || image.slice(0, start) + path}${tag && `:${tag}`}${digest && `@${digest}`}`;
}
