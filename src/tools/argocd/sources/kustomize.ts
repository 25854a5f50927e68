import { splitReference } from '../../../base/reference.ts';
import type { BuildRequest, ExtraField } from '../../../render/kustomize/types.ts';
import { mayGenerateObjects } from '../../../render/shell/files.ts';
import { type Json, listAt, objectAt, textsAt, valueAt } from '../../../repo/json.ts';
import { joinPath } from '../../../repo/tree.ts';
import type { Source } from '../api.ts';
import type { Folder, SourceContext, SourceFailure } from './types.ts';

/** The fields of a source's `kustomize` block that a kustomization has under the same name. */
const COPIED = ['namePrefix', 'nameSuffix', 'namespace', 'commonAnnotations', 'commonLabels', 'patches', 'components'];

export function renderKustomizeSource(job: SourceContext, folder: Folder): void {
  const { settings, source, output } = job;
  const options = settings.get('argocd-cm', 'kustomize.buildOptions')?.text;
  const listed = textsAt(source.fields, 'kustomize', 'apiVersions');
  const helmApis = listed.length > 0 ? listed : job.apis;
  const flags = { ...flagsOf(options ?? ''), helmApis, extra: extraFields(source, folder) };
  const failure = buildFolder(job, folder, flags);
  if (!failure) return;
  const isFlagMissing = /--enable-helm|is not in or below/.test(failure.toolError);
  if (!isFlagMissing) {
    output.failures.push(failure);
    return;
  }
  // Argo CD's settings are often kept elsewhere, so the build is judged with the flags that it needs.
  const flag = failure.toolError.includes('--enable-helm') ? '--enable-helm' : '--load-restrictor LoadRestrictionsNone';
  const isKnown =
    settings.maps.some(({ name }) => name === 'argocd-cm') &&
    !settings.matching('argocd-cm', (key) => key.startsWith('kustomize.buildOptions.')).length &&
    !isSetByProgram(job, flag);
  const next = buildFolder(job, folder, { ...flags, enableHelm: true, unrestricted: true });
  if (next) output.failures.push(next);
  else if (isKnown) output.failures.push({ ...failure, help: `add ${flag} to kustomize.buildOptions in argocd-cm` });
}

const maySetOptions = (path: string): boolean => mayGenerateObjects(path) || /\.(tpl|tmpl|gotmpl|sh)$/.test(path);

/** Terraform, Jsonnet or a template may give Argo CD the flag, over the settings that we can read. */
function isSetByProgram({ workspace }: SourceContext, flag: string): boolean {
  return workspace.survey
    .mentioning('buildOptions', maySetOptions)
    .some(({ text }) => (flag === '--enable-helm' ? flagsOf(text).enableHelm : text.includes('--load-restrictor')));
}

export function flagsOf(options: string): Pick<BuildRequest, 'enableHelm' | 'unrestricted'> {
  return {
    // Kustomize switches Helm on along with its plugins.
    enableHelm: /--enable[-_](helm|alpha[-_]plugins)(?!=false)/.test(options),
    unrestricted: /LoadRestrictionsNone|restrictor[ =]none/.test(options),
  };
}

/** Adds a build to the output, or returns why it fails. */
export function buildFolder(
  { workspace, source, output }: SourceContext,
  { tree, path }: Folder,
  options: Pick<BuildRequest, 'enableHelm' | 'helmApis' | 'unrestricted' | 'extra'>,
): SourceFailure | undefined {
  const origin = source.at('path');
  const build = workspace.kustomize.build({ tree, directory: path, flavour: 'kustomize', origin, ...options });
  return output.addBuild(build, path, origin);
}

/** Argo CD writes these fields of the source into the top kustomization. */
function extraFields({ fields, at }: Source, { tree, path }: Folder): ExtraField[] {
  const options = objectAt(fields, 'kustomize');
  const isThere = (component: string): boolean =>
    options.ignoreMissingComponents !== true || !!tree.list(joinPath(path, component));
  const values: Record<string, Json | undefined> = {
    ...Object.fromEntries(COPIED.map((field) => [field, options[field]])),
    components: textsAt(options, 'components').filter(isThere),
    images: textsAt(options, 'images').map(imageOf),
    replicas: listAt(options, 'replicas').map((each) => ({
      ...objectAt(each),
      count: Number(valueAt(each, 'count')) || 0,
    })),
    commonLabels: options.labelWithoutSelector === true ? undefined : options.commonLabels,
  };
  return Object.entries(values)
    .filter(([, value]) => value && (!Array.isArray(value) || value.length > 0))
    .map(([field, value]) => ({ field, value, origin: at('kustomize', field) }));
}

/** `[name=]image[:tag][@digest]` */
function imageOf(text: string): Json {
  const equals = text.indexOf('=');
  const { repository, tag, digest } = splitReference(text.slice(equals + 1));
  return {
    name: equals < 0 ? repository : text.slice(0, equals),
    ...(equals >= 0 && { newName: repository }),
    ...(tag && { newTag: tag }),
    ...(digest && { digest }),
  };
}
