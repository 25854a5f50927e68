// What the stand-ins of programs share: finding the program, and reading and writing files.

import { posix } from 'node:path';
import type { Redirection } from 'unbash';
import { absentSource, fileSources, NODE_MANIFESTS } from '../../render/applied-sources.ts';
import {
  blankFor,
  hasPlaceholder,
  isOnlyPlaceholders,
  type OutsideNeed,
  PLACEHOLDERS,
  pathInCheckout,
  placeholder,
  readable,
  shellQuoted,
} from '../../render/placeholders.ts';
import { isHttpUrl } from '../../render/remote/url.ts';
import { usualNameOf } from '../../render/shell/programs.ts';
import { textOfWord } from '../../render/shell/words.ts';
import type { ShellEnvironment } from './environment.ts';
import { itemsOfLines, pathsFound } from './items.ts';
import { pastedText, pastedWords, piped } from './paste.ts';
import type { Expander, ProgramCall, Stream } from './transcript.ts';

/** These never run the commands that their arguments name. */
const ONLY_NAMES =
  /^(log|info|warn|error|debug|die|fail|print|msg|gum|grep|brew|apt|snap|man|alias|complete|trap|type|hash|rm|chmod|install|asdf|go)/;
const WRAPPED = /^(kubectl|oc|helm|helmfile|flux|kustomize|talosctl|sops)$/;

function programNameOf(word: string): string {
  const variable = new RegExp(`^${PLACEHOLDERS.source}$`).exec(word)?.[1];
  const name = variable ? /kubectl|helmfile|helm|kustomize|flux/.exec(variable.toLowerCase())?.[0] : undefined;
  return name ?? posix.basename(word).replace(/^microk8s\.|\.exe$|(?<=^helm)\d$/g, '');
}

/** Returns what it prints. */
export function standInFor(call: ProgramCall): string {
  const { transcript, environment, words } = call;
  const name = programNameOf(call.name);
  const run = (program: string, rest: readonly string[], pasted = call.pasted): string => {
    const inner = { ...call, name: program, words: rest, pasted };
    const text = transcript.programs[usualNameOf(program)]?.(inner) ?? transcript.print(inner);
    Object.assign(call, { pasted: inner.pasted, status: inner.status });
    return text;
  };
  transcript.noteDeletion(call.origin, name, words);
  const found = name === 'find' && pathsFound(environment, words);
  if (found) return `${found.join('\n')}\n`;
  if (Object.hasOwn(transcript.programs, usualNameOf(name))) return run(name, words);
  if (call.name.includes('/') && environment.find(call.name) !== undefined) return run('sh', [call.name, ...words]);
  // Such as `timeout 60 kubectl ...`, `k3s kubectl ...` or `doppler run -- helm ...`.
  const at = ONLY_NAMES.test(name) ? -1 : words.findIndex((word) => WRAPPED.test(programNameOf(word)));
  if (at < 0) return filtered(call, `${name} may change what is applied`);
  const [program, rest] = [programNameOf(words[at] ?? ''), words.slice(at + 1)];
  transcript.noteDeletion(call.origin, program, rest);
  return wrappedCalls(call, name, at).reduce((text, each) => text + run(program, ...each), '');
}

/** The arguments of each run of the program at `at`, with its own command line where the wrapper's items are known. */
function wrappedCalls(call: ProgramCall, wrapper: string, at: number): [words: readonly string[], pasted?: string][] {
  const [own, [program = '', ...words]] = [call.words.slice(0, at), call.words.slice(at)];
  if (wrapper !== 'xargs' && wrapper !== 'find') return [[words]];
  const template = words.filter((word) => !/^[;+]$/.test(word));
  const withItem = (item: string): string[] =>
    template.some((word) => word.includes('{}'))
      ? template.map((word) => word.replaceAll('{}', item))
      : [...template, item];
  const isOneByOne = /^(-r )?(-n ?1|-L ?1|-I ?\{\})( -r)?$/.test(own.join(' '));
  const items =
    wrapper === 'find'
      ? own.at(-1) === '-exec' && pathsFound(call.environment, own.slice(0, -1))
      : isOneByOne && itemsOfLines(call.stdin);
  return items
    ? items.map(withItem).map((each) => [each, pastedWords([program, ...each])])
    : [[withItem(blankFor('item'))]];
}

