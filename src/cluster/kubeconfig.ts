// Finds the cluster and the user as kubectl does. @kubernetes/client-node differs where it matters: among several
// files the last current context wins, `tokenFile` and impersonated groups are dropped, and it falls back to localhost.

import { existsSync, readFileSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { messageOf, UsageError } from '../base/errors.ts';
import { didYouMean } from '../base/suggest.ts';
import { isHttpUrl } from '../render/remote/url.ts';
import { isObject, type JsonObject, listAt, objectAt, textAt } from '../repo/json.ts';
import { SourceFile } from '../repo/source-file.ts';

const SERVICE_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

export interface TargetOptions {
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly namespace?: string;
}

/** A `cluster` or `user` of a kubeconfig, with the folder that its relative paths start from. */
export interface Section {
  readonly fields: JsonObject;
  readonly folder: string;
}

export interface Target {
  readonly context: string;
  readonly server: URL;
  /** For objects that name none. */
  readonly namespace: string;
  readonly cluster: Section;
  readonly user: Section;
}

export function findTarget(
  options: TargetOptions,
  env: NodeJS.ProcessEnv = process.env,
  serviceAccount: string = SERVICE_ACCOUNT,
): Target {
  const files = kubeconfigPaths(options, env).map(readKubeconfig);
  const name = options.context || files.map(({ fields }) => textAt(fields, 'current-context')).find(Boolean);
  if (!name) return inCluster(options, env, serviceAccount);
  const context = sectionNamed(files, 'context', name).fields;
  const cluster = sectionNamed(files, 'cluster', textAt(context, 'cluster') ?? '');
  const user = textAt(context, 'user');
  return {
    context: name,
    server: serverOf(textAt(cluster.fields, 'server') ?? '', name),
    namespace: options.namespace || textAt(context, 'namespace') || 'default',
    cluster,
    user: user ? sectionNamed(files, 'user', user) : { fields: {}, folder: '.' },
  };
}

/** The content of the file that a field names. */
export function fileOf({ fields, folder }: Section, field: string): string | undefined {
  const path = textAt(fields, field);
  return path ? read(resolve(folder, path), `the kubeconfig's ${field}`).toString() : undefined;
}

/** A certificate or key, given inline as `FIELD-data` or in the file `FIELD`. */
export function pemOf(section: Section, field: string): string | undefined {
  const inline = textAt(section.fields, `${field}-data`);
  return inline ? Buffer.from(inline, 'base64').toString() : fileOf(section, field);
}

function read(path: string, what: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    throw new UsageError(`cannot read ${what}: ${messageOf(error)}`);
  }
}

function kubeconfigPaths({ kubeconfig }: TargetOptions, env: NodeJS.ProcessEnv): string[] {
  if (kubeconfig) return [kubeconfig];
  const paths = env.KUBECONFIG ? env.KUBECONFIG.split(delimiter) : [join(homedir(), '.kube', 'config')];
  return paths.filter((path) => existsSync(path));
}

function readKubeconfig(path: string): Section {
  const { documents, error } = new SourceFile(path, () => read(path, 'the kubeconfig')).yaml('kubectl');
  const fields = documents[0]?.value ?? {};
  if (error || !isObject(fields)) throw new UsageError(`${path} is not a kubeconfig: ${error?.message ?? 'not a map'}`);
  return { fields, folder: dirname(resolve(path)) };
}

/** The first file that has the name wins. */
function sectionNamed(files: readonly Section[], type: 'context' | 'cluster' | 'user', name: string): Section {
  const entries = files.flatMap(({ fields, folder }) =>
    listAt(fields, `${type}s`).map((entry) => ({ name: textAt(entry, 'name'), fields: objectAt(entry, type), folder })),
  );
  const found = entries.find((entry) => entry.name === name);
  if (found) return found;
  const known = entries.flatMap((entry) => entry.name ?? []);
  throw new UsageError(`the kubeconfig has no ${type} "${name}"`, didYouMean(name, known));
}

function serverOf(address: string, context: string): URL {
  const url = address.includes('://') ? address : `https://${address}`;
  if (isHttpUrl(url) && URL.canParse(url)) return new URL(url);
  throw new UsageError(`the cluster of context "${context}" has no valid server address`);
}

function inCluster({ namespace }: TargetOptions, env: NodeJS.ProcessEnv, folder: string): Target {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  if (!host || !port || !existsSync(join(folder, 'token'))) {
    throw new UsageError('no cluster is selected', 'pass --kubeconfig or --context, or set KUBECONFIG');
  }
  const own = existsSync(join(folder, 'namespace')) ? readFileSync(join(folder, 'namespace'), 'utf8').trim() : '';
  return {
    context: 'in-cluster',
    server: serverOf(`${isIPv6(host) ? `[${host}]` : host}:${port}`, 'in-cluster'),
    namespace: namespace || env.POD_NAMESPACE || own || 'default',
    cluster: { fields: { 'certificate-authority': 'ca.crt' }, folder },
    user: { fields: { tokenFile: 'token' }, folder },
  };
}
