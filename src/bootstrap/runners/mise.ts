// The tasks in mise's config. Those in files of their own are scripts.

import * as toml from 'smol-toml';
import { UnreadableError } from '../../base/errors.ts';
import { RUNNER_FILES } from '../../render/shell/files.ts';
import type { Json } from '../../repo/json.ts';
import { isObject, objectAt, textsAt, valueAt } from '../../repo/json.ts';
import type { SourceFile } from '../../repo/source-file.ts';
import type { JinjaScope } from '../jinja.ts';
import { fillJinja } from '../jinja.ts';
import { absolutePath } from '../shell/environment.ts';
import { scriptIn } from '../shell/script.ts';
import type { Stream } from '../shell/transcript.ts';
import type { Runner, RunnerTask } from './runner.ts';
import { folderOfTasks, runScripts, runTask } from './runner.ts';

export const mise: Runner = {
  command: 'mise run',
  pattern: RUNNER_FILES.mise,
  fileNames: ['mise.toml', '.mise.toml', '.mise/config.toml'],
  fileFlags: [],
  folderFlags: ['C', 'cd'],
  open({ transcript, environment: outer, file }) {
    transcript.files.add(file);
    const config = configIn(file);
    const root = folderOfTasks(file.path);
    const scope: JinjaScope = (name) => (name === 'config_root' ? absolutePath(root) : valueAt(config, name));
    const tasks = new Map<string, RunnerTask>();
    const textsOf = (value: Json | undefined): string[] =>
      textsAt([value].flat()).map((text) => fillJinja(text, scope));
    for (const [name, task] of Object.entries(objectAt(config, 'tasks'))) {
      const run = (): Stream | undefined => {
        const environment = outer.copy();
        environment.folders = [root];
        for (const folder of textsOf(valueAt(task, 'dir'))) environment.enter(folder);
        for (const [key, value] of Object.entries({ ...objectAt(config, 'env'), ...objectAt(task, 'env') }))
          environment.export(key, textsOf(value)[0]);
        for (const dependency of textsOf(valueAt(task, 'depends'))) runTask(transcript, { tasks }, dependency);
        const commands = textsOf(isObject(task) ? (task.run ?? task.file) : task);
        return runScripts(
          transcript,
          environment,
          commands.map((text) => scriptIn({ file }, text)),
        );
      };
      tasks.set(name, { name, file, isPrivate: valueAt(task, 'hide') === true, run });
    }
    return { tasks };
  },
};

function configIn({ text }: SourceFile): unknown {
  try {
    return text.includes('tasks') ? toml.parse(text) : {};
  } catch {
    throw new UnreadableError('it is not valid TOML');
  }
}
