// A shell's own commands, and the small programs that scripts use to work out paths and texts.

import { posix } from 'node:path';
import { NODE_MANIFESTS, platformFetchedBy } from '../../render/applied-sources.ts';
import { blankFor, CHECKOUT, hasPlaceholder, placeholder } from '../../render/placeholders.ts';
import { isHttpUrl } from '../../render/remote/url.ts';
import { isShellScript } from '../../render/shell/files.ts';
import { CommandFlags, firstOperandOf } from '../../render/shell/flags.ts';
import { shellArgumentsOf } from '../../render/shell/line.ts';
import { fillJinja } from '../jinja.ts';
import { filtered, readFile, standInFor, writeFile } from '../shell/calls.ts';
import { statusOfTest } from '../shell/conditions.ts';
import { itemsOfLines } from '../shell/items.ts';
import { runOnce } from '../shell/replay.ts';
import { Shell } from '../shell/shell.ts';
import type { Program, ProgramCall, Stream } from '../shell/transcript.ts';

const succeeding =
  (act: (call: ProgramCall) => unknown): Program =>
  (call) => {
    call.status = true;
    const text = act(call);
    return typeof text === 'string' ? text : '';
  };
const ofPath = (change: (path: string, call: ProgramCall) => string): Program =>
  succeeding((call) => `${change(call.words.find((word) => !word.startsWith('-')) ?? '', call)}\n`);
const absolute = ofPath((path, { environment }) => posix.normalize(environment.absolute(path)));

const test: Program = (call) => {
  call.status = statusOfTest(
    call.name === '[' ? call.words.slice(0, -1) : call.words,
    call.environment,
    call.transcript,
  );
  return '';
};

const enter = succeeding(({ environment, words, name }) => {
  if (name === 'pushd')
    environment.put('DIRSTACK', [environment.absolute('.'), ...(environment.get('DIRSTACK') ?? [])]);
  const written = words.findLast((word) => !/^-./.test(word)) ?? '~';
  const target = written === '-' ? (environment.get('OLDPWD')?.[0] ?? '.') : written;
  environment.set('OLDPWD', environment.absolute('.'));
  environment.enter(target);
});

const child: Program = (call) => {
  const { transcript, environment, words, stdin, origin } = call;
  const { script = '', isInline, parameters } = shellArgumentsOf(words);
  const shell = new Shell(
    transcript,
    Object.assign(environment.copy(true), {
      parameters: parameters.includes(blankFor('arguments')) ? undefined : parameters,
    }),
    stdin,
  );
  const platform = platformFetchedBy(stdin?.pasted ?? '');
  if (platform) transcript.add({ ...call, name: platform }, 'install', [{ type: 'platform', name: platform }]);
  if (isInline) return printed(call, shell.run({ text: script, originAt: () => origin }));
  const file = transcript.tree.file(environment.find(script) ?? '');
  if (!file)
    return stdin && !hasPlaceholder(stdin.text.slice(0, 30))
      ? printed(call, new Shell(transcript, shell.environment).run({ text: stdin.text, originAt: () => origin }))
      : undefined;
  if (!isShellScript(file)) return filtered(call, `${file.path} may change what is applied`);
  if (transcript.isObserved || stdin) return printed(call, shell.runFile(file));
  runOnce(transcript, shell.environment, file);
  return '';
};

function printed(call: ProgramCall, output: Stream | undefined): string {
  call.needs.push(...(output?.needs ?? []));
  return output?.text ?? '';
}

/** Runs the command that its last arguments are. */
const wrapper =
  (valued: RegExp): Program =>
  (call) => {
    const { words } = call;
    const at = firstOperandOf(words, valued, /^-|^\w+=/);
    const [name, ...rest] = at < 0 ? [] : words.slice(at);
    if (name === undefined) return '';
    if (call.name === 'command' && at > 0) return `${name}\n`;
    const inner = {
      ...call,
      name,
      words: rest,
      environment: call.name === 'env' ? call.environment.copy() : call.environment,
    };
    for (const [, variable, value] of words.slice(0, at).map((word) => /^(\w+)=(.*)/s.exec(word) ?? []))
      if (variable) inner.environment.export(variable, value);
    const text = standInFor(inner);
    Object.assign(call, { pasted: inner.pasted, status: inner.status });
    return text;
  };

/** The command runs on another machine, whose files we do not have. */
const ssh: Program = (call) => {
  const host = firstOperandOf(call.words, /^-[ioplFJ]$/);
  const { transcript, origin, stdin } = call;
  const text = call.words.slice(host + 1).join(' ');
  const environment = call.environment.copy(true);
  environment.enter('~');
  const before = transcript.commands.length;
  const output = new Shell(transcript, environment, text ? stdin : undefined).run({
    text: text || (stdin?.text ?? ''),
    originAt: () => origin,
  });
  transcript.fold(before, call);
  return printed(call, output);
};

const download: Program = (call) => {
  const url = call.words.find(isHttpUrl);
  if (!url) return undefined;
  const flags = new CommandFlags(
    call.words,
    call.name === 'curl' ? 'o output H X d u w write-out' : 'O output-document',
  );
  const text = call.transcript.print(call, [{ type: 'url', url }]);
  const keepsName = call.name === 'wget' || flags.isOn('O');
  const target =
    (call.name === 'curl' ? flags.last('o', 'output') : flags.last('O', 'output-document')) ??
    (keepsName ? posix.basename(url) : '-');
  if (target !== '-') writeFile(call, target, { text, pasted: call.pasted, needs: [] });
  if (target === '-') return text;
  return flags.last('w', 'write-out') ? undefined : '';
};

