// Playbooks, with their roles, included tasks and variables.

import { posix } from 'node:path';
import { ifReadable } from '../../base/errors.ts';
import { shellQuoted } from '../../render/placeholders.ts';
import type { SourceFile } from '../../repo/source-file.ts';
import { isYaml, withFoldersAbove } from '../../repo/tree.ts';
import { Playbook } from '../ansible/playbook.ts';
import { follow, mayMention, readingOf } from '../follow.ts';
import { doubtAboutName } from '../marks.ts';
import type { Reader } from '../reader.ts';

const isAnsibleFile = (path: string): boolean => isYaml(path) && !path.includes('templates/');
const startsAsList = ({ text }: SourceFile): boolean =>
  /^- +(name|hosts|block|[\w.]*(import|include)_\w+):/.test(/^(?!---)[^#\s].*/m.exec(text)?.[0] ?? '');
const isPlaybook = (file: SourceFile): boolean => /^[- ] +(hosts|[\w.]*import_playbook):/m.test(file.text);

export const holdsAnsibleTasks = (file: SourceFile): boolean =>
  isAnsibleFile(file.path) &&
  !!ifReadable(() => startsAsList(file) && (isPlaybook(file) || file.path.includes('tasks/')));

export const ansible: Reader = {
  name: 'ansible',
  find(context) {
    const files = context.filesAt(isAnsibleFile).filter((file) => ifReadable(() => startsAsList(file)));
    const isRelevant = files.some((file) => mayMention(file, /kube|k8s|helm|flux|argo|k3s|rke2/));
    return isRelevant
      ? files.filter((file) => isPlaybook(file) || file.path.includes('tasks/')).map(({ path }) => path)
      : [];
  },
  read(path, context) {
    const file = context.workspace.tree.file(path) as SourceFile;
    const folder = posix.dirname(path);
    const transcript = follow(context, file, withFoldersAbove(folder), (each, environment) =>
      new Playbook(each, environment, folder).run(file),
    );
    const reading = { ...readingOf(transcript), path, title: `Ansible in ${path}` };
    if (!isPlaybook(file)) return { ...reading, guess: 'no playbook in the repository runs these tasks' };
    return {
      ...reading,
      start: { text: `ansible-playbook ${shellQuoted(posix.basename(path))}`, folder },
      guess: doubtAboutName(path),
    };
  },
};
