// The folders that Terraform runs in.

import { posix } from 'node:path';
import { ifReadable } from '../../base/errors.ts';
import { shellQuoted } from '../../render/placeholders.ts';
import { loadTerraform, rootModulesAmong, TERRAGRUNT_FILE, TERRAGRUNT_STACK } from '../../render/terraform/index.ts';
import { TERRAFORM_FILE } from '../../render/terraform/loader.ts';
import type { TerraformConfiguration } from '../../render/terraform/types.ts';
import type { Workspace } from '../../render/workspace.ts';
import type { FileTree } from '../../repo/tree.ts';
import { joinPath } from '../../repo/tree.ts';

const isConfiguration = (path: string): boolean =>
  TERRAFORM_FILE.test(path) || [TERRAGRUNT_FILE, TERRAGRUNT_STACK].includes(posix.basename(path));
export const KUBERNETES_WORDS =
  /eks|gke|aks|k3s|k8s|rke|kube|talos|helm|flux|argo|addon|container_cluster|kustomization/i;

export interface TerraformRoot {
  readonly tree: FileTree;
  readonly path: string;
  readonly configuration: TerraformConfiguration;
}

/** None where no file has to do with a cluster, so that nothing is parsed. */
export function terraformRootsIn({ survey, tree }: Workspace): string[] {
  const files = survey.paths.filter(isConfiguration).flatMap((path) => tree.file(path) ?? []);
  if (files.every((file) => ifReadable(() => KUBERNETES_WORDS.test(file.text)) === false)) return [];
  return rootModulesAmong(tree, [...new Set(files.map(({ path }) => posix.dirname(path)))]);
}

/** Of several variable files, it takes the one that is named after the cluster. */
export function loadRoot(tree: FileTree, path: string, clusterName: () => string | undefined): TerraformRoot {
  const isOwn = (each: string): boolean =>
    posix
      .relative(path, each)
      .split(/[/.]/)
      .includes(clusterName() ?? '/');
  const chooseVariables = (paths: readonly string[]): string | undefined =>
    paths.length === 1 ? paths[0] : paths.find(isOwn);
  return { tree, path, configuration: loadTerraform(tree, path, { chooseVariables }) };
}

export const holdsTerraform = (tree: FileTree, folder: string): boolean =>
  [...(tree.list(folder)?.keys() ?? [])].some(isConfiguration);

export function programFor({ tree, path, configuration: { files } }: TerraformRoot): string {
  if (tree.file(joinPath(path, TERRAGRUNT_FILE))) return 'terragrunt';
  const isLockedByTofu = ifReadable(() => tree.file(joinPath(path, '.terraform.lock.hcl'))?.text.includes('opentofu'));
  return isLockedByTofu || /tofu/.test(path) || files.some((file) => /\.tofu(\.json)?$/.test(file.path))
    ? 'tofu'
    : 'terraform';
}

/** To run in the root's folder. */
export function applyCommandFor(root: TerraformRoot): string {
  const [program, chosen] = [programFor(root), root.configuration.variableFile];
  return `${program} init && ${program} apply${chosen ? ` -var-file=${shellQuoted(posix.relative(root.path, chosen))}` : ''}`;
}

/** What only a root module has beside its code. */
const FILE_OF_ROOT = /\.tfvars|\.tfstate|\.tfbackend$|^\.terraform\.lock\.hcl$|^terragrunt\.|\.tm\.hcl$/;
const BLOCK_OF_ROOT = /^\s*(provider\s+"?[\w-]+"?|backend\s+"?\w+"?|cloud)\s*\{|"(provider|backend)"\s*:\s*[[{]/m;

function isSetUpToRun({ tree, path, configuration: { files, variableFile } }: TerraformRoot): boolean {
  return (
    !!variableFile ||
    [...(tree.list(path)?.keys() ?? [])].some((name) => FILE_OF_ROOT.test(name)) ||
    files.some((file) => ifReadable(() => BLOCK_OF_ROOT.test(file.text)) !== false)
  );
}

/** Why nobody may run it. */
export function doubtAboutRoot(root: TerraformRoot): string | undefined {
  return /(^|\/)modules\//.test(root.path) && programFor(root) !== 'terragrunt'
    ? 'it is a module that nothing in the repository calls'
    : undefined;
}

/** Why it is no cluster of its own. `roots` are all the candidates. */
export function whyCalledFromElsewhere(root: TerraformRoot, roots: readonly TerraformRoot[]): string | undefined {
  const { path, configuration } = root;
  if (path === '.' || isSetUpToRun(root)) return undefined;
  // A provider can also be set up by environment variables, so it takes a second sign.
  const isBesideModule = roots.some((other) =>
    [...other.configuration.modules].some((each) => each !== other.path && posix.dirname(each) === posix.dirname(path)),
  );
  const lacksInputs = configuration.required.length > 0 && isBesideModule;
  return lacksInputs || /(^|[/_.-]|tf|terraform)modules?\//i.test(path)
    ? 'it has no provider or backend, so it is a module that is called from elsewhere'
    : undefined;
}
