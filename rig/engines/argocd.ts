import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { conditionOf, idOf, type Watched } from '../cluster/api.ts';
import { kubeconfigOf } from '../cluster/control-plane.ts';
import { isRequest, PROXY } from '../cluster/proxy.ts';
import { readFiles, writeFiles } from '../files.ts';
import { CannotJudge, type Json, type KubeObject } from '../types.ts';
import { applicationUnit, failureOf, refresh, setUnit } from './argocd-units.ts';
import type { Context, Engine, Unit } from './engine.ts';

const API = '/apis/argoproj.io/v1alpha1';
const OWN_SERVER = 'https://kubernetes.default.svc';
const TRACKING = 'argocd.argoproj.io/tracking-id';
const [REDIS, REPO_SERVER] = ['127.0.0.1:6379', '127.0.0.1:8081'];

/** The addresses that Applications and generators name outright. */
export const repositoriesIn = (text: string): string[] => [
  ...new Set([...text.matchAll(/repoURL: *["']?([\w.+-]+[:@][^\s"',}]+)/g)].map(([, url = '']) => url)),
];

export class ArgoCd implements Engine {
  readonly holdMark = { field: 'annotations', key: 'argocd.argoproj.io/skip-reconcile' } as const;
  readonly admissionRule: Engine['admissionRule'];
  private readonly applications: Watched;
  private readonly sets?: Watched;
  /** The repository's address up to its name, and the `file:` address that replaces it. */
  private readonly owner: { real: string; local: string };
  private readonly repository: string;
  private revision = '';

  constructor(private readonly context: Context) {
    const { api, journal, repositoryText, site } = context;
    const [, real, name] = /^(.*\/)(.+)$/.exec(repositoriesIn(repositoryText)[0] ?? '') ?? [];
    if (!real || !name) throw new CannotJudge('No Application names the repository.');
    // An ApplicationSet takes a foreign annotation off its Applications, so a hold has to be put back.
    const operations = context.job.hold.length > 0 ? ['CREATE', 'UPDATE'] : ['CREATE'];
    this.admissionRule = { apiGroups: ['argoproj.io'], resources: ['applications'], operations };
    this.owner = { real, local: `file://${site.work}/git/` };
    this.repository = join(site.work, 'git', name);
    journal.rename(this.owner.local, real);
    this.applications = api.watch(`${API}/applications`, (now, before) => this.observe(now, before));
    api.watch('/apis/autoscaling/v2/horizontalpodautoscalers', (autoscaler) => {
      if (/^FailedGet\w+Metric$/.test(conditionOf(autoscaler, 'ScalingActive')?.reason))
        journal.abort = new CannotJudge('Nothing gives an autoscaler the metrics that make it Healthy.');
    });
    if (!repositoryText.includes('ApplicationSet')) return;
    this.sets = api.watch(`${API}/applicationsets`, ({ status, ...set }) => {
      const steps = status?.applicationStatus?.map((each: Json) => each.status) ?? [];
      journal.noteState(idOf(set), steps, status?.conditions?.map(({ message }: Json) => message).join());
    });
  }

  async push(folder: string): Promise<void> {
    const { programs } = this.context;
    const git = (...args: string[]) => programs.output('git', args, this.repository).trim();
    for (const name of this.revision ? readdirSync(this.repository) : []) {
      if (name !== '.git') rmSync(join(this.repository, name), { recursive: true });
    }
    const files = Object.entries(readFiles(folder));
    const { real, local } = this.owner;
    writeFiles(this.repository, Object.fromEntries(files.map(([path, text]) => [path, text.replaceAll(real, local)])));
    git('init', '-q', '-b', 'main');
    git('add', '-A');
    git('-c', 'user.name=rig', '-c', 'user.email=rig@example.com', 'commit', '-q', '--allow-empty', '-m', 'Change');
    this.revision = git('rev-parse', 'HEAD');
    const running = this.units();
    await this.applyEntry();
    for (const { object, collection } of running) await refresh(object, collection);
  }

  /** Nothing but a person applies the entry, so that is done for every commit. */
  private async applyEntry(): Promise<void> {
    const { job, journal, programs } = this.context;
    const flag = existsSync(join(this.repository, job.entry, 'kustomization.yaml')) ? '-k' : '-f';
    const failure = await programs.failureOf(
      'kubectl',
      ['apply', '--validate=false', flag, job.entry],
      this.repository,
    );
    if (failure) throw new CannotJudge(`kubectl cannot apply the entry: ${journal.tidy(failure)}`);
  }

  async start(): Promise<Record<string, string>> {
    const { api, job, programs, site } = this.context;
    const parameters = (await api.get('/api/v1/namespaces/argocd/configmaps/argocd-cmd-params-cm'))?.data ?? {};
    const settings = join(site.work, 'tmp');
    writeFiles(site.work, { proxied: kubeconfigOf({ server: PROXY }) });
    const start = (name: string, flags: Record<string, string | number | boolean>) =>
      programs.start('argocd', flags, {
        ...(job.hold.some(isRequest) && { KUBECONFIG: join(site.work, 'proxied') }),
        ARGOCD_BINARY_NAME: `argocd-${name}`,
        ARGOCD_FAKE_IN_CLUSTER: 'true',
        ARGOCD_GPG_ENABLED: 'false',
        ARGOCD_ASK_PASS_SOCK: join(site.work, 'ask-pass'),
        ARGOCD_PLUGINSOCKFILEPATH: settings,
        ARGOCD_APP_CONF_PATH: settings,
        ARGOCD_SSH_DATA_PATH: settings,
        ARGOCD_TLS_DATA_PATH: settings,
        ARGOCD_APPLICATION_NAMESPACES: parameters['application.namespaces'],
      });
    programs.start('redis-server', ['--bind', '127.0.0.1', '--save', '', '--hz', '1']);
    const local = { address: '127.0.0.1', 'metrics-address': '127.0.0.1' };
    start('repo-server', { ...local, redis: REDIS, 'disable-tls': true, 'client-ca-path': '' });
    for (const port of [6379, 8081]) await programs.untilListening(port);
    await api.buildOpenApi();
    start('application-controller', {
      redis: REDIS,
      'repo-server': REPO_SERVER,
      'repo-server-plaintext': true,
      'repo-server-timeout-seconds': 600,
      'commit-server': '127.0.0.1:8086',
    });
    if (this.sets) {
      start('applicationset-controller', {
        'argocd-repo-server': REPO_SERVER,
        'repo-server-plaintext': true,
        'metrics-addr': 0,
        'probe-addr': '127.0.0.1:8091',
        'webhook-addr': '127.0.0.1:7000',
        'enable-scm-providers': false,
        'enable-new-git-file-globbing': parameters['applicationsetcontroller.enable.new.git.file.globbing'] === 'true',
        'enable-progressive-syncs': parameters['applicationsetcontroller.enable.progressive.syncs'] === 'true',
      });
    }
    const numberIn = (text: string) => /v(\d+\.\d+\.\d+)/.exec(text)?.[1] ?? text.trim();
    const greeting = /version\W+v\S+/.exec(programs.logOf('argocd-repo-server'))?.[0];
    if (!greeting) throw new Error("Argo CD's repository server does not say its version");
    return {
      argocd: numberIn(greeting),
      helm: numberIn(programs.output('helm', ['version', '--short'])),
      kustomize: numberIn(programs.output('kustomize', ['version'])),
    };
  }

  units(): Unit[] {
    const { applications, sets } = this;
    return [
      ...applications.all().map((each) => applicationUnit(each, applications, this.revision, this.context.programs)),
      ...(sets?.all().map((each) => setUnit(each, sets)) ?? []),
    ];
  }

  startsAlone(unit: Unit): boolean {
    const isDelivered = ({ metadata }: KubeObject) => metadata.ownerReferences || metadata.annotations?.[TRACKING];
    const [root, other] = this.units().filter(({ object }) => !isDelivered(object));
    return !other && root?.object === unit.object;
  }

  private observe(application: KubeObject, before?: KubeObject): void {
    const { job, journal } = this.context;
    const id = idOf(application);
    const { sync, health, operationState: attempt, conditions = [], resources = [] } = application.status ?? {};
    // Endless retries are all alike after the first few.
    const retries = Math.min(
      attempt?.retryCount ?? 0,
      attempt?.operation.retry?.limit < 0 ? 2 : Number.POSITIVE_INFINITY,
    );
    const message = [attempt?.message, ...conditions.map((each: Json) => each.message)].join(' ');
    journal.noteState(id, [this.revision.slice(0, 7), sync?.status, health?.status, attempt?.phase, retries], message);
    for (const { kind, name, status } of resources) {
      if (status === 'Synced') journal.noteProgress(`${id} has ${kind}/${name}`);
      if (kind === 'Ingress')
        journal.abort = new CannotJudge('Nothing gives an Ingress the address that makes it Healthy.');
    }
    const failure = failureOf(application);
    if (failure && failure !== failureOf(before)) journal.noteFailure(id, failure);
    const { server, name } = application.spec.destination ?? {};
    const isAlias = ({ stringData }: KubeObject) => stringData?.server === OWN_SERVER && stringData.name === name;
    if ((server ?? name) && server !== OWN_SERVER && name !== 'in-cluster' && !job.byHand.some(isAlias)) {
      journal.abort = new CannotJudge(`${id} is for another cluster.`);
    }
  }
}
