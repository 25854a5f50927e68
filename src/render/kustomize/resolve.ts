import { isWithin, joinPath } from '../../repo/tree.ts';
import type { Obstacle } from '../obstacles.ts';
import { isHttpUrl, shownAddress } from '../remote/url.ts';
import { admitted, doubtLinks, type Folder, failMissing, OUTSIDE, pathInTree, type Scope } from './folder.ts';
import { parseGitBase } from './git-url.ts';
import type { Entry } from './kustomization.ts';
import { readResources } from './read.ts';
import type { Resource } from './resource.ts';
import { fail, unlessFailed } from './stop.ts';
import type { UnseenPart } from './types.ts';

/** What an entry of `resources` or `components` stands for: the objects of a file, or a folder. */
type Resolved = readonly Resource[] | Folder | UnseenPart;

export function resolve(scope: Scope, entry: Entry<string>, takesFiles: boolean): Resolved {
  const { folder } = scope;
  const { value, origin } = entry;
  if (!value) fail(origin, 'this entry is empty', 'new root cannot be empty');
  if (isHttpUrl(value) || (parseGitBase(value) && !folder.tree.file(joinPath(folder.directory, value)))) {
    return resolveRemote(scope, entry, takesFiles);
  }
  const path = pathInTree(scope, entry);
  if (path === undefined) return { what: value, why: OUTSIDE, origin };
  if (folder.tree.list(path)) return enter(folder, { ...folder, directory: path }, entry);
  const file = folder.tree.file(path) ?? failMissing(folder, entry);
  if (!takesFiles) fail(origin, `${value} is a file, but a component is a folder`, 'must build at directory');
  return readResources(admitted(scope, entry, path, file));
}

function enter(parent: Folder, folder: Folder, { value, origin }: Entry<string>): Folder {
  for (let outer: Folder | undefined = parent; outer; outer = outer.parent) {
    if (outer.tree !== folder.tree || !isWithin(outer.directory, folder.directory)) continue;
    doubtLinks(parent);
    const message =
      outer.directory === folder.directory
        ? `${value} leads back to ${outer.directory}, so the kustomizations include each other in a loop`
        : `${value} is a folder above ${outer.directory}, which Kustomize takes for a loop`;
    fail(origin, message, 'cycle detected: candidate root');
  }
  return { ...folder, parent };
}

/** Kustomize tries a URL as a file and then as a repository. We skip a try that the address shows to be vain. */
function resolveRemote(scope: Scope, entry: Entry<string>, takesFiles: boolean): Resolved {
  const { remotes, request, folder } = scope;
  const { value, origin } = entry;
  const unseen = (why: string, cause?: Obstacle): UnseenPart => ({ what: shownAddress(value), why, cause, origin });
  const base = parseGitBase(value);
  const namesFile = /\.(?:ya?ml|json)(?:[?#]|$)/i.test(value);
  const namesRepository = /^https?:\/\/github\.com\/(?!.*\/(?:releases|raw)\/)|\.git\b|[^:]\/\/|[?&]ref=/i.test(value);
  if (takesFiles && isHttpUrl(value) && (namesFile || !namesRepository || !base)) {
    const file = remotes.file(value);
    if ('unseen' in file) return unseen(file.unseen, file.cause);
    // What a server sends us need not be what it sends the cluster: a page that asks for a login, say.
    const resources = unlessFailed(() => readResources(file.value));
    if (resources || namesFile || !base) return resources ?? unseen('it does not hold Kubernetes objects');
  }
  if (!base) return unseen('it is not the address of a repository');
  if (request.noRemoteBases) fail(origin, 'remote bases are turned off', 'fs-security-constraint');
  const tree = remotes.tree(base.source);
  if ('unseen' in tree) return unseen(tree.unseen, tree.cause);
  const directory = joinPath(base.directory);
  if (!tree.value.list(directory)) return unseen(`the repository has no folder ${directory}`);
  return enter(folder, { tree: tree.value, directory, restricted: true }, entry);
}
