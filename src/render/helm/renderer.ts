// The slow half of rendering, which a run with a warm cache never loads.

import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import { messageOf } from '../../base/errors.ts';
import { sha256 } from '../../base/sha256.ts';
import { essenceOfResource } from '../../catalog/resource-essence.ts';
import { ESSENCE_LEVEL } from '../../kube/essence.ts';
import { withNotes } from '../../kube/notes.ts';
import { isOpaque } from '../../kube/opaque.ts';
import { inspect, secretValuesIn } from '../../kube/schema/inspect.ts';
import { withheldKeys } from '../../kube/secret-paths.ts';
import { ANNOTATION_LIMIT, appliedBytes } from '../../kube/size.ts';
import type { FieldPath, JsonObject } from '../../repo/json.ts';
import { decodeText } from '../../repo/source-file.ts';
import { digestOf } from '../cache/digest.ts';
import type { Downloads } from '../remote/downloads.ts';
import { withScratch } from '../remote/process.ts';
import { type Assembly, assemble, shortfallIn, versionOf } from './assemble.ts';
import { type Chart, chartsIn, defaultValuesOf, fileOf } from './chart.ts';
import { type Explored, Explorer, type Rejected } from './explore.ts';
import type { ChartFacts, ObjectFact, Refused, Rendering } from './facts.ts';
import { Helm, type Printed } from './helm.ts';
import { postRender } from './post-render.ts';
import { type Questions, questionsOf } from './questions.ts';
import { oversizedRecord } from './record-size.ts';
import { type ChartRelease, storableOf } from './release.ts';
import { doubtAboutSwitches, findSwitchedOff } from './switches.ts';
import { MissingValuesFile, valuesOf } from './values.ts';

export interface Prepared extends Assembly {
  readonly facts: ChartFacts;
  /** A digest of every file that helm gets. */
  readonly content: string;
  readonly questions: Questions;
  /** `values` with markers for those from Secrets. Absent if nothing of the release may be stored. */
  readonly storableValues?: JsonObject;
}

const inTurn = pLimit(Math.min(8, availableParallelism()));
const LONGEST_MESSAGE = 1000;

export async function prepare(release: ChartRelease, downloads: Downloads): Promise<Prepared | Refused> {
  try {
    const assembly = await assemble(release, downloads);
    const { chart, values } = assembly;
    const storable = storableOf(release);
    const withheld =
      storable === release ? values : storable && valuesOf(storable, (path) => assembly.ownFiles.get(path)).values;
    const storableValues = withheld && withheldKeys(withheld, unnamedIn(chart, release.request.secretKeys));
    const questions = questionsOf(chart, storableValues ?? values, !!release.request.templateOnly);
    const files = [...chartsIn(chart)].map(([each]) => [...each.files].map(([path, bytes]) => [path, sha256(bytes)]));
    const facts = { name: chart.name || release.name, version: versionOf(chart), asks: questions.asks };
    return { ...assembly, facts, questions, storableValues, content: digestOf(files) };
  } catch (error) {
    return {
      status: error instanceof MissingValuesFile ? 'failed' : 'unseen',
      message: release.mask(messageOf(error)),
      ...shortfallIn(error),
    };
  }
}

/** A key that a chart does not name is no setting of it, but data, such as a user's name in a map of passwords. */
function unnamedIn(chart: Chart, keys: readonly FieldPath[] = []): FieldPath[] {
  if (keys.length === 0) return [];
  const texts = [...chartsIn(chart)].flatMap(([{ files }]) => [...files.values()].map(decodeText));
  const words = new Set(['global', ...texts.flatMap((text) => text.split(/[^\w-]+/))]);
  return keys.filter((path) =>
    String(path.at(-1))
      .split(/[^\w-]+/)
      .some((word) => word && !words.has(word)),
  );
}

/** Throws where helm could not be run to its end, which says nothing about the chart. */
export function render(
  release: ChartRelease,
  prepared: Prepared,
  served: readonly string[],
  whole: boolean,
): Promise<Rendering> {
  const { chart, values, questions } = prepared;
  const { request } = release;
  const work = async (scratch: string): Promise<Rendering> => {
    const explorer = new Explorer(new Helm(chart, request, scratch), questions, values, request.kubeVersion);
    const explored = await explorer.explore(served);
    if (!('error' in explored)) return factsOf(explored, prepared, release, whole);
    return refusal({ ...explored, excuse: explored.excuse ?? prepared.gap }, chart, release);
  };
  return inTurn(() => withScratch(work));
}

async function factsOf(
  explored: Explored,
  { chart, values }: Prepared,
  release: ChartRelease,
  whole: boolean,
): Promise<Rendering> {
  const templates = postRender(
    explored.objects.filter(({ inCrds }) => !inCrds),
    release.request.postRenderers ?? [],
  );
  if ('status' in templates)
    return {
      ...templates,
      status: isOpaque(values) ? 'unseen' : templates.status,
      message: shorten(templates.message, release),
    };
  const siblings = [...templates.values()];
  const secrets = secretValuesIn(siblings);
  const factOf = ({ object, source, repeatedKeys }: Printed): ObjectFact => {
    const bytes = whole ? 0 : appliedBytes(object);
    return {
      object: whole ? object : essenceOfResource(withNotes(object, siblings)),
      file: fileOf(chart, source),
      inspection: inspect(object, release.request.postRenderers?.length ? [] : repeatedKeys, secrets),
      appliedBytes: bytes > ANNOTATION_LIMIT / 2 ? bytes : undefined,
    };
  };
  const positions = new Map([...templates.keys()].map((printed, index) => [printed, index]));
  const defaults = defaultValuesOf(chart);
  return {
    status: 'rendered',
    crds: explored.objects.filter(({ inCrds }) => inCrds).map(factOf),
    templates: [...templates].map(([printed, object]) => factOf({ ...printed, object })),
    gated: explored.gated.map(({ capability, objects }) => ({
      capability,
      templates: objects.flatMap((printed) => positions.get(printed) ?? []),
    })),
    requires: explored.requires.map((each) => ({ ...each, message: shorten(each.message, release) })),
    switchedOff: await findSwitchedOff(explored, defaults, values),
    doubt: explored.doubt ?? doubtAboutSwitches(defaults, values),
    recordBytes: oversizedRecord(chart, siblings),
    essence: ESSENCE_LEVEL,
  };
}

function refusal({ error, excuse }: Rejected, chart: Chart, release: ChartRelease): Refused {
  const message = shorten(error, release);
  if (excuse) return { status: 'unseen', message: `${excuse}, and here helm says: ${message}` };
  const [, source, line] = /([^\s("]+\/templates\/[^\s:")]+)(?::(\d+))?/.exec(error) ?? [];
  return { status: 'failed', message, file: source && fileOf(chart, source), line: line ? Number(line) : undefined };
}

function shorten(message: string, { mask }: ChartRelease): string {
  const clean = mask(message);
  return clean.length > LONGEST_MESSAGE ? `${clean.slice(0, LONGEST_MESSAGE)}...` : clean;
}
