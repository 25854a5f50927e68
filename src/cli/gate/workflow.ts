// The file that has GitHub Actions or GitLab CI run the check.

import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { shellQuoted } from '../../render/placeholders.ts';
import { normaliseUrl } from '../../render/remote/url.ts';
import { DiskTree } from '../../repo/disk-tree.ts';
import { gitRemotesOf } from '../../repo/git.ts';
import { listAt, valueAt } from '../../repo/json.ts';
import { parseYaml, toYaml } from '../../repo/yaml.ts';

export type Forge = 'github' | 'gitlab';

export interface Gate {
  /** What npm installs: a URL, or the path of an archive from the top of the Git repository. */
  readonly source: { readonly url: string } | { readonly archive: string };
  /** From the top of the Git repository to the root, with a final slash; empty where they are the same. */
  readonly prefix: string;
  /** For `coldstart check`, quoted for a shell. */
  readonly args: readonly string[];
}

export interface Workflow {
  /** From the top of the Git repository. */
  readonly path: string;
  readonly text: string;
  /** What is left to do before it runs. */
  readonly step?: string;
}

const PIPELINE = '.gitlab-ci.yml';

/** A repository may keep the files of a forge that it has left, so its remotes count first. */
export function forgeOf(top: string): Forge {
  const hosts = gitRemotesOf(top).map((url) => normaliseUrl(url).split('/')[0] ?? '');
  const named = (['github', 'gitlab'] as const).filter((forge) => hosts.some((host) => host.includes(forge)));
  if (named.length === 1) return named[0] as Forge;
  return existsSync(join(top, PIPELINE)) || existsSync(join(top, '.gitlab')) ? 'gitlab' : 'github';
}

export function workflowFor(forge: Forge, top: string, gate: Gate): Workflow {
  return forge === 'github' ? githubWorkflow(gate) : gitlabWorkflow(top, gate);
}

function commandOf({ source, prefix, args }: Gate, ...more: string[]): string {
  const spec = 'url' in source ? source.url : `./${posix.relative(`/${prefix}`, `/${source.archive}`)}`;
  return ['npx --yes', shellQuoted(`--package=${spec}`), 'coldstart check', ...args, ...more].join(' ');
}

function headOf({ args, source }: Gate): string {
  const offline = `# Not everything could be locked, so the job is offline, as the baseline was. To see more, run
# \`coldstart lock\` and \`coldstart check --update-baseline\`, and remove --offline below.
`;
  const upgrade =
    'archive' in source
      ? `# To upgrade, delete ${source.archive} and run \`coldstart init --keep-config\` with the newer release.\n`
      : '';
  return `# Fails on an error that the baseline does not have.\n${upgrade}${args.includes('--offline') ? offline : ''}`;
}

function githubWorkflow(gate: Gate): Workflow {
  const folder = gate.prefix ? { 'working-directory': gate.prefix } : {};
  const steps = [
    { uses: 'actions/checkout@v4', with: { 'persist-credentials': false } },
    { run: commandOf(gate, '--format github'), ...folder },
  ];
  const workflow = {
    name: 'coldstart',
    on: ['push', 'pull_request'],
    permissions: { contents: 'read' },
    jobs: { coldstart: { 'runs-on': 'ubuntu-latest', steps } },
  };
  return { path: '.github/workflows/coldstart.yaml', text: headOf(gate) + toYaml(workflow) };
}

function gitlabWorkflow(top: string, gate: Gate): Workflow {
  const pipeline = new DiskTree(top).file(PIPELINE);
  const stages = parseYaml(pipeline?.text ?? '').documents.flatMap(({ value }) => listAt(value, 'stages'));
  const job = {
    // A job in a stage that the pipeline does not list stops the whole pipeline.
    stage: stages.length === 0 || stages.includes('test') ? 'test' : `${stages.find((stage) => stage !== '.pre')}`,
    image: 'node:22',
    // The pipeline's defaults are written for other images.
    before_script: [],
    script: [
      ...(gate.prefix ? [`cd ${shellQuoted(`./${gate.prefix}`)}`] : []),
      // Under a name that ends in .json, a cluster that applies this folder would read the report as a manifest.
      `${commandOf(gate, '--format gitlab --fail-on never')} > coldstart.report`,
      commandOf(gate),
    ],
    artifacts: { when: 'always', reports: { codequality: `${gate.prefix}coldstart.report` } },
  };
  const text = headOf(gate) + toYaml({ coldstart: job });
  if (!pipeline || valueAt(parseYaml(pipeline.text).documents[0]?.value, 'coldstart')) return { path: PIPELINE, text };
  const path = '.gitlab/coldstart.yml';
  return {
    path,
    text,
    step: pipeline.text.includes(path) ? undefined : `add \`- local: ${path}\` under \`include:\` in ${PIPELINE}`,
  };
}