const copy: Program = (call) => {
  const paths = call.words.filter((word) => !word.startsWith('-'));
  const target = paths.pop() ?? '';
  const isFound = paths.every(
    (path) => call.environment.find(path) ?? call.transcript.written.has(call.environment.absolute(path)),
  );
  if (isFound || NODE_MANIFESTS.test(target))
    writeFile(call, target, { text: paths.map((path) => readFile(call, path)).join(''), pasted: '', needs: [] });
  return '';
};

const sed: Program = (call) => {
  const flags = new CommandFlags(call.words, 'e expression f');
  const files = flags.positional.slice(flags.last('e', 'expression', 'f') === undefined ? 1 : 0);
  if (flags.isOn('i', 'in-place')) return '';
  const input = files.length > 0 ? files.map((file) => readFile(call, file)).join('') : call.stdin?.text;
  return filtered(call, undefined, input);
};

/** Fills in a template's variables, and leaves a placeholder for any other expression. */
const template: Program = (call) => {
  const { transcript, environment } = call;
  const file =
    call.name === 'envsubst' ? undefined : call.words.findLast((word) => environment.find(word) !== undefined);
  const input = file ? readFile(call, file) : (call.stdin?.text ?? '');
  const text = transcript.textIn(input);
  if (hasPlaceholder(text) && text === input) return filtered(call, undefined, input);
  if (call.name !== 'envsubst') return fillJinja(text, () => undefined);
  return text.replace(/\$\{(\w+)\}|\$(\w+)/g, (_, braced, bare) => {
    const [value] = environment.get(braced ?? bare) ?? [];
    if (value === undefined) call.needs.push({ type: 'variable', name: braced ?? bare });
    return value ?? placeholder(braced ?? bare);
  });
};

const read: Program = ({ name: program, words, environment }) => {
  for (const name of new CommandFlags(words, program === 'read' ? 'p d t n u' : 'd n').positional)
    environment.set(name, blankFor(name));
  return '';
};

const onePassword: Program = (call) => {
  const { words, needs } = call;
  if (/^(inject|read|run)$/.test(words[0] ?? '')) needs.push({ type: 'login', name: '1Password' });
  if (words[0] === 'inject') return template(call);
  return wrapper(/^$/)({ ...call, words: words.slice(words.indexOf('--') + 1 || words.length) }) || undefined;
};

const passOn: Program = (call) => filtered(call);

export const SHELL_PROGRAMS: Readonly<Record<string, Program>> = {
  ':': succeeding(() => ''),
  true: succeeding(() => ''),
  false: (call) => {
    call.status = false;
    return '';
  },
  '[': test,
  test,
  set: succeeding(({ words, environment }) => {
    if (words[0] === '--') environment.parameters = words.slice(1);
  }),
  shift: succeeding(({ words, environment }) => {
    if (environment.parameters?.length)
      environment.parameters = environment.parameters.slice(Number(words[0] ?? 1) || 1);
  }),
  read,
  mapfile: read,
  readarray: read,
  cd: enter,
  pushd: enter,
  popd: succeeding(({ environment }) => {
    const [top = '.', ...rest] = environment.get('DIRSTACK') ?? [];
    environment.put('DIRSTACK', rest);
    environment.enter(top);
  }),
  pwd: succeeding(({ environment }) => `${environment.absolute('.')}\n`),
  dirname: ofPath((path) => (hasPlaceholder(posix.basename(path)) && !path.includes('/') ? path : posix.dirname(path))),
  basename: ofPath((path, { words }) => posix.basename(path, words[1])),
  realpath: absolute,
  readlink: absolute,
  which: ({ words }) => `${words[0]}\n`,
  mktemp: succeeding(({ transcript }) => {
    const path = `/tmp/file.${transcript.written.size}`;
    transcript.written.set(path, { text: '', pasted: `mkdir -p ${path}`, needs: [] });
    return path;
  }),
  git: ({ words }) => (words.includes('--show-toplevel') ? CHECKOUT : undefined),
  echo: succeeding(({ words }) => `${words.filter((word, index) => index > 0 || !/^-[neE]+$/.test(word)).join(' ')}\n`),
  printf: succeeding(
    ({ words: [format = '', ...values] }) =>
      format.replaceAll('\\n', '\n').replace(/%-?\d*[sdb]/g, () => values.shift() ?? '') + values.join('\n'),
  ),
  sort: (call) => (call.words.length === 0 && itemsOfLines(call.stdin)?.sort().join('\n')) || filtered(call),
  cat: (call) => (call.words.length > 0 ? call.words : ['-']).map((word) => readFile(call, word)).join(''),
  tee: (call) => {
    const { stdin, words } = call;
    for (const word of stdin ? words.filter((each) => !each.startsWith('-')) : [])
      writeFile(call, word, stdin as Stream, words.includes('-a'));
    return stdin?.text;
  },
  cp: copy,
  mv: copy,
  scp: copy,
  curl: download,
  wget: download,
  sed,
  envsubst: template,
  'minijinja-cli': template,
  gomplate: template,
  jinja2: template,
  op: onePassword,
  vals: passOn,
  sh: child,
  bash: child,
  zsh: child,
  sudo: wrapper(/^-[ug]$/),
  env: wrapper(/^-[uC]$/),
  exec: wrapper(/^-a$/),
  command: wrapper(/^$/),
  nohup: wrapper(/^$/),
  ssh,
};