/** A program that is fed manifests is taken to print them. */
export function filtered(
  call: ProgramCall,
  doubt?: string,
  input = call.stdin?.text ?? '',
  onlyCrds?: boolean,
): string {
  const { transcript } = call;
  const isManifests = /apiVersion/.test(input) || transcript.outputsIn(input).some(({ sources }) => sources);
  if (!isManifests) return transcript.print(call);
  const sources = transcript.sourcesIn(input, `the input of ${call.name}`);
  return transcript.print(
    call,
    sources.map((source) => ({ ...source, doubt: source.doubt ?? doubt, onlyCrds: source.onlyCrds ?? onlyCrds })),
  );
}

export function missingFile({ environment }: ProgramCall, written: string): OutsideNeed[] {
  const name = readable((pathInCheckout(environment.folder, written) ?? written).replace(placeholder('HOME'), '~'));
  return /^\/(dev|tmp|proc|etc\/os)/.test(name) || isOnlyPlaceholders(written)
    ? []
    : [{ type: 'file', name: hasPlaceholder(written) ? readable(written.replace(placeholder('HOME'), '~')) : name }];
}

/** The text of a file that a command reads: standard input, one that the script wrote, or one of the repository. */
export function readFile(call: ProgramCall, written: string, recursive = false): string {
  const { transcript, environment, stdin } = call;
  if (written === '-' || written === '/dev/stdin') return stdin?.text ?? blankFor('input');
  const made = transcript.written.get(environment.absolute(written));
  if (made) {
    call.pasted = `${made.pasted}\n${call.pasted}`;
    call.needs.push(...made.needs);
    return made.text;
  }
  if (isHttpUrl(written)) return transcript.print(call, [{ type: 'url', url: written }]);
  const path = environment.find(written);
  if (path === undefined) call.needs.push(...missingFile(call, written));
  return transcript.print(
    call,
    path === undefined ? [absentSource(written)] : fileSources(transcript.tree, path, recursive),
  );
}

export function writeFile(call: ProgramCall, written: string, { text, needs }: Stream, appends = false): void {
  const { transcript, environment } = call;
  call.needs.push(...needs);
  if (NODE_MANIFESTS.test(written))
    transcript.add(call, 'a manifest for the node', transcript.sourcesIn(text, written));
  const path = environment.absolute(written);
  const before = appends ? transcript.written.get(path) : undefined;
  const pasted = before ? `${before.pasted}\n${call.pasted}` : call.pasted;
  transcript.spend(pasted);
  transcript.written.set(path, {
    text: (before?.text ?? '') + text,
    pasted,
    needs: [...(before?.needs ?? []), ...call.needs],
  });
}

/** A call's command line: what feeds it, the variables that are set for it alone, and its words. */
export function pastedCall(
  words: readonly string[],
  settings: readonly string[],
  environment: ShellEnvironment,
  stdin?: Stream,
): string {
  const assignments = settings.map((each) =>
    each.replace(/=(.*)/s, (_, value) => `=${shellQuoted(environment.get(each.split('=')[0] ?? '')?.[0] ?? value)}`),
  );
  const own = [...assignments, pastedWords(words)].join(' ');
  if (!stdin) return own;
  return words.length === 1 && words[0] === 'cat' ? stdin.pasted : piped(stdin.pasted, `| ${own}`);
}

/** What a here-document or a here-string feeds to its command. */
export function inlineInput(redirect: Exclude<Redirection, { type: 'Redirect' }>, expander: Expander): Stream {
  const whole =
    redirect.type === 'HereDoc' ? { parts: redirect.body.parts, value: redirect.body.text } : redirect.target;
  const expanded = textOfWord(whole, expander);
  const text = redirect.operator === '<<-' ? expanded.replace(/^\t+/gm, '') : expanded;
  return { text, pasted: pastedText(text), needs: [] };
}
