import { mkdir, readdir, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { LIMITS, LimitError } from '../../base/limits.ts';
import { unpack } from './archive.ts';
import { runProgram, SILENCE_SECONDS, withScratch } from './process.ts';
import { AbsentError } from './source.ts';
import type { Fetched, GitSource } from './types.ts';
import { highestMatch, pinOf } from './versions.ts';

// No user or host may start with a dash, which ssh would read as an option.
const SAFE_URL =
  /^(?:(?:https?|ssh|git):\/\/(?:\w[^\s/@]*@)?[\w[][^\s/@]*\/|(?:\w[\w.-]*@)?\w[\w.-]*:(?![:-]|\/\/))\S*$/;
const SAFE_REF = /^[^\s\p{Cc}:~^?*[\\+-][^\s\p{Cc}:~^?*[\\]*$/u;
const COMMIT = /^[\da-f]{7,64}$/;

const ENVIRONMENT = {
  GIT_ALLOW_PROTOCOL: 'https:http:ssh:git',
  GIT_TERMINAL_PROMPT: '0',
  GIT_ASKPASS: '',
  GCM_INTERACTIVE: 'never',
  SSH_ASKPASS_REQUIRE: 'never',
  GIT_HTTP_LOW_SPEED_LIMIT: '1',
  GIT_HTTP_LOW_SPEED_TIME: String(SILENCE_SECONDS),
  // Inside a Git hook these point at the user's own repository.
  GIT_DIR: undefined,
  GIT_COMMON_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_INDEX_FILE: undefined,
  GIT_OBJECT_DIRECTORY: undefined,
  GIT_ALTERNATE_OBJECT_DIRECTORIES: undefined,
};

/** Keeps the remote's own attributes from hiding or changing files, or naming a filter to run. */
const ATTRIBUTES = '* -export-ignore -export-subst -filter -text -ident -working-tree-encoding\n';

/** The files of one commit. Nothing is checked out. */
export async function fetchGit({ url, ref, semver, tagPrefix }: GitSource, deadline: AbortSignal): Promise<Fetched> {
  if (!SAFE_URL.test(url)) throw new Error('only https, http, ssh and git URLs are fetched');
  if (ref && !SAFE_REF.test(ref)) throw new Error(`${JSON.stringify(ref)} is not a Git reference`);
  return withScratch((folder) =>
    withSizeLimit(join(folder, 'objects', 'pack'), deadline, async (signal) => {
      const git = async (...args: string[]): Promise<Buffer> => {
        const settings = ['-c', 'fetch.unpackLimit=1', '-c', 'gc.auto=0', '-c', 'maintenance.auto=false'];
        const options = { signal, cwd: folder, env: ENVIRONMENT, limit: 'unpackedBytes' } as const;
        const exit = await runProgram('git', ['--git-dir=.', ...settings, ...args], options);
        if (exit.status !== 0) throw new Error(`git: ${reasonIn(exit.stderr)}`);
        return exit.stdout;
      };
      await git('init', '--quiet', '--bare', '--template=');
      await mkdir(join(folder, 'info'));
      await writeFile(join(folder, 'info', 'attributes'), ATTRIBUTES);

      const wanted = semver
        ? highestTag(await git('ls-remote', '--tags', '--refs', '--', url), semver, tagPrefix)
        : ref || 'HEAD';
      const revision = await git('fetch', '--quiet', '--no-tags', '--depth=1', '--', url, wanted).then(
        () => 'FETCH_HEAD',
        async (error) => {
          // Servers do not hand out a commit by a short name, and some not by any.
          if (!COMMIT.test(wanted)) throw error;
          await git('fetch', '--quiet', '--tags', '--', url, '+refs/heads/*:refs/remotes/origin/*');
          return wanted;
        },
      );
      // A short name that the server knows, such as 20240101, is a branch or a tag.
      const isCommit = COMMIT.test(wanted) && (wanted.length >= 40 || revision === wanted);
      const pinned = isCommit ? 'content' : pinOf(semver ?? wanted.replace('refs/tags/', ''));
      return { files: await unpack(await git('archive', '--format=tar', revision)), pinned };
    }),
  );
}

function highestTag(listing: Buffer, range: string, prefix = ''): string {
  const tags = [...listing.toString().matchAll(/\trefs\/tags\/(\S+)/g)].map(([, tag = '']) => tag);
  const tag = highestMatch(
    tags.filter((each) => each.startsWith(prefix)).map((each) => each.slice(prefix.length)),
    range,
  );
  if (!tag) throw new AbsentError(`no tag matches ${range}`);
  return `refs/tags/${prefix}${tag}`;
}

function reasonIn(stderr: string): string {
  const lines = stderr.split(/[\r\n]+/).filter((line) => line && !/^(warning|hint|remote):/i.test(line));
  return (lines[0] ?? 'failed').replace(/^(fatal|error): /, '');
}

/** Git has no limit on what it receives, so we watch the folder that it writes to. */
async function withSizeLimit<T>(
  folder: string,
  deadline: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  deadline.addEventListener('abort', () => controller.abort(deadline.reason));
  const measure = async (): Promise<void> => {
    const files = await Promise.all((await readdir(folder)).map((name) => stat(join(folder, name))));
    if (files.reduce((sum, { size }) => sum + size, 0) > LIMITS.downloadBytes)
      controller.abort(new LimitError('the repository', 'downloadBytes'));
  };
  // Git renames files while we look; the next look will do.
  const watch = setInterval(() => measure().catch(() => {}), 250);
  try {
    return await work(controller.signal);
  } finally {
    clearInterval(watch);
  }
}
