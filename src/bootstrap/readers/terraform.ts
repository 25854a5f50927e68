import { ifReadable } from '../../base/errors.ts';
import { withoutComments } from '../../base/words.ts';
import { unknownSource } from '../../render/applied-sources.ts';
import type { OutsideNeed } from '../../render/placeholders.ts';
import type { TerraformResource } from '../../render/terraform/types.ts';
import { objectAt, textAt } from '../../repo/json.ts';
import { joinPath } from '../../repo/tree.ts';
import type { TerraformRoot } from '../../tools/terraform/roots.ts';
import {
  applyCommandFor,
  doubtAboutRoot,
  KUBERNETES_WORDS,
  loadRoot,
  terraformRootsIn,
} from '../../tools/terraform/roots.ts';
import { provisionersOf, sourcesOfResource } from '../../tools/terraform/sources.ts';
import { follow, mayMention } from '../follow.ts';
import { isEngine } from '../marks.ts';
import type { BootstrapCommand, ReadContext, Reader } from '../reader.ts';
import { scriptIn } from '../shell/script.ts';
import { Shell } from '../shell/shell.ts';
import { talosCommands } from '../talos-manifests.ts';

const READS_SECRETS = /(^|\.)data\.(?!kubernetes_)\w*(vault|secret|onepassword|bitwarden|ssm_parameter)/;

export const terraform: Reader = {
  name: 'terraform',
  canBeJudged: true,
  isRunBy: ({ path }, { effects }) => effects?.terraformRoot === path,
  find: ({ workspace }) => terraformRootsIn(workspace),
  read(path, context) {
    const root = loadRoot(context.workspace.tree, path, context.clusterName);
    const { resources, files, modules, inputs, unread } = root.configuration;
    const commands = [
      ...resources.flatMap((resource) => commandsOf(resource, root, context)),
      ...unread.map(({ why, origin }): BootstrapCommand => {
        const applies = mayMention(origin.file, KUBERNETES_WORDS)
          ? [
              unknownSource(
                origin.file.path,
                why,
                ifReadable(() => withoutComments(origin.file.text)),
              ),
            ]
          : [];
        return { origin, title: origin.file.path, folder: path, applies, needs: [] };
      }),
    ];
    const main = files.find((file) => file.path.startsWith(joinPath(path, 'main.'))) ?? files[0];
    return {
      path,
      origin: main && { file: main },
      title: `Terraform in ${path}`,
      files,
      commands,
      calls: new Set([...modules, ...inputs]),
      start: { text: applyCommandFor(root), folder: path, needs: [...root.configuration.required, ...stateOf(root)] },
      makesCluster: resources.some(({ type }) => type === 'talos_machine_bootstrap'),
      guess: doubtAboutRoot(root),
    };
  },
};

/** These providers' resources went with the cluster, or are only worked out. */
const LOST_WITH_CLUSTER = /^(kubernetes|kubectl|kustomization|helm|flux|argocd|null|terraform|time|local)_/;

/** Without its state, Terraform makes anew the machines, disks and keys that may have outlived the cluster. */
function stateOf({ path, configuration }: TerraformRoot): OutsideNeed[] {
  const outlives = ({ mode, type }: TerraformResource): boolean => mode !== 'data' && !LOST_WITH_CLUSTER.test(type);
  return configuration.resources.some(outlives) ? [{ type: 'state', name: `Terraform in ${path}` }] : [];
}

function commandsOf(resource: TerraformResource, root: TerraformRoot, context: ReadContext): BootstrapCommand[] {
  const { address, type, origin, references, doubt, values } = resource;
  const stores = references.filter((each) => READS_SECRETS.test(each));
  const needs = [...resource.needs, ...stores.map((name) => ({ type: 'store', name }) as const)];
  const applies = sourcesOfResource(resource, root);
  const startsRoot = type === 'flux_bootstrap_git';
  const startsEngine = startsRoot || applies.some(isEngine);
  const effects = { startsRoot, engineNamespace: startsRoot ? applies[0]?.namespace : undefined };
  const own =
    applies.length > 0 || startsEngine
      ? [{ origin, title: address, folder: root.path, applies, needs, startsEngine, effects }]
      : [];
  const nodes = type.startsWith('talos_') ? talosCommands(values, origin) : [];
  return [...own, ...nodes, ...provisionedBy(resource, root.path, context)].map((command) => ({
    ...command,
    doubt: doubt ?? (command as BootstrapCommand).doubt,
  }));
}

function provisionedBy(resource: TerraformResource, path: string, context: ReadContext): BootstrapCommand[] {
  const { origin, needs } = resource;
  return provisionersOf(resource).flatMap(({ text, settings: provisioner }) => {
    const { commands } = follow(context, origin.file, [path], (transcript, environment) => {
      environment.enter(textAt(provisioner, 'working_dir') ?? '.');
      for (const [name, value] of Object.entries(objectAt(provisioner, 'environment')))
        environment.export(name, String(value));
      new Shell(transcript, environment).run(scriptIn(origin, text));
    });
    return commands.map((command) => ({ ...command, text: undefined, needs: [...needs, ...command.needs] }));
  });
}
