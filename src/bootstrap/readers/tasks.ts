import { posix } from 'node:path';
import { shellQuoted } from '../../render/placeholders.ts';
import type { SourceFile } from '../../repo/source-file.ts';
import { follow, hasClusterCode, readingOf } from '../follow.ts';
import { guessAbout } from '../marks.ts';
import type { ReadContext, Reader } from '../reader.ts';
import type { Runner, RunnerTask, TaskList } from '../runners/runner.ts';
import { folderOfTasks, nameOfRunner, runTask } from '../runners/runner.ts';
import type { Transcript } from '../shell/transcript.ts';

/** Each task that a person can start is a bootstrap of its own. */
export const taskReader = (runner: Runner): Reader => {
  const open = (
    context: ReadContext,
    file: SourceFile,
    use: (list: TaskList, transcript: Transcript) => unknown,
  ): Transcript =>
    follow(context, file, [posix.dirname(file.path)], (transcript, environment) =>
      use(runner.open({ transcript, environment, file, overrides: new Map() }), transcript),
    );
  const isFoundByItself = ({ path }: SourceFile): boolean =>
    runner.fileNames.some((name) => `/${path}`.endsWith(`/${name}`));
  return {
    name: nameOfRunner(runner),
    findsCommands: true,
    find(context) {
      const rank = (file: SourceFile): number => file.path.split('/').length * 2 - Number(isFoundByItself(file));
      const files = hasClusterCode(context) ? context.filesAt((path) => runner.pattern.test(path)) : [];
      const included = new Set<SourceFile>();
      return files
        .sort((left, right) => rank(left) - rank(right))
        .flatMap((file) => {
          if (included.has(file)) return [];
          const tasks: [string, RunnerTask][] = [];
          for (const each of open(context, file, (list) => tasks.push(...list.tasks)).files) included.add(each);
          // A file that cannot be opened has no task, and is unseen.
          const names = tasks.length > 0 ? tasks.flatMap(([name, { isPrivate }]) => (isPrivate ? [] : name)) : [''];
          return names.map((name) => `${file.path}\0${name}`);
        });
    },
    read(found, context) {
      const [path = '', name = ''] = found.split('\0');
      const file = context.workspace.tree.file(path) as SourceFile;
      let task: Pick<RunnerTask, 'file' | 'name'> = { file, name };
      const transcript = open(context, file, (list, each) => {
        task = list.tasks.get(name) ?? task;
        runTask(each, list, name);
      });
      const defining = task.file.path;
      const named = isFoundByItself(file) ? '' : ` -${runner.fileFlags[0]} ${shellQuoted(posix.basename(path))}`;
      const text = `${runner.command}${named} ${name.split('::').map(shellQuoted).join(' ')}`;
      return {
        ...readingOf(transcript),
        path: defining,
        task: task.name || undefined,
        title: `\`${text}\` of ${defining}`,
        start: { text, folder: folderOfTasks(path) },
        guess: guessAbout(`${defining}#${name}`, transcript.commands),
      };
    },
  };
};
