// The real programs that tests run against: from the PATH, else pinned builds from conda-forge under .tools/.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

// Helmfile would otherwise ask the internet for its newest release.
process.env.HELMFILE_UPGRADE_NOTICE_DISABLED = 'true';

const TOOLS = fileURLToPath(new URL('../../.tools', import.meta.url));
const PROVIDERS = '../plugins/registry.terraform.io/hashicorp';

type Program = { file: string; conda?: string; debian?: string; version?: [string[], RegExp] };

const PROGRAMS = {
  kustomize: { file: 'kustomize', conda: 'kustomize=5.8.1' },
  flux: { file: 'flux', conda: 'flux=2.8.8' },
  kubectl: {
    file: 'kubectl',
    conda: 'kubernetes-client=1.34.3',
    version: [['version', '--client'], /v1\.(3[4-9]|[4-9]\d)/],
  },
  'kube-apiserver': { file: 'kube-apiserver', conda: 'kubernetes-server=1.34.3' },
  'kube-controller-manager': { file: 'kube-controller-manager', conda: 'kubernetes-server=1.34.3' },
  etcd: { file: 'etcd', conda: 'etcd=3.4.16' },
  helmfile: { file: 'helmfile', conda: 'helmfile=1.5.2' },
  helm3: { file: 'helm', conda: 'kubernetes-helm=3.19.0', version: [['version', '--short'], /^v3\./] },
  helm4: { file: 'helm', conda: 'kubernetes-helm=4.2.0', version: [['version', '--short'], /^v4\./] },
  tofu: { file: 'tofu', conda: 'opentofu=1.11.5' },
  // A provider is a folder of versions, which lies beside the folder of programs.
  'terraform-provider-helm': { file: `${PROVIDERS}/helm`, conda: 'terraform-provider-helm=3.1.2' },
  'terraform-provider-kubernetes': { file: `${PROVIDERS}/kubernetes`, conda: 'terraform-provider-kubernetes=3.1.0' },
  registry: { file: 'docker-registry', debian: 'docker-registry' },
  jsonnet: { file: 'jsonnet', debian: 'jsonnet' },
  chromium: { file: 'chromium', debian: 'chromium' },
} satisfies Record<string, Program>;

export type ProgramName = keyof typeof PROGRAMS;

// Some tests change the PATH to hide a program from the product.
const FOLDERS = (process.env.PATH ?? '').split(delimiter);
const onPath = (file: string) => FOLDERS.map((folder) => join(folder, file)).filter((path) => existsSync(path));

// Both Helm versions install a file called helm, so the older one has a prefix of its own.
const prefixOf = (name: string) => join(TOOLS, name === 'helm3' ? 'helm3' : 'main');

/** The path of a program, or '' where it is missing: guard a suite with `describe.skipIf(!program('flux'))`. */
export function program(name: ProgramName): string {
  const { file, version }: Program = PROGRAMS[name];
  const fits = (path: string) =>
    !version || version[1].test(spawnSync(path, version[0], { encoding: 'utf8' }).stdout ?? '');
  return onPath(file).find(fits) ?? [join(prefixOf(name), 'bin', file)].find((path) => existsSync(path)) ?? '';
}

/** Lets the product find Helm. Returns its path, as `program` does. */
export function helmOnPath(): string {
  const helm = program('helm4');
  if (helm) process.env.PATH = [dirname(helm), process.env.PATH].join(delimiter);
  return helm;
}

export function installMissingPrograms() {
  const missing = () => Object.entries<Program>(PROGRAMS).filter(([name]) => !program(name as ProgramName));
  const fromConda = missing().filter(([, { conda }]) => conda);
  for (const prefix of new Set(fromConda.map(([name]) => prefixOf(name)))) {
    const packages = fromConda.filter(([name]) => prefixOf(name) === prefix).map(([, { conda }]) => conda ?? '');
    const verb = existsSync(join(prefix, 'conda-meta')) ? 'install' : 'create';
    spawnSync('micromamba', [verb, '-y', '-q', '-p', prefix, '-c', 'conda-forge', ...packages], { stdio: 'inherit' });
  }
  for (const [name, { conda, debian }] of missing()) {
    const how = conda ? `install micromamba, which fetches ${conda}` : `run: apt-get install ${debian}`;
    console.warn(`Suites that need ${name} are skipped. Put it on the PATH, or ${how}`);
  }
}
