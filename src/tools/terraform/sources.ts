// What each resource puts on a cluster.

import { isEngineChart } from '../../catalog/engines.ts';
import type { AppliedSource } from '../../render/applied-sources.ts';
import {
  chartSource,
  fileSources,
  objectSource,
  platformFetchedBy,
  ReleaseValues,
  textSource,
  unknownSource,
} from '../../render/applied-sources.ts';
import { hasPlaceholder, pathInCheckout, readable, shellQuoted } from '../../render/placeholders.ts';
import { isHttpUrl, shownAddress } from '../../render/remote/url.ts';
import { objectsOfResource } from '../../render/terraform/kubernetes.ts';
import type { TerraformResource } from '../../render/terraform/types.ts';
import type { Json } from '../../repo/json.ts';
import { isObject, listAt, textAt, textsAt, valueAt } from '../../repo/json.ts';
import { pathsMatching } from '../../repo/tree.ts';
import type { TerraformRoot } from './roots.ts';
import { KUBERNETES_WORDS } from './roots.ts';
import { isOff, isOn } from './unit.ts';

/** Clusters that come with add-ons of their own, and the add-ons of a cloud. */
const PLATFORM =
  /^(aws_eks_addon|rancher2_(app|cluster)\w*)$|(kubernetes|container|eks|k8s|kube|kaas|lke|sks|rke2?|k3s|k3d|k0s)_cluster$/;

export function sourcesOfResource(resource: TerraformResource, root: TerraformRoot): AppliedSource[] {
  const { address, mode, type, values } = resource;
  if (mode === 'module') return remoteModule(resource, root);
  if (mode === 'data') return [];
  if (type === 'helm_release') return [releaseOf(resource, root)];
  if (type === 'flux_bootstrap_git')
    return [
      objectSource(
        'Secret',
        textAt(values, 'secret_name') ?? 'flux-system',
        textAt(values, 'namespace') ?? 'flux-system',
      ),
    ];
  const addOn = textAt(values, 'addon_name') ?? textAt(values, 'chart_name');
  if (PLATFORM.test(type))
    return [
      addOn
        ? unknownSource(`add-on ${addOn}`, 'the cloud installs it')
        : { type: 'platform', name: `${address} in ${root.path}` },
    ];
  const platform = platformFetchedBy(JSON.stringify(values));
  if (platform) return [{ type: 'platform', name: platform }];
  const objects = objectsOfResource(resource);
  if (!objects) return [];
  if (objects.every(isObject)) return [{ type: 'objects', objects }];
  const upstream = root.configuration.resources.filter(
    (each) => each.mode === 'data' && resource.references.includes(each.address),
  );
  const read = upstream.flatMap((each) => manifestsFrom(each, root));
  if (read.length > 0) return read;
  const hints = `${address} ${resource.needs.map(({ name }) => name)}`;
  return [unknownIn(root.path, address, 'its manifest cannot be worked out', hints)];
}

const unknownIn = (folder: string, address: string, why: string, hints: string): AppliedSource => ({
  ...unknownSource(`${address} in ${folder}`, why, hints),
  isPlaced: true,
});

/** The manifests that a data source would give. */
function manifestsFrom(data: TerraformResource, root: TerraformRoot): AppliedSource[] {
  const { type, values, address, references } = data;
  const { tree } = root;
  const text = (name: string): string => textAt(values, name) ?? '';
  if (type === 'http') return [{ type: 'url', url: text('url') }];
  if (type === 'helm_template') return [{ ...releaseOf(data, root), isPrinted: true }];
  if (type === 'flux_install' || type === 'flux_sync') return [{ type: 'objects', objects: [] }];
  if (type === 'kustomization_build') {
    const path = text('path');
    return [{ type: 'kustomization', path: isHttpUrl(path) ? path : (pathInCheckout(root.path, path) ?? path) }];
  }
  if (type === 'kubectl_path_documents') {
    const pattern = pathInCheckout(root.path, text('pattern')) ?? '..';
    return pathsMatching(tree, '.', pattern).flatMap((each) => fileSources(tree, each));
  }
  if (type !== 'kubectl_file_documents') return [];
  const further = root.configuration.resources
    .filter((each) => references.includes(each.address))
    .flatMap((each) => manifestsFrom(each, root));
  return further.length > 0 ? further : [textSource(text('content'), address)];
}

