import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { LIMITS } from '../../src/base/limits.ts';
import { PLATFORMS } from '../../src/catalog/platforms/index.ts';
import { parseConfig } from '../../src/repo/config-schema.ts';
import { ALL_RULES } from '../../src/rules/index.ts';
import { checkJson, checkoutOf } from '../support/cases.ts';
import { CLI, coldstart, run } from '../support/cli.ts';
import { cluster, kustomization } from '../support/repos.ts';

const PAGES = ['README.md', ...readdirSync('docs').flatMap((name) => (name.endsWith('.md') ? join('docs', name) : []))];
const textOf = (page: string) => readFileSync(page, 'utf8');
const blocksIn = (page: string, language: string) =>
  [...textOf(page).matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, 'gms'))].map(([, block]) => block);
const linesOf = (text: string) => text.trimEnd().split('\n');

describe('the README', () => {
  const outputOf = async (command: RegExp) =>
    (await coldstart(command.exec(textOf('README.md'))[1].trim().split(' '))).stdout;

  it('shows lines of the real finding and of its real repair', async () => {
    expect(linesOf(await outputOf(/node dist\/cli.js (check[^#]+)/))).toEqual(
      expect.arrayContaining(linesOf(blocksIn('README.md', 'text')[0])),
    );
    expect(linesOf(await outputOf(/node dist\/cli.js (fix[^`]+)/))).toEqual(
      expect.arrayContaining(linesOf(blocksIn('README.md', 'diff')[0])),
    );
  });

  it('lists every page', () => {
    expect(PAGES.slice(1).filter((page) => !textOf('README.md').includes(`(${page})`))).toEqual([]);
  });
});

it('the first-install page takes the example from stuck to clean', async () => {
  const cwd = checkoutOf('examples/postgres');
  const prelude = 'coldstart() { "$NODE" "$CLI" "$@" --offline; };';
  const statuses = [];
  for (const line of blocksIn('docs/first-install.md', 'sh').flatMap(linesOf)) {
    statuses.push((await run('bash', ['-c', prelude + line], { cwd, env: { NODE: process.execPath, CLI } })).status);
  }
  expect(statuses[0]).toBe(1);
  expect(statuses).not.toContain(2);
  expect((await checkJson(cwd)).clusters[0].verdict).toBe('clean');
  expect(readFileSync(join(cwd, 'plan.html'), 'utf8')).toContain('database-config');
});

it('the ignore comment of the CI page silences its finding', async () => {
  expect(
    await cluster([kustomization('app')], { 'app/map.yaml': blocksIn('docs/ci.md', 'yaml').at(-1) }),
  ).toMatchObject({ findings: [], ignored: 1 });
});

it('the commands page shows real JSON and the real library example', async () => {
  expect(await checkJson('examples/postgres')).toMatchObject(JSON.parse(blocksIn('docs/commands.md', 'json')[0]));
  expect(blocksIn('docs/commands.md', 'js')).toEqual([textOf('examples/library.mjs')]);
});

it('the limits page has every limit', () => {
  const rows = [...textOf('docs/limits.md').matchAll(/^\| `(\w+)` \| ([\d,]+) \|/gm)];
  expect(Object.fromEntries(rows.map(([, name, value]) => [name, Number(value.replaceAll(',', ''))]))).toEqual(LIMITS);
});

it('every flag is in the manual, and every flag in a command line of the manual exists', async () => {
  const commands = [
    'check',
    'render',
    'fix',
    'why',
    'plan',
    'audit',
    'apply',
    'init',
    'lock',
    'crds list',
    'crds extract',
    'crds diff',
    'crds adopt',
  ];
  const manual = PAGES.map(textOf).join('\n');
  const flagsIn = (text: string) => text.match(/(?<![\w-])--[a-z][a-z-]+/g) ?? [];
  for (const command of commands) {
    const real = flagsIn((await coldstart([...command.split(' '), '--help'])).stdout);
    const shown = [...manual.matchAll(new RegExp(`coldstart ${command}\\b[^\`\\n#|]*`, 'g'))].flatMap(([line]) =>
      flagsIn(line),
    );
    expect(
      real.filter((flag) => !manual.includes(flag)),
      command,
    ).toEqual([]);
    expect(
      shown.filter((flag) => !real.includes(flag)),
      command,
    ).toEqual([]);
  }
});

it('every config in the manual is valid', () => {
  const configs = PAGES.flatMap((page) => blocksIn(page, 'toml'));
  expect(configs.length).toBeGreaterThan(2);
  for (const text of configs)
    expect(() => parseConfig(text, { rules: ALL_RULES.map(({ id }) => id), platforms: PLATFORMS }), text).not.toThrow();
});

it('every link leads somewhere', () => {
  const anchorsOf = (page: string) =>
    [...textOf(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = PAGES.flatMap((page) =>
    [...textOf(page).matchAll(/\]\((?!http)([^)#]*)(?:#([^)]+))?\)/g)].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});
