import type { GitSource } from '../remote/types.ts';

const HOST = /^(?:git::)?(?:(file:\/\/)|((?:ssh|https?):\/\/[^/]+\/)|([a-z][a-z\d-]*@[^/:]+[/:])|github\.com[/:])/i;

/** A resource such as `github.com/org/repo/folder?ref=v1`, split as Kustomize splits it. */
export function parseGitBase(text: string): { source: GitSource; directory: string } | undefined {
  const [address = '', query] = text.split('?', 2);
  const host = HOST.exec(address);
  if (!host) return undefined;
  const [matched, file, withScheme, withUser] = host;
  const path = address.slice(matched.length);
  const length = repositoryLength(path, !!file);
  if (!length) return undefined;
  const parameters = new URLSearchParams(query);
  const ref = parameters.get('ref') || parameters.get('version') || undefined;
  const prefix = file ?? withScheme ?? withUser?.replace(/@github\.com\/$/i, '@github.com:') ?? 'https://github.com/';
  return { source: { type: 'git', url: prefix + path.slice(0, length), ref }, directory: path.slice(length) };
}

function repositoryLength(path: string, isLocal: boolean): number | undefined {
  const azure = /_git\/[^/]*/.exec(path);
  if (azure) return azure.index + azure[0].length;
  if (path.includes('//')) return path.indexOf('//');
  if (path.includes('.git')) return path.indexOf('.git') + '.git'.length;
  return isLocal ? path.length : /^[^/]*\/[^/]*/.exec(path)?.[0].length;
}
