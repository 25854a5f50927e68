// A repository with no bootstrap pays nothing for the readers but a look at its file names and its YAML.

import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { candidatesIn } from '../../src/bootstrap/detect.ts';
import { Survey } from '../../src/render/survey.ts';
import type { Workspace } from '../../src/render/workspace.ts';
import { DiskTree } from '../../src/repo/disk-tree.ts';
import { CLI, run } from '../support/cli.ts';
import { type Files, kustomization, namespace, repoWith, SYNC_FILE } from '../support/repos.ts';
import { folderWith } from '../support/scratch.ts';

const PLAIN = { ...SYNC_FILE, 'clusters/main/apps.yaml': kustomization('apps'), 'apps/a.yaml': namespace('a') };

it('gives no reader anything to read, and opens no other file', () => {
  const tree = new DiskTree(repoWith({ ...PLAIN, 'main.go': 'kubectl apply', 'notes.txt': 'helm install' }));
  const survey = new Survey(tree);
  expect(survey.paths).toContain('apps/a.yaml');
  const opened = vi.spyOn(tree, 'file');
  expect(candidatesIn({ tree, survey, flags: {}, config: {} } as Workspace)).toEqual([]);
  expect(opened.mock.calls.filter(([path]) => !path.endsWith('.yaml'))).toEqual([]);
});

it('loads the shell parser only for a script that has to do with a cluster', async () => {
  const spy = `const fs = require('fs'), { readFileSync } = fs;
    fs.readFileSync = (path, ...rest) => (console.error(path), readFileSync(path, ...rest));`;
  const preload = join(folderWith({ 'spy.cjs': spy }), 'spy.cjs');
  const loadedFor = async (files: Files) => {
    const args = ['--require', preload, CLI, 'check', '--offline'];
    const { stderr } = await run(process.execPath, args, { cwd: repoWith({ ...PLAIN, ...files }) });
    return stderr.match(/(?<=libraries.)[\w-]+(?=\.js)/g) ?? [];
  };
  expect(await loadedFor({ 'lint.sh': 'yamllint .', Makefile: 'all:\n\tsh lint.sh' })).toEqual([]);
  expect(await loadedFor({ 'up.sh': 'kubectl create ns b' })).toEqual(['unbash']);
});
