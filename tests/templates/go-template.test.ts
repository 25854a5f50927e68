import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { APPLICATION_SET_FUNCTIONS, evaluateTemplate } from '../../src/render/template/index.ts';
import { whyUnknown } from '../../src/render/template/unknown.ts';
import type { Json } from '../../src/repo/json.ts';
import { program } from '../support/programs.ts';
import { folderWith } from '../support/scratch.ts';
import { awkwardData } from './awkward-data.ts';

const helm = program('helm3');
const DATA = {
  s: 'Hello, "big" world',
  e: '',
  n: 3,
  big: 12345678,
  f: 0.00001234,
  t: true,
  no: false,
  l: ['b', 'a', 2, null, 'a', ''],
  none: [],
  m: { z: 1, a: { b: 'c', off: false }, k: [1] },
  o: { z: 0, a: { b: '', off: true, x: 1 }, w: 'new' },
};
// Argo CD prints YAML as Helm does.
const ours = (source: string, data: Json = DATA) =>
  evaluateTemplate(source, data, { functions: APPLICATION_SET_FUNCTIONS, missingKey: 'zero' });

/** What Helm makes of each source, on a fresh copy of its data; undefined if any of them fails. */
function real(cases: { source: string; data?: Json }[]) {
  const call = (index: number) =>
    `#={{ include "case${index}" (index .Values.data ${index} | fromJson) | replace "<no value>" "<nothing>" | b64enc }}\n`;
  const chart = folderWith({
    'Chart.yaml': 'apiVersion: v2\nname: probe\nversion: 1.0.0\n',
    'values.yaml': JSON.stringify({ data: cases.map(({ data = DATA }) => JSON.stringify(data)) }),
    'templates/_cases.tpl': cases.map(({ source }, index) => `{{ define "case${index}" }}${source}{{ end }}`).join(''),
    'templates/out.yaml': `a: b\n${cases.map((_, index) => call(index)).join('')}`,
  });
  const { stdout, stderr, status } = spawnSync(helm, ['template', chart], { encoding: 'utf8', maxBuffer: 1e8 });
  const texts = [...stdout.matchAll(/^#=(.*)/gm)].map(([, text]) => Buffer.from(text, 'base64').toString());
  return {
    failure: status === 0 ? '' : stderr,
    texts: texts.map((text) => text.replaceAll('<nothing>', '<no value>')),
  };
}

function expectSame(cases: { source: string; data?: Json }[]) {
  const { failure, texts } = real(cases);
  expect(failure).toBe('');
  const compared = cases.map(({ source, data }, index) => ({ source, ours: ours(source, data), go: texts[index] }));
  expect(compared.filter(({ ours, go }) => !('text' in ours) || ours.text !== go).slice(0, 12)).toEqual([]);
}

const SOURCES = String.raw`
{{ . }} {{ .missing }} {{ .big }} {{ 1e6 }} {{ 100000.0 }} {{ -0x1F }} {{ 017 }} {{ 'a' }} {{ "\t\u00e9\x41\101" }}
a  {{- /* note */ -}}  b {{- 3 -}} c {{-3}} {{/* x */}} {{ "}}" }}
{{ if .e }}1{{ else if .none }}2{{ else if .m }}3{{ else }}4{{ end }}{{ with .e }}5{{ else with .m.a }}{{ .b }}{{ $.n }}{{ end }}
{{ range $k, $v := .m }}{{ $k }}={{ $v }};{{ end }}{{ range .none }}x{{ else }}none{{ end }}{{ range $i := 3 }}{{ $i }}{{ end }}
{{ range $i, $v := .l }}{{ if eq $i 1 }}{{ continue }}{{ end }}{{ if gt $i 3 }}{{ break }}{{ end }}{{ $v }}{{ end }}
{{ $a := 1 }}{{ if true }}{{ $a = 2 }}{{ $a := 3 }}{{ end }}{{ $a }}{{ (.m.a).b }}{{ (index .m "a").b }}{{ (.nope).b }}
{{ and 1 0 (fail "x") }}{{ or 0 "" "z" (fail "x") }}{{ .e | or 0 }}{{ eq .missing "a" }}{{ eq 1 2 1 }}
{{ printf "%s|%5d|%-5s|%05d|%q|%v|%t|%.2f|%x|%d|%s|%s|%.3s|%%" .s 42 "a" -42 .s .m .t 3.14159 255 .n 1 .missing .s }}
{{ $d := dict "a" 1 }}{{ $_ := set $d "b" (list 1 2) }}{{ $_ := unset $d "a" }}{{ toPrettyJson $d }}{{ toJson "<&>" }}
{{ merge .o .m }}
{{ $é := dict "ü" 1 }}{{ $é.ü }}
{{ mergeOverwrite .m .o }} {{ dig "a" "b" "d" .m }} {{ dig "a" "q" "d" .m }} {{ keys .m | sortAlpha }}
{{ regexReplaceAll "(l+)(?P<v>o)" .s "$v$1x$$" }} {{ regexReplaceAll "l*" .s "-" }} {{ regexSplit "[ ,]+" .s -1 }}
{{ (fromYaml "a: [1, yes]").a }} {{ fromYamlArray "- a" }} {{ fromJson "{\"a\":1000000}" }} {{ "aGk=" | b64dec }}
{{ camelcase "ab_cd" }} {{ kebabcase "ab cd" }} {{ snakecase "ab-cd" }} {{ untilStep 7 0 -3 }}`
  .trim()
  .split('\n');

const FUNCTIONS =
  `not eq ne lt le gt ge len index print println urlquery upper lower title nospace trim trimAll trimPrefix
  trimSuffix contains hasPrefix hasSuffix replace repeat substr trunc indent nindent quote squote cat toString toStrings join
  sortAlpha splitList split base dir ext clean isAbs b64enc sha1sum sha256sum adler32sum regexMatch regexFind regexFindAll
  regexSplit regexReplaceAll list first last rest initial append prepend concat reverse compact uniq without has dict get hasKey
  pick omit pluck dig merge mergeOverwrite deepCopy deepEqual int int64 float64 atoi add add1 sub div mod mul max min floor ceil
  until default empty coalesce all any ternary kindOf kindIs toJson toRawJson toYaml and or`.split(/\s+/);
const ARGUMENTS =
  '.s .e .n .f .t .no .l .none .m .o .missing 0 2 -3 30 "a" "l" "12" "a/../b.c/" "/" nil (add 1 1)'.split(/ (?!1)/);

describe.skipIf(!helm)('against Go, in helm', () => {
  test('the language', () => expectSame(SOURCES.map((source) => ({ source }))));

  test('every call that we answer', () => {
    const call = fc.tuple(
      fc.constantFrom(...FUNCTIONS),
      fc.array(fc.constantFrom(...ARGUMENTS), { minLength: 1, maxLength: 3 }),
    );
    const sources = fc
      .sample(call, { seed: 1, numRuns: 30_000 })
      .map(([name, values]) => `{{ $r := ${name} ${values.join(' ')} }}{{ $r }} {{ toJson $r }} {{ kindOf $r }}`);
    const answered = [...new Set(sources)].filter((source) => 'text' in ours(source));
    expect(answered.length).toBeGreaterThan(3000);
    expectSame(answered.map((source) => ({ source })));
  });

  test('toYaml', () => expectSame(awkwardData(1500).map((data) => ({ source: '{{ toYaml . }}', data }))));

  test.each([
    '{{ .s.x }}',
    '{{ upper .n }}',
    '{{ eq .n 3 }}',
    '{{ until (add 1 2) }}',
    '{{ index .l 9 }}',
    '{{ range .s }}{{ end }}',
    '{{ $x }}',
    '{{ if }}{{ end }}',
    '{{ break }}',
    '{{ 1 | 2 }}',
    '{{ .a-b }}',
    '{{ .é€ }}',
    '{{ nil }}',
  ])('%s fails in both', (source) => {
    expect(real([{ source }]).failure).not.toBe('');
    expect(ours(source)).toHaveProperty('error');
  });
});

test('definitions, blocks and delimiters', () => {
  const source = '<< define "a" >>[<< . >>]<< end >><< template "a" .n >><< block "b" .s >><< len . >><< end >>{{}}';
  expect(evaluateTemplate(source, DATA, { delimiters: ['<<', '>>'] })).toEqual({ text: '[3]18{{}}' });
});

test('missing keys', () => {
  expect(evaluateTemplate('{{ .a.b }}', {})).toEqual({ text: '<no value>' });
  expect(evaluateTemplate('{{ .a.b }}', {}, { missingKey: 'zero' })).toHaveProperty('error');
  expect(evaluateTemplate('x {{ .a }}', {}, { missingKey: 'error' })).toEqual({
    error: 'map has no entry for key "a"',
    offset: 2,
  });
});

test("Argo CD's names", () => {
  expect(
    ours('{{ normalize "_Feat/A_b." }} {{ slugify 9 "One two & three" }} {{ slugify 5 false "One two" }}'),
  ).toEqual({
    text: 'feat-a-b one-two one-t',
  });
});

test('a partial evaluation loses only what it must', () => {
  const result = evaluateTemplate('{{ .n }} {{ now | upper | quote }}', DATA, { partial: true });
  expect(whyUnknown('text' in result && result.text.startsWith('3 ') && result.text)).toContain('now');
  expect(evaluateTemplate('{{ if now }}{{ end }}', DATA, { partial: true })).toHaveProperty('declined');
});

test.each([
  '{{ randAlpha 3 }}',
  '{{ if false }}{{ neverHeardOf }}{{ end }}',
  '{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}',
  '{{ range 99999 }}{{ range 99999 }}{{ end }}{{ end }}',
  '{{ repeat 999999999 "ab" }}',
  '{{ $a := "x" }}{{ range 99 }}{{ $a = print $a $a }}{{ end }}',
  '{{ $a := list }}{{ range 99 }}{{ $a = list $a $a }}{{ end }}{{ $a }}',
  '{{ $a := dict }}{{ set $a "a" $a | toYaml }}',
  `{{ ${'('.repeat(201)} }}`,
])('%s declines', (source) => expect(ours(source)).toHaveProperty('declined'));

test('any source gives a result', () => {
  const words =
    '{{ }} {{ }} {{- -}} if else end range with define template block $a := = , | ( ) . " ` /* */ \\ 1e 0x'.split(' ');
  const source = fc.array(fc.constantFrom(...words, ...words, ...ARGUMENTS, 'print', 'set', 'merge'), {
    maxLength: 14,
  });
  for (const parts of fc.sample(source, { seed: 1, numRuns: 10_000 })) {
    expect(['text', 'error', 'declined']).toContain(Object.keys(ours(`{{ ${parts.join(' ')} }}`))[0]);
  }
});
