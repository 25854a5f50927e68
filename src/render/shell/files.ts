// The files in which a repository spells out commands.

import { ifReadable } from '../../base/errors.ts';
import type { SourceFile } from '../../repo/source-file.ts';
import { isWithin, isYaml } from '../../repo/tree.ts';
import { manifestFiles } from '../read-files.ts';
import type { Workspace } from '../workspace.ts';

const PIPELINES = ['.github/workflows', '.gitea/workflows', '.forgejo/workflows', '.gitlab-ci.yml'];

export const isShellFile = (path: string): boolean =>
  /\.(sh|bash|zsh|ps1)$|(^|\/)(bootstrap|setup|deploy|(bin|scripts?|hack|\.mise\/tasks(\/[^/]+)?)\/[\w-]+)$/.test(path);

/** A shell script, or the file of a task runner such as make. */
export const isScript = (path: string): boolean =>
  isShellFile(path) || /(^|\/)(\.|gnu)?(make|just|task)file[^/]*$|\.(mk|just)$/i.test(path);

export const isPipeline = (path: string): boolean => PIPELINES.some((place) => isWithin(path, place));

export const isDocument = (path: string): boolean =>
  /\.(mdx?|txt|adoc|rst|org)$|(^|\/)(readme|install|notes)$/i.test(path);

export const isInstructions = (path: string): boolean => isScript(path) || isPipeline(path) || isDocument(path);

/** Playbooks, Jobs and the pipelines of other services are YAML files of any name. */
export const mayHoldCommands = (path: string): boolean => isInstructions(path) || isYaml(path);

/** As `survey.mentioning`, with the pipelines too, whose folders are hidden. They come last. */
export function filesMentioning(
  { survey, tree }: Pick<Workspace, 'survey' | 'tree'>,
  word: string,
  isWanted: (path: string) => boolean,
): SourceFile[] {
  const pipelines = PIPELINES.flatMap((place) => manifestFiles(tree, place));
  return [
    ...survey.mentioning(word, isWanted).filter(({ path }) => !isPipeline(path)),
    ...pipelines.filter((file) => isWanted(file.path) && ifReadable(() => file.text.includes(word))),
  ];
}