const mayBeOn = (value: Json | undefined): boolean => !!value && !isOff(value);

function releaseOf(
  { values: fields, mode }: TerraformResource,
  { tree, path, configuration }: TerraformRoot,
): AppliedSource {
  const values = new ReleaseValues();
  for (const layer of [fields.values ?? []].flat()) values.add(layer);
  for (const entry of ['set', 'set_list', 'set_sensitive'].flatMap((name) => [fields[name] ?? []].flat())) {
    const value = valueAt(entry, 'value') ?? null;
    if (!isObject(entry)) values.add(undefined);
    else
      values.set(`${entry.name}=${Array.isArray(value) ? `{${value}}` : value}`, { strings: entry.type === 'string' });
  }
  const [chart = '', repository, version] = ['chart', 'repository', 'version'].map((name) => textAt(fields, name));
  const local = repository?.includes('://')
    ? undefined
    : pathInCheckout(path, repository ? `${repository}/${chart}` : chart);
  const sensitive = listAt(fields, 'set_sensitive').flatMap((entry) => textAt(entry, 'value') ?? []);
  return chartSource(
    tree,
    { chart, path: local, repository, version },
    {
      ...values.fields,
      secrets: [
        ...(values.fields.secrets ?? []),
        ...configuration.secrets,
        ...sensitive.filter((each) => !hasPlaceholder(each)),
      ],
      name: textAt(fields, 'name') ?? chart,
      namespace: textAt(fields, 'namespace') ?? 'default',
      createsNamespace: mayBeOn(fields.create_namespace),
      skipsCrds: mode === 'data' ? !isOn(fields.include_crds) : isOn(fields.skip_crds),
      apis: mode === 'data' && !mayBeOn(fields.validate) ? textsAt(fields, 'api_versions') : undefined,
    },
  );
}

/** A module from elsewhere counts where its name or arguments are about Kubernetes, or it is handed a cluster. */
function remoteModule({ address, type, values, block }: TerraformResource, { path }: TerraformRoot): AppliedSource[] {
  const name = type.replace(/^.*:\/\/[^/]*\/|\?.*/g, '');
  const isHandedCluster = /\b(helm|kubernetes|kubectl)\b/.test(JSON.stringify(block.attributes.get('providers') ?? ''));
  if (
    /iam|vpc|network|security-group|kms/.test(name) ||
    (!KUBERNETES_WORDS.test(`${name} ${Object.keys(values)}`) && !isHandedCluster && !values.chart)
  )
    return [];
  if (isEngineChart(textAt(values, 'chart') ?? '')) return [];
  if (/(^|[/-])(eks|gke|aks|k3s|rke2?|talos|cluster|kubernetes-engine|kube-hetzner)([/-]|$)/.test(name))
    return [{ type: 'platform', name: `${address} in ${path}` }];
  const hints = JSON.stringify(values, (_, value) => (value === false ? undefined : value));
  return [
    unknownIn(
      path,
      address,
      `its source ${shownAddress(readable(type))} is not in the repository`,
      `${address} ${name} ${hints}`,
    ),
  ];
}

/** The shell commands that run when the resource is created. */
export function provisionersOf({ type, values, block }: TerraformResource): { text: string; settings: Json }[] {
  if (type === 'terragrunt_hook')
    return [{ text: textsAt(values, 'execute').map(shellQuoted).join(' '), settings: {} }];
  const blocks = block.blocks.filter((each) => each.type === 'provisioner');
  return listAt(values, 'provisioner').flatMap((settings, index) => {
    const text = textAt(settings, 'command') ?? textsAt(settings, 'inline').join('\n');
    // `when = destroy` is the only use of that argument.
    return text && !blocks[index]?.attributes.has('when') ? { text, settings } : [];
  });
}
