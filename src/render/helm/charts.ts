import { UnreadableError } from '../../base/errors.ts';
import type { Origin } from '../../repo/source-file.ts';
import { joinPath } from '../../repo/tree.ts';
import type { ChartRequest, ChartResult, Charts, RenderedChart } from '../chart.ts';
import type { Lock } from '../lock/lock.ts';
import type { Absence } from '../pending.ts';
import { answer } from './answer.ts';
import { type ChartRelease, namesOf, type Releases, storableOf, titleOfChart } from './release.ts';
import type { HelmKnowledge, Renderings } from './renderings.ts';
import { asWrapper, fromCatalogue, withDependencies } from './stand-ins.ts';

/** Answers from the best knowledge at hand: helm, the lock file, the catalogue. */
export class ChartKnowledge implements Charts {
  constructor(
    private readonly releases: Releases,
    private readonly renderings: Renderings,
    private readonly lock: Lock,
    private readonly wholeObjects: boolean,
  ) {}

  render(request: ChartRequest): ChartResult {
    try {
      return this.#render(this.releases.of(request));
    } catch (error) {
      if (!(error instanceof UnreadableError)) throw error;
      return { status: 'unseen', ...namesOf(request.chart), why: error.message };
    }
  }

  #render(release: ChartRelease): ChartResult {
    const { request, name, version } = release;
    if (request.chart.type === 'tree' && !release.local)
      return {
        status: 'failed',
        name,
        message: `no chart found at ${titleOfChart(release)}: Chart.yaml file is missing`,
        missing: joinPath(request.chart.path, 'Chart.yaml'),
      };
    const found = this.renderings.of(release);
    if (!found) return { status: 'unseen', name, version, why: 'it is still being rendered' };
    const known: HelmKnowledge =
      'rendering' in found
        ? found
        : {
            name,
            version,
            asks: [],
            served: [],
            rendering: found,
            storable: storableOf(release) && found,
            missing: [],
          };
    const own = answer(request, known, 'helm');
    const [gap] = known.missing;
    const result: ChartResult = gap
      ? { status: 'unseen', name, version, why: gap.why, cause: gap.cause, dependency: gap.dependency.name }
      : own;
    if (this.wholeObjects) return result;

    const locked = this.lock.chart(release, result.status === 'unseen' ? { unseen: result.why } : { value: known });
    if (result.status !== 'unseen') return result;
    if (locked) return answer(request, locked, 'lock');
    // The catalogue must not make a chart look installable that its repository lacks.
    if (found.isAbsent) return { ...result, absentVersion: absentVersionIn(request, found.isAbsent) };
    const standIn = gap
      ? own.status === 'rendered' && withDependencies(request, own, known.missing)
      : standInFor(release, known.version);
    const approximate = standIn && withDoubts(standIn, request);
    if (approximate && !approximate.doubt && !approximate.ignoredValue) return approximate;
    const recorded = this.lock.live.chart(release);
    if (recorded) return answer(request, { ...recorded, storable: recorded.rendering }, 'lock');
    const isRecordable = !!storableOf(release) && (!request.templateOnly || !!request.declaredBy);
    return approximate || { ...result, isRecordable };
  }
}

const absentVersionIn = ({ versionOrigin, origin }: ChartRequest, absence: Absence): Origin | undefined =>
  absence === 'version' ? (versionOrigin ?? origin) : undefined;

/** The user's own chart is never taken for a well-known one of the same name. */
function standInFor(release: ChartRelease, version: string | undefined): RenderedChart | undefined {
  const { request, name, remote } = release;
  if (request.chart.type === 'tree') return asWrapper(release);
  return fromCatalogue(request, { name, version, url: remote?.url, values: request.values });
}

/** Stand-ins hold too little to be patched, and a remote chart's values files cannot be read. */
function withDoubts(chart: RenderedChart, request: ChartRequest): RenderedChart {
  if (chart.doubt) return chart;
  const reshapes = /\$patch|failurePolicy|CustomResourceDefinition|Webhook|\/metadata\/name/.test(
    JSON.stringify(request.postRenderers?.map(({ fields }) => fields) ?? []),
  );
  const files = [...(request.defaultValuesFiles?.paths ?? []), ...(request.valuesFiles?.paths ?? [])];
  const unread = request.chart.type !== 'tree' && files.find((path) => path !== 'values.yaml');
  const doubt = reshapes ? 'a post-renderer changes its objects' : unread && `its ${unread} could not be read`;
  return doubt ? { ...chart, doubt } : chart;
}
