import type { KubeObject, Manifest } from '../../kube/object.ts';
import { originOf } from '../../kube/object.ts';
import { isOpaque } from '../../kube/opaque.ts';
import type { Defect, Unit } from '../../model/types.ts';
import type { Pending } from '../../render/pending.ts';
import type { FieldPath, Json } from '../../repo/json.ts';
import { itemPathsAt, textAt } from '../../repo/json.ts';
import { expressionSyntaxDefect } from '../../rules/endless-wait.ts';

const condition = (status: string): Json => ({ type: 'Ready', status, observedGeneration: 1 });

/** The statuses that a dependency passes through: untouched, failing, ready. */
const STATUSES: Json[] = [
  { observedGeneration: -1 },
  { observedGeneration: 1, conditions: [condition('False')] },
  { observedGeneration: 1, conditions: [condition('True')] },
];

/**
 * What a `readyExpr` waits for, found by evaluating it on the manifests. `exists` also stands for an expression that
 * we cannot evaluate, since that proves neither an order nor a cycle.
 */
export function meaningOf(
  pending: Pending,
  expression: string,
  self: KubeObject,
  dependency?: KubeObject,
): 'exists' | 'ready' | 'never' {
  if (unknownStatusFieldIn(expression)) return 'never';
  const cel = dependency && pending.want('cel', () => import('@marcbachmann/cel-js'));
  if (!cel || !dependency) return 'exists';
  const live = (object: KubeObject, status?: Json): unknown =>
    JSON.parse(JSON.stringify({ ...object, metadata: { ...object.metadata, generation: 1 }, status }), (_, value) =>
      Number.isInteger(value) ? BigInt(value) : value,
    );
  const [untouched, failing, ready] = STATUSES.map((status) => {
    try {
      return cel.evaluate(expression, { self: live(self, STATUSES[0]), dep: live(dependency, status) });
    } catch {
      // Flux keeps waiting on an error, such as a field that is not there yet.
      return undefined;
    }
  });
  if (ready === true) return untouched === true || failing === true ? 'exists' : 'ready';
  return ready === false && !/status|matches|[gG]eneration|uid|Timestamp/.test(expression) ? 'never' : 'exists';
}

/** Every field in the status of a Kustomization or a HelmRelease. */
const STATUS_FIELD =
  /^(conditions|history|inventory|helmChart|storageNamespace|\w*[fF]ailures|(last|observed)[A-Z]\w*)$/;
const STRING_OR_COMMENT =
  /[rR]("""[\s\S]*?"""|'{3}[\s\S]*?'{3}|"[^"\n]*"|'[^'\n]*')|"""[\s\S]*?"""|'{3}[\s\S]*?'{3}|"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'|\/\/.*/g;

const codeOf = (expression: string): string =>
  expression.replace(STRING_OR_COMMENT, (text) => (text.startsWith('//') ? '' : '0'));

/** A status field that no dependency has, where nothing in the expression can get round reading it. */
export function unknownStatusFieldIn(expression: string): string | undefined {
  const code = codeOf(expression);
  if (/\|\||[?!](?!=)|\bhas\(|\.(all|exists\w*|filter|map)\(|\bfalse\b/.test(code)) return undefined;
  const fields = [...code.matchAll(/\bdep\.status\.(\w+)\b(?!\s*\()/g)].map(([, field = '']) => field);
  return fields.find((field) => !STATUS_FIELD.test(field));
}

/** Only what no dialect of CEL allows, since our parser knows less syntax than Flux's. */
function syntaxMistakeIn(expression: string): string | undefined {
  const code = codeOf(expression).replace(/[=!<>]=|&&|\|\|/g, '+');
  const count = (character: string): number => code.split(character).length;
  const stray = /[=&|"']/.exec(code)?.[0];
  if (stray) return `a stray ${stray}`;
  const word = /[\w)\]]\s+(and|or)\s/.exec(code)?.[1];
  if (word) return `"${word}" in place of ${word === 'and' ? '&&' : '||'}`;
  if (/\+\s*$/.test(code)) return 'an operator at its end';
  return ['()', '[]', '{}'].some(([open = '', close = '']) => count(open) !== count(close))
    ? 'unbalanced brackets'
    : undefined;
}

export function expressionDefects(unit: Unit, manifest: Manifest): Defect[] {
  const pathsIn = (list: string, ...fields: string[]): FieldPath[] =>
    itemPathsAt(manifest.object, 'spec', list).flatMap((item) => fields.map((field) => [...item, field]));
  const paths = [
    ...pathsIn('healthCheckExprs', 'current', 'failed', 'inProgress'),
    ...pathsIn('dependsOn', 'readyExpr'),
  ];
  return paths.flatMap((path) => {
    const expression = textAt(manifest.object, ...path);
    const mistake = expression && !isOpaque(expression) && syntaxMistakeIn(expression);
    if (!mistake) return [];
    const defect = expressionSyntaxDefect(unit, originOf(manifest, ...path), mistake);
    return { ...defect, clusterError: `failed to parse the CEL expression '${expression}'` };
  });
}
