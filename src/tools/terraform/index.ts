// One root module of Terraform or OpenTofu, applied in one run.

import { posix } from 'node:path';
import type { AppliedSource } from '../../render/applied-sources.ts';
import { pathOfSource } from '../../render/applied-sources.ts';
import { inFolder } from '../../render/placeholders.ts';
import { TERRAFORM_FILE } from '../../render/terraform/loader.ts';
import type { Workspace } from '../../render/workspace.ts';
import { isWithin, isYamlOrJson } from '../../repo/tree.ts';
import { asGuess } from '../candidates.ts';
import type { Entry, Tool } from '../tool.ts';
import { terraformErrors } from './errors.ts';
import { terraformLifecycle } from './lifecycle.ts';
import { TERRAFORM_REPAIRS } from './repairs.ts';
import type { TerraformRoot } from './roots.ts';
import {
  applyCommandFor,
  doubtAboutRoot,
  holdsTerraform,
  loadRoot,
  programFor,
  terraformRootsIn,
  whyCalledFromElsewhere,
} from './roots.ts';
import { sourcesOfResource } from './sources.ts';
import { addTerraformApply } from './steps.ts';
import { isTerraformUnit } from './unit.ts';
import { terraformVoice } from './voice.ts';

export const terraform: Tool = {
  name: 'terraform',
  errors: terraformErrors,
  // Where any other tool has a root, Terraform is what comes before it.
  tier: 3,
  unitTypes: {
    'terraform-resource': {
      voice: terraformVoice,
      lifecycle: terraformLifecycle,
      // The Helm provider has Helm 3. The other providers make requests of their own, which we do not follow.
      delivery: (unit) => (isTerraformUnit(unit) && unit.release ? { modes: ['lenient'] } : undefined),
    },
  },
  repairs: TERRAFORM_REPAIRS,
  installed: ({ units }) =>
    units.filter(isTerraformUnit).map(({ manifests, release }) => ({ manifests, values: release?.values ?? {} })),
  guessed: (workspace) =>
    rootsWithin(workspace, '.').map((root, _, roots) => ({
      ...asGuess(entryOf(workspace, root), `nothing says what is on the cluster before Terraform runs in ${root.path}`),
      passedOver: doubtAboutRoot(root) ?? whyCalledFromElsewhere(root, roots),
    })),
  launch(workspace, path) {
    const root = rootAt(workspace, path);
    const { files, required, resources } = root.configuration;
    return [
      {
        title: `Apply Terraform in ${path}`,
        command: inFolder(path, applyCommandFor(root)),
        check: inFolder(path, `${programFor(root)} state list`),
        origin: files[0] && { file: files[0] },
        needs: [...required, ...resources.flatMap(({ needs }) => needs)],
      },
    ];
  },
  recognises: (workspace, path) => rootsAt(workspace, path).length > 0,
  stillAt: (workspace, path) =>
    holdsTerraform(workspace.tree, path) ? entryOf(workspace, rootAt(workspace, path)) : undefined,

  at(workspace, path) {
    const roots = rootsAt(workspace, path);
    return (roots.length > 0 ? roots : rootsWithin(workspace, path)).map((root) => entryOf(workspace, root));
  },
};

const rootAt = ({ tree, flags }: Workspace, path: string): TerraformRoot =>
  loadRoot(tree, path, () => flags.environment);

function rootsAt(workspace: Workspace, path: string): TerraformRoot[] {
  const folder = TERRAFORM_FILE.test(path) ? posix.dirname(path) : path;
  return holdsTerraform(workspace.tree, folder) ? [rootAt(workspace, folder)].filter(fillsCluster) : [];
}

function rootsWithin(workspace: Workspace, folder: string): TerraformRoot[] {
  return terraformRootsIn(workspace)
    .filter((path) => isWithin(path, folder))
    .map((path) => rootAt(workspace, path))
    .filter(fillsCluster);
}

const sourcesIn = (root: TerraformRoot): AppliedSource[] =>
  root.configuration.resources.flatMap((resource) => sourcesOfResource(resource, root));

/** One that only makes machines, or calls modules from elsewhere, has nothing to judge. */
const fillsCluster = (root: TerraformRoot): boolean =>
  sourcesIn(root).some(({ type }) => type !== 'platform' && type !== 'unknown');

function entryOf(workspace: Workspace, root: TerraformRoot): Entry {
  const applied = sourcesIn(root).flatMap((source) => pathOfSource(source) ?? []);
  const read = [...applied, ...root.configuration.inputs].filter((path) => isYamlOrJson(path) && root.tree.file(path));
  const covered = new Set([root.path, ...applied, ...read.map(posix.dirname)]);
  return {
    engine: 'terraform',
    path: root.path,
    covers: (path) => covered.has(path),
    build: (cluster) =>
      addTerraformApply(
        workspace,
        cluster,
        cluster.settings.environment ? loadRoot(root.tree, root.path, () => cluster.settings.environment) : root,
      ),
  };
}
