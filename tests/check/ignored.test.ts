import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { analyse } from '../../src/check/analyse.ts';
import { check } from '../../src/index.ts';
import { ignorePatternsOf } from '../../src/repo/ignored.ts';
import { overlay, treeOf } from '../../src/repo/tree.ts';
import { configMap, type Files, kustomization, object, repoWith, SYNC_FILE, widget } from '../support/repos.ts';
import { folderWith, writeFiles } from '../support/scratch.ts';

const git = (cwd: string, ...args: string[]) =>
  execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], { cwd, stdio: 'pipe' });

function workingCopy(files: Files, { forced = [] as string[], exclude = '' } = {}) {
  const root = repoWith(files);
  rmSync(join(root, '.git'), { recursive: true });
  git(root, 'init');
  writeFiles(root, { '.git/info/exclude': exclude });
  for (const path of forced) git(root, 'add', '--force', path);
  return root;
}

function cloneOf(root: string) {
  git(root, 'add', '--all');
  git(root, 'commit', '-m', 'all');
  const clone = folderWith();
  git(root, 'clone', '.', clone);
  return clone;
}

async function answer(root: string, paths: string[] = []) {
  const options = { root, cwd: root, paths, offline: true };
  const verdict = (await check(options)).clusters.map((each) => each.verdict).join();
  return { verdict, notices: (await analyse(options)).workspace.notices() };
}

const APP = { 'app/settings.yaml': configMap('default/a'), 'app/draft.yaml': widget('default/w') };
const FLUX = { ...SYNC_FILE, 'clusters/main/root.yaml': [kustomization('app')], ...APP };
const ARGO = {
  'root.yaml': object('argoproj.io/v1alpha1', 'Application', 'argocd/app', {
    spec: {
      project: 'default',
      source: { repoURL: 'https://git.example.test/fleet.git', path: 'app' },
      destination: { server: 'https://kubernetes.default.svc', namespace: 'default' },
      syncPolicy: { automated: {} },
    },
  }),
  ...APP,
};

describe.each([
  ['Flux', FLUX],
  ['Argo CD', ARGO],
])('a working copy agrees with its clone under %s', (_, base) => {
  it.each([
    ['a pattern at the top', { '.gitignore': 'draft.yaml\n' }, {}, false],
    ['a nested file', { 'app/.gitignore': '/draft.*\n' }, {}, false],
    ['info/exclude', {}, { exclude: 'draft.yaml\n' }, false],
    ['a nested exception', { '.gitignore': 'draft.*\n', 'app/.gitignore': '!draft.yaml\n' }, {}, true],
    ['a tracked file in an ignored folder', { '.gitignore': 'app/\n' }, { forced: ['app'] }, true],
    ['a new file', {}, {}, true],
  ])('with %s', async (_, files, options, counts) => {
    const root = workingCopy({ ...base, ...files }, options);
    const { verdict, notices } = await answer(root);
    expect(verdict === 'clean').toBe(!counts);
    expect(notices).toEqual(counts ? [] : [expect.stringMatching(/^left out.*: app\/draft.yaml$/)]);
    expect(await answer(cloneOf(root))).toEqual({ verdict, notices: [] });
  });
});

it('reads an ignored file for a tool that runs in the working copy, and says so', async () => {
  const root = workingCopy({ ...APP, '.gitignore': 'draft.yaml\nnotes.txt\n', 'notes.txt': '' });
  const { verdict, notices } = await answer(root, ['app']);
  expect(verdict).toBe('stuck');
  expect(notices).toEqual([expect.stringMatching(/^read from this working copy.*: app\/draft.yaml$/)]);
});

it('ignores nothing in a folder that the repository around it ignores as a whole', async () => {
  const inner = Object.fromEntries(Object.entries(FLUX).map(([path, content]) => [`scratch/${path}`, content]));
  const root = join(workingCopy({ ...inner, '.gitignore': 'scratch/\n' }), 'scratch');
  expect(await answer(root)).toEqual({ verdict: 'stuck', notices: [] });
});

it('lets the nearest patterns decide, but takes nothing back from an ignored folder', () => {
  const files = { '.gitignore': 'local/\n*.env\n', 'local/.gitignore': '!a.yaml\n', 'app/.gitignore': '!a.env\n' };
  const isIgnored = ignorePatternsOf(overlay(treeOf(new Map()), new Map(Object.entries(files))));
  expect(['local/a.yaml', 'app/a.env', 'app/b.env', 'app/'].filter(isIgnored)).toEqual(['local/a.yaml', 'app/b.env']);
});
