// Argo CD's objects as files hold them, before any build. kubectl or Helm applies them, so its YAML rules hold.

import { remember } from '../../base/collections.ts';
import { ifReadable, UnreadableError } from '../../base/errors.ts';
import type { Manifest } from '../../kube/object.ts';
import type { BuildFailure } from '../../render/kustomize/types.ts';
import { syntaxFailure } from '../../render/read-files.ts';
import { manifestsAmong, type Survey } from '../../render/survey.ts';
import { textAt } from '../../repo/json.ts';
import { type SourceFile, textIfReadable } from '../../repo/source-file.ts';
import { isYamlOrJson } from '../../repo/tree.ts';
import type { ParsedYaml, YamlDocument } from '../../repo/yaml.ts';
import { API_VERSION } from './api.ts';
import { embeddedIn } from './embedded.ts';

const KIND = /kind["']? *: *["']?Application(Set)?\b/;
const TOP_KIND = /(^kind|"kind"): *["']?Application(Set)?\b/m;
const SECTION = /(additionalA|a)pplication(set)?s["']? *:/;
/** A template is not YAML yet. */
const TEMPLATE = /\{[{%]|<%|[$%]\{/;

const mentions = new WeakMap<Survey, SourceFile[]>();
const objects = new WeakMap<SourceFile, Manifest[]>();

export const namesDeployer = (file: SourceFile): boolean => KIND.test(textIfReadable(file));

/** The files whose text can hold an Application or ApplicationSet, whole or as chart values. None is parsed. */
export function filesWithDeployers(survey: Survey): SourceFile[] {
  return remember(mentions, survey, () =>
    survey
      .mentioning('pplication', isYamlOrJson)
      .filter(({ text }) =>
        text.includes('destination')
          ? KIND.test(text) || SECTION.test(text)
          : text.includes(API_VERSION) && KIND.test(text),
      ),
  );
}

function parsed(file: SourceFile): ParsedYaml & { readonly unreadable?: string } {
  try {
    return file.yamlOrJson();
  } catch (error) {
    if (error instanceof UnreadableError) return { documents: [], unreadable: error.message };
    throw error;
  }
}

export const documentsOf = (file: SourceFile): readonly YamlDocument[] => parsed(file).documents;

export const whyUnreadable = (file: SourceFile): string | undefined => parsed(file).unreadable;

/** The objects in a file, whole or inside chart values. */
export function objectsIn(file: SourceFile): Manifest[] {
  const mayHoldValues = ({ value }: YamlDocument): boolean =>
    !textAt(value, 'apiVersion')?.startsWith('argoproj.io/') &&
    !/^CustomResourceDefinition$|List$/.test(textAt(value, 'kind') ?? '');
  return remember(objects, file, () => [
    ...manifestsAmong(documentsOf(file), file),
    ...(/(destination|sourceRepos)["']? *:/.test(textIfReadable(file)) ? documentsOf(file) : [])
      .filter(mayHoldValues)
      .flatMap((document) => [...embeddedIn(document.value, { file, document })]),
  ]);
}

/** Why a file that may hold an Application does not parse. Only a `failure` stops kubectl too. */
export function faultOf(file: SourceFile): { readonly why: string; readonly failure?: BuildFailure } | undefined {
  const text = ifReadable(() => file.text);
  if (text !== undefined && (!text.includes(API_VERSION) || !TOP_KIND.test(text) || TEMPLATE.test(text)))
    return undefined;
  const { error, unreadable } = parsed(file);
  if (!error) return unreadable ? { why: unreadable } : undefined;
  const failure = syntaxFailure(file, error, `error parsing ${file.path}`);
  return { why: failure.message, failure };
}
