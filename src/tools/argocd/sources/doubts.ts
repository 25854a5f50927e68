// Why a source that fails as it is written may be another on the cluster.

import { looksLikePlaceholder } from '../../../kube/schema/violation.ts';
import { filesMentioning, isInstructions } from '../../../render/shell/files.ts';
import { textAt, textsAt } from '../../../repo/json.ts';
import { isYaml } from '../../../repo/tree.ts';
import { doubtAboutRevision } from '../../outside-input.ts';
import { revisionOf, sourcesOf } from '../api.ts';
import type { SourceContext } from './types.ts';

/** What an empty value leaves of a path, as in `apps//web` or `values-.yaml`. */
const HOLE = /\/\/|[-_]([./]|$)|(^|\/)\.ya?ml$|<no value>/;

/** A sidecar whose plugin is not declared has it in its image, with discovery rules that may claim a source of no type. */
export function doubtFromSidecar({ workspace, settings, source }: SourceContext): string | undefined {
  if (source.fields.directory || settings.plugins.length > 0) return undefined;
  const sidecar = workspace.survey
    .mentioning('argocd-cmp-server', isYaml)
    .find(({ text }) => /^[^#\n]*\/var\/run\/argocd\/argocd-cmp-server/m.test(text));
  return sidecar && `the plugin in ${sidecar.path} is built into an image, and this file may be its input`;
}

export function doubtAboutSource(job: SourceContext): string | undefined {
  const { workspace, checkout, application, source } = job;
  const { fields } = source;
  const valueFiles = textsAt(fields, 'helm', 'valueFiles').filter((path) => !path.includes('://'));
  // `$name` stands for another source, and Argo CD fills in its own variables.
  const paths = [textAt(fields, 'path') ?? '', ...valueFiles].map((path) =>
    path.replace(/^\$[\w-]+\/+|\$\{?ARGOCD_\w+\}?/g, 'x'),
  );
  const isBlank = !textAt(fields, 'repoURL') || !(textAt(fields, 'path') || fields.chart || fields.ref);
  if (application.generated && (isBlank || paths.some((path) => HOLE.test(path))))
    return 'its template lacks a value, which may be passed from outside';
  if (paths.some(looksLikePlaceholder)) return 'its source holds a placeholder, which something may replace';
  const setter = filesMentioning(workspace, 'argocd app set', isInstructions).find(({ text }) =>
    text.includes(`argocd app set ${application.object.metadata.name} `),
  );
  if (setter) return `${setter.path} changes its source`;
  const lenders = sourcesOf(application)
    .map((each) => each.fields)
    .filter((each) => valueFiles.some((path) => path.startsWith(`$${textAt(each, 'ref')}/`)));
  return [fields, ...lenders]
    .filter((each) => checkout.is(each))
    .map((each) => doubtAboutRevision(workspace, revisionOf(each)))
    .find(Boolean);
}
