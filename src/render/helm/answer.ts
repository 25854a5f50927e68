// Turns stored facts into the answer to one request.

import { checksLackingAt } from '../../kube/essence.ts';
import type { KubeObject, Manifest } from '../../kube/object.ts';
import { EVERYWHERE, withSecretPaths } from '../../kube/secret-paths.ts';
import type { Origin, SourceFile } from '../../repo/source-file.ts';
import { isWithin, joinPath } from '../../repo/tree.ts';
import type { ChartRequest, ChartResult, RenderedChart } from '../chart.ts';
import type { Knowledge, ObjectFact, Refused, Rendered, Rendering, RenderingPair } from './facts.ts';
import { kindsWrittenIn } from './questions.ts';

export function answer(
  request: ChartRequest,
  { name, version, rendering, storable }: Knowledge & RenderingPair,
  from: 'helm' | 'lock',
): ChartResult {
  if (rendering.status !== 'rendered') {
    const { status, message, cause, dependency } = rendering;
    if (status === 'unseen') return { status, name, version, why: message, cause, dependency };
    return { status, name, message, origin: originOfFailure(request, rendering) };
  }
  // An object that comes out otherwise without the Secrets' values has been shaped by one.
  const plain =
    storable !== rendering &&
    request.secretPaths?.length &&
    new Set(templatesOf(storable).map(({ object }) => JSON.stringify(object)));
  const manifestOf = ({ object, file, appliedBytes, inspection, doubt }: ObjectFact): Manifest => {
    const source = usersFile(request, file);
    const origin = source ? { file: source, offset: offsetOf(object, source.text) } : request.origin;
    const manifest = {
      object,
      origin,
      generated: true,
      inspection,
      ...(appliedBytes && { appliedBytes }),
      ...(doubt && { doubt }),
    };
    return plain && !plain.has(JSON.stringify(object)) ? withSecretPaths(manifest, EVERYWHERE) : manifest;
  };
  const templates = rendering.templates.map(manifestOf);
  const apis = request.apis ?? [];
  const { requires, doubt = rendering.doubt } = requiredApis(rendering, apis);
  const gated = gatedByApi(rendering, templates, apis);
  const crds = rendering.crds.map(manifestOf);
  return {
    status: 'rendered',
    name,
    version,
    from,
    crds,
    templates,
    gated,
    requires,
    switchedOff: rendering.switchedOff,
    doubt,
    recordBytes: rendering.recordBytes,
    lacksFields: !rendering.essence || undefined,
    unchecked: checksLackingAt(rendering.essence ?? 1),
  };
}

function templatesOf(rendering: Rendering | undefined): readonly ObjectFact[] {
  return rendering?.status === 'rendered' ? rendering.templates : [];
}

/** Any kind of an API version makes that version served. The one that the chart is after speaks for it. */
function apiFor(capability: string, kind: string | undefined, apis: readonly string[]): string | undefined {
  const candidates = apis.filter((api) => isWithin(api, capability)).sort();
  return candidates.find((api) => api === `${capability}/${kind}`) ?? candidates[0];
}

function gatedByApi(
  { gated }: Rendered,
  templates: readonly Manifest[],
  apis: readonly string[],
): RenderedChart['gated'] {
  const byApi = new Map<string, Set<Manifest>>();
  for (const { capability, templates: positions } of gated) {
    const narrower = gated.filter((other) => other.capability !== capability && isWithin(other.capability, capability));
    for (const position of positions.filter((each) => !narrower.some((other) => other.templates.includes(each)))) {
      const manifest = templates[position];
      const api = apiFor(capability, manifest?.object.kind, apis);
      if (manifest && api) byApi.set(api, (byApi.get(api) ?? new Set<Manifest>()).add(manifest));
    }
  }
  return [...byApi].map(([api, manifests]) => ({ api, manifests: [...manifests] }));
}

function requiredApis({ requires }: Rendered, apis: readonly string[]): Pick<RenderedChart, 'requires' | 'doubt'> {
  const narrowest = requires.filter(
    ({ capability }) =>
      !requires.some((other) => other.capability !== capability && isWithin(other.capability, capability)),
  );
  const named = narrowest.map(({ capability, kind, message }) => {
    const own = capability.split('/').length === 3 ? capability : kind && `${capability}/${kind}`;
    return { capability, api: apiFor(capability, kind, apis) ?? own, message };
  });
  const vague = named.find(({ api }) => !api);
  return {
    requires: named.flatMap(({ api, message }) => (api ? [{ api, message }] : [])),
    doubt: vague && `it renders only once ${vague.capability} is served`,
  };
}

function usersFile({ chart }: ChartRequest, file: string | undefined): SourceFile | undefined {
  const source = file && chart.type === 'tree' ? chart.tree.file(joinPath(chart.path, file)) : undefined;
  return source?.external ? undefined : source;
}

/** The line that gives the object's kind; of several, the last before its name. */
function offsetOf({ kind, metadata }: KubeObject, template: string): number {
  const lines = kindsWrittenIn(template).filter((line) => line.kind === kind);
  const names = lines.length > 1 ? [...template.matchAll(/^ {2}name: *["']?([^\s"']+)/gm)] : [];
  const named = lines.find(({ offset }) => names.find(({ index }) => index > offset)?.[1] === metadata.name);
  return (named ?? lines[0])?.offset ?? 0;
}

function originOfFailure(request: ChartRequest, { file, line = 1, postRenderer }: Refused): Origin | undefined {
  if (postRenderer !== undefined) return request.postRenderers?.[postRenderer]?.origin;
  const source = usersFile(request, file);
  const before = source?.text.split('\n', line - 1) ?? [];
  return source && { file: source, offset: before.reduce((sum, text) => sum + text.length + 1, 0) };
}
