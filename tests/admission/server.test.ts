// Generated requests go both to a real API server and to our own rules. We may refuse nothing that it accepts.

import { Agent, request } from 'node:https';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import pLimit from 'p-limit';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { quotes } from '../../src/explain/why/match.ts';
import { denialOf } from '../../src/kube/admission-policy.ts';
import { Authorizer, permissionsIn } from '../../src/kube/authorizer.ts';
import { pluralOf } from '../../src/kube/built-in.ts';
import { loadEvaluator } from '../../src/kube/cel.ts';
import { DEFAULT_ROLES } from '../../src/kube/default-roles.ts';
import { essenceOf } from '../../src/kube/essence.ts';
import { groupOf } from '../../src/kube/object.ts';
import { violationsOf } from '../../src/kube/pod-security.ts';
import { quotaRefusalOf } from '../../src/kube/quota.ts';
import { Rbac } from '../../src/kube/rbac.ts';
import { type ApiServer, hasApiServer, startApiServer } from '../support/api-server.ts';
import { checked, configMap, kustomization, namespace, object } from '../support/repos.ts';

const RBAC = 'rbac.authorization.k8s.io';
const sample = (arbitrary, numRuns, seed = 1) =>
  JSON.parse(JSON.stringify(fc.sample(arbitrary, { numRuns, seed, unbiased: true })));
const oneOf = fc.constantFrom;
const someOf = (...items) => fc.subarray(items, { minLength: 1, maxLength: 2 });
/** Unset but once in `times`. */
const rarely = (arbitrary, times = 14) =>
  fc.oneof({ arbitrary: fc.constant(undefined), weight: times - 1 }, { arbitrary, weight: 1 });
const mostly = (usual, ...others) =>
  rarely(oneOf(...others.map((value) => [value])), 8).map((picked) => (picked ? picked[0] : usual));

describe.skipIf(!hasApiServer)('beside a real API server', () => {
  let server: ApiServer;
  const agent = new Agent({ keepAlive: true });
  const inTurn = pLimit(8);
  beforeAll(async () => {
    server = await startApiServer({ 'disable-admission-plugins': 'ServiceAccount' });
  }, 120_000);
  afterAll(() => {
    agent.destroy();
    return server?.stop();
  });

  function pathOf({ apiVersion, kind, metadata }) {
    const scope = metadata.namespace ? `/namespaces/${metadata.namespace}` : '';
    return `/${apiVersion === 'v1' ? 'api' : 'apis'}/${apiVersion}${scope}/${pluralOf(kind)}/${metadata.name}`;
  }

  /** A server-side apply. It gives the refusal, if there is one. */
  const apply = (body, query = '', user?) =>
    inTurn(
      () =>
        new Promise<string | undefined>((resolve, reject) => {
          const headers = {
            authorization: `Bearer ${server.token}`,
            'content-type': 'application/apply-patch+yaml',
            ...(user && { 'impersonate-user': user }),
          };
          const url = `${server.url}${pathOf(body)}?fieldManager=test${query}`;
          request(url, { method: 'PATCH', headers, agent, ca: server.authority.cert }, async (response) => {
            const { message } = (await json(response)) as { message?: string };
            resolve(response.statusCode < 300 ? undefined : message);
          })
            .on('error', reject)
            .end(JSON.stringify(body));
        }),
    );
  const dryRun = (body, user?) => apply(body, '&dryRun=All', user);
  const create = async (objects) =>
    expect((await Promise.all(objects.map((each) => apply(each)))).filter(Boolean)).toEqual([]);
  /** The server reads roles and policies from caches that fill a moment later. */
  const until = (body, refusal, user?) =>
    expect.poll(async () => (await dryRun(body, user)) ?? 'accepted', { timeout: 30_000 }).toMatch(refusal);

  function expectAgreement(results, least) {
    const refused = results.filter(({ theirs }) => theirs);
    const missed = refused.filter(({ ours }) => !ours);
    expect(results.length).toBeGreaterThanOrEqual(least);
    expect(
      results
        .filter(({ ours, theirs }) => ours && !theirs)
        .slice(0, 2)
        .map((each) => JSON.stringify(each)),
    ).toEqual([]);
    expect(Math.min(refused.length, results.length - refused.length)).toBeGreaterThan(results.length / 6);
    expect(missed.length / refused.length, JSON.stringify(missed.slice(0, 3))).toBeLessThanOrEqual(0.05);
  }

  /** As the quota controller does in an empty namespace. Until then, a quota refuses nothing. */
  function enforce(quota) {
    const { hard } = quota.spec;
    const used = Object.fromEntries(Object.keys(hard).map((key) => [key, '0']));
    return server.send('PATCH', `${pathOf(quota)}/status`, { status: { hard, used } });
  }

  const pod = (id, spec) => object('v1', 'Pod', id, { spec });

  it('Pod Security refuses the same Pods', async () => {
    const policies = [
      ['baseline', 'latest'],
      ['restricted', 'latest'],
      ['baseline', 'v1.25'],
      ['restricted', 'v1.21'],
      ['restricted', 'v1.30'],
    ];
    await create(
      policies.map(([level, version], index) =>
        namespace(`level-${index}`, {
          labels: {
            'pod-security.kubernetes.io/enforce': level,
            'pod-security.kubernetes.io/enforce-version': version,
          },
        }),
      ),
    );
    const profile = oneOf(
      { type: 'RuntimeDefault' },
      { type: 'Unconfined' },
      { type: 'Localhost', localhostProfile: 'a' },
    );
    const shared = {
      runAsUser: rarely(oneOf(0, 1000)),
      appArmorProfile: rarely(profile),
      seLinuxOptions: rarely(
        oneOf({ type: 'container_t' }, { type: 'spc_t' }, { user: 'a' }, { role: 'a' }, { level: 's0' }),
        20,
      ),
    };
    const container = fc.record({
      image: oneOf('example.com/app'),
      ports: rarely(
        oneOf([{ containerPort: 80 }], [{ containerPort: 80, hostPort: 0 }], [{ containerPort: 80, hostPort: 80 }]),
      ),
      securityContext: fc.record({
        ...shared,
        privileged: rarely(fc.boolean()),
        allowPrivilegeEscalation: mostly(false, true, undefined),
        runAsNonRoot: rarely(fc.boolean(), 6),
        seccompProfile: rarely(profile, 6),
        procMount: rarely(oneOf('Default', 'Unmasked'), 30),
        capabilities: fc.record({
          drop: mostly(['ALL'], ['all'], ['KILL'], undefined),
          add: rarely(someOf('NET_BIND_SERVICE', 'CHOWN', 'NET_RAW', 'SYS_ADMIN')),
        }),
      }),
    });
    const volume = oneOf(
      { emptyDir: {} },
      { hostPath: { path: '/' } },
      { nfs: { server: 'a', path: '/' } },
      { configMap: { name: 'a' } },
      { csi: { driver: 'a.example.com' } },
      {},
    );
    const named = (arbitrary, prefix) =>
      fc
        .array(arbitrary, { minLength: 1, maxLength: 2 })
        .map((items) => items.map((item, index) => ({ ...item, name: `${prefix}${index}` })));
    const spec = fc.record({
      containers: named(container, 'c'),
      initContainers: rarely(named(container, 'i'), 5),
      volumes: rarely(named(volume, 'v'), 5),
      ...Object.fromEntries(
        ['hostNetwork', 'hostPID', 'hostIPC', 'hostUsers'].map((field) => [field, rarely(fc.boolean(), 25)]),
      ),
      securityContext: fc.record({
        ...shared,
        runAsNonRoot: mostly(true, false, undefined),
        seccompProfile: mostly({ type: 'RuntimeDefault' }, { type: 'Unconfined' }, undefined),
        sysctls: rarely(
          oneOf(
            'kernel.shm_rmid_forced',
            'net.ipv4.tcp_syncookies',
            'net.core.somaxconn',
            'net.ipv4.tcp_keepalive_time',
          ).map((name) => [{ name, value: '1' }]),
        ),
      }),
    });
    await until(pod('level-4/a', { containers: [{ name: 'a', image: 'a' }] }), /PodSecurity/);
    const results = await Promise.all(
      sample(spec, 2300).map(async (each, index) => {
        const at = index % policies.length;
        const [level, version] = policies[at];
        const body = pod(`level-${at}/a`, each);
        const judge = (one) =>
          violationsOf(one.spec, level, Number(version.slice(3)) || undefined).map(({ reason }) => reason);
        expect(judge(essenceOf(body))).toEqual(judge(body));
        return { body, ours: judge(body)[0], reasons: judge(body), theirs: await dryRun(body) };
      }),
    );
    const valid = results.filter(({ theirs }) => !theirs?.includes('is invalid'));
    expectAgreement(valid, 2000);
    const misworded = valid.filter(
      ({ reasons, theirs }) =>
        reasons[0] &&
        !theirs.includes(
          reasons[0].replace('non-default', '').replace('hostPath volumes', 'hostPath').replace('profile', ''),
        ),
    );
    expect(misworded.slice(0, 2)).toEqual([]);
  }, 300_000);

  it('the default roles are those of the server', async () => {
    const held = (rules) =>
      [...new Set(permissionsIn(rules).map((each) => `${each.verb} ${each.group} ${each.resource}`))].sort();
    const real = [];
    for (const name of ['view', 'edit', 'admin']) {
      real.push(...(await server.get(`/apis/${RBAC}/v1/clusterroles/system:aggregate-to-${name}`)).rules);
      // No controller runs here to aggregate them.
      await server.send('PATCH', `/apis/${RBAC}/v1/clusterroles/${name}`, { rules: real });
      expect(held(DEFAULT_ROLES.find(({ metadata }) => metadata.name === name).rules)).toEqual(held(real));
    }
  });

  it('RBAC refuses the same objects, with the rules on escalation', async () => {
    const rule = fc.oneof(
      fc.record({
        apiGroups: oneOf([''], ['*'], ['', 'apps']),
        resources: someOf('configmaps', 'namespaces', 'pods/log', '*/log', '*'),
        verbs: oneOf(['*'], ['get'], ['patch', 'create'], ['patch']),
        resourceNames: rarely(oneOf(['new'], ['other']), 5),
      }),
      fc.record({
        apiGroups: oneOf([RBAC]),
        resources: oneOf(
          ['roles', 'rolebindings'],
          ['clusterroles', 'clusterrolebindings'],
          ['*'],
          ['roles', 'rolebindings', 'clusterroles', 'clusterrolebindings'],
        ),
        verbs: oneOf(
          ['*'],
          ['patch', 'create'],
          ['patch', 'create'],
          ['patch', 'create', 'bind'],
          ['patch', 'create', 'escalate'],
          ['bind'],
        ),
        resourceNames: rarely(oneOf(['new'], ['role-1', 'view']), 8),
      }),
    );
    const rules = fc.array(rule, { minLength: 1, maxLength: 3 });
    const places = ['one', 'two'];
    const rbac = (kind, id, fields) => object(`${RBAC}/v1`, kind, id, fields);
    const roles = sample(rules, 36).map((each, index) =>
      index < 24
        ? rbac('ClusterRole', `role-${index}`, { rules: each })
        : rbac('Role', `${places[index % 2]}/role-${(index - 24) >> 1}`, { rules: each }),
    );
    const clusterRole = oneOf(
      'admin',
      'admin',
      'edit',
      'view',
      'cluster-admin',
      ...roles.slice(0, 24).map(({ metadata }) => metadata.name),
    );
    const binding = (localRoles) =>
      fc
        .oneof(
          fc.record({ name: clusterRole, kind: oneOf('ClusterRole'), place: oneOf(...places, undefined, undefined) }),
          fc.record({
            name: fc.nat(localRoles).map((index) => `role-${index}`),
            kind: oneOf('Role'),
            place: oneOf(...places),
          }),
        )
        .map(({ place, ...role }) =>
          rbac(place ? 'RoleBinding' : 'ClusterRoleBinding', place ? `${place}/new` : 'new', {
            roleRef: { apiGroup: RBAC, ...role },
          }),
        );
    const ACCOUNTS = 40;
    const bindings = sample(binding(5), ACCOUNTS * 4, 2).map((each, index) => {
      const account = index % ACCOUNTS;
      const subject = [
        { kind: 'ServiceAccount', namespace: `home-${account}`, name: 'deployer' },
        { kind: 'User', name: `system:serviceaccount:home-${account}:deployer` },
        { kind: 'Group', name: `system:serviceaccounts:home-${account}` },
      ][index % 3];
      return { ...each, metadata: { ...each.metadata, name: `binding-${index}` }, subjects: [subject] };
    });
    await create(places.map((name) => namespace(name)));
    await create([...roles, ...bindings]);
    await create([
      rbac('ClusterRoleBinding', 'last', {
        roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: 'admin' },
        subjects: [{ kind: 'User', name: 'last' }],
      }),
    ]);
    await until(configMap('one/new'), /^accepted/, 'last');
    await sleep(500);

    const asked = fc.array(rule, { minLength: 1, maxLength: 1 });
    const written = fc.oneof(
      oneOf(configMap('one/new'), configMap('two/new'), namespace('new'), object('v1', 'LimitRange', 'one/new')),
      fc.tuple(oneOf(...places), asked).map(([place, each]) => rbac('Role', `${place}/new`, { rules: each })),
      fc
        .oneof(
          asked.map((each) => ({ rules: each })),
          oneOf(
            { rules: [{ nonResourceURLs: ['/healthz'], verbs: ['get'] }] },
            { rules: [{ nonResourceURLs: ['/metrics'], verbs: ['get'] }] },
            { aggregationRule: { clusterRoleSelectors: [{ matchLabels: { a: 'b' } }] } },
          ),
        )
        .map((fields) => rbac('ClusterRole', 'new', fields)),
      binding(6),
    );
    const authorizers = Array.from(
      { length: ACCOUNTS },
      (_, index) => new Authorizer(new Rbac([...roles, ...bindings]), `home-${index}`, 'deployer'),
    );
    const results = await Promise.all(
      sample(written, 2100, 3).map(async (body, index) => {
        const authorizer = authorizers[index % ACCOUNTS];
        const { name, namespace: place } = body.metadata;
        const target = {
          group: groupOf(body.apiVersion),
          resource: pluralOf(body.kind),
          name,
          namespace: body.kind === 'Namespace' ? name : place,
        };
        const { role, permissions = [] } = authorizer.escalationOf(body) ?? {};
        const isAbsent =
          role && !roles.some(({ metadata }) => metadata.name === role.name && metadata.namespace === role.namespace);
        const lacking = [{ ...target, verb: 'patch' }, { ...target, verb: 'create' }, ...permissions].find(
          (each) => authorizer.grantsFor(each).length === 0,
        );
        return { body, user: authorizer.user, ours: lacking ?? isAbsent, theirs: await dryRun(body, authorizer.user) };
      }),
    );
    expectAgreement(results, 2000);
    expect(results.filter(({ theirs }) => theirs?.includes('attempting to grant')).length).toBeGreaterThan(100);
  }, 300_000);

  it('quotas and limit ranges refuse the same Pods', async () => {
    const hards = [
      { 'requests.cpu': '1', 'limits.memory': '1Gi' },
      { memory: '1G' },
      { 'limits.cpu': '1500m' },
      { pods: '5' },
      { pods: '0' },
    ];
    const limits = [
      undefined,
      { default: { cpu: '500m', memory: '256Mi' } },
      { max: { cpu: '1' }, min: { memory: '128Mi' } },
      { defaultRequest: { cpu: '100m' } },
    ];
    const homes = hards
      .flatMap((hard) => limits.map((limit) => ({ hard, limit })))
      .map(({ hard, limit }, index) => ({
        name: `quota-${index}`,
        quota: object('v1', 'ResourceQuota', `quota-${index}/a`, { spec: { hard } }),
        ranges: limit
          ? [object('v1', 'LimitRange', `quota-${index}/a`, { spec: { limits: [{ type: 'Container', ...limit }] } })]
          : [],
      }));
    await create(homes.map(({ name }) => namespace(name)));
    await create(homes.flatMap(({ quota, ranges }) => [quota, ...ranges]));
    for (const { quota } of homes) await enforce(quota);
    await until(pod('quota-8/a', { containers: [{ name: 'a', image: 'a' }] }), /failed quota/);
    const resources = fc.record({
      requests: fc.record({ cpu: oneOf(undefined, '100m', 0.6), memory: oneOf(undefined, '64Mi', '200M') }),
      limits: fc.record({ cpu: oneOf(undefined, '700m', 1, '2'), memory: oneOf(undefined, '0.5Gi', '1Gi') }),
    });
    const results = await Promise.all(
      sample(resources, 320).map(async (each, index) => {
        const { name, quota, ranges } = homes[index % homes.length];
        const body = pod(`${name}/a`, { containers: [{ name: 'main', image: 'a', resources: each }] });
        return { body, ours: quotaRefusalOf(body.spec, [quota], ranges)?.reason, theirs: await dryRun(body) };
      }),
    );
    expectAgreement(results, 300);
    for (const { ours, theirs } of results.filter((each) => each.theirs?.includes('must specify')))
      expect(theirs).toContain(ours);
  }, 120_000);

  it('quotas refuse an object in the same namespaces, with the same words', async () => {
    const FAST = 'fast.storageclass.storage.k8s.io';
    const hard = fc.record({
      'requests.storage': rarely(oneOf('1Gi', '3G', '4096Mi'), 3),
      persistentvolumeclaims: rarely(oneOf(0, 1), 8),
      [`${FAST}/requests.storage`]: rarely(oneOf(0, '2Gi'), 4),
      [`${FAST}/persistentvolumeclaims`]: rarely(oneOf(0, 1), 6),
      services: rarely(oneOf(1, 2), 8),
      'services.loadbalancers': rarely(oneOf(0, 1), 4),
      'services.nodeports': rarely(oneOf(0, 1, 2), 3),
      'count/configmaps': rarely(oneOf(0, 1), 8),
      [`count/roles.${RBAC}`]: rarely(oneOf(0, 1), 8),
    });
    const claim = fc
      .tuple(oneOf('1Gi', '1500M', '2Gi'), oneOf('fast', 'slow', ''), rarely(oneOf('fast'), 6))
      .map(([storage, name, annotated]) => ({
        ...object('v1', 'PersistentVolumeClaim', 'a/a'),
        metadata: { annotations: annotated && { 'volume.beta.kubernetes.io/storage-class': annotated } },
        spec: {
          accessModes: ['ReadWriteOnce'],
          storageClassName: annotated ? undefined : name,
          resources: { requests: { storage } },
        },
      }));
    const service = fc
      .tuple(
        oneOf(
          {},
          { type: 'NodePort' },
          { type: 'LoadBalancer' },
          { type: 'LoadBalancer', allocateLoadBalancerNodePorts: false },
        ),
        someOf({ name: 'a', port: 80 }, { name: 'b', port: 443 }),
      )
      .map(([spec, ports]) => object('v1', 'Service', 'a/a', { spec: { ...spec, ports } }));
    const others = oneOf(configMap('a/a'), object(`${RBAC}/v1`, 'Role', 'a/a'));
    const contents = fc.array(fc.oneof(claim, service, others), { minLength: 1, maxLength: 4 });
    const homes = sample(fc.tuple(hard, contents), 120).map(([limits, objects], index) => {
      const name = `counted-${index}`;
      return {
        name,
        quota: object('v1', 'ResourceQuota', `${name}/all`, { spec: { hard: { ...limits, secrets: 0 } } }),
        objects: objects.map((each, at) => ({
          ...each,
          metadata: { ...each.metadata, namespace: name, name: `object-${at}` },
        })),
      };
    });
    const [namespaces, quotas] = [homes.map(({ name }) => namespace(name)), homes.map(({ quota }) => quota)];
    await create(namespaces);
    await create(quotas);
    const { findings } = await checked({
      'coldstart.toml': '[[cluster]]\nentry = "clusters/main"\n',
      'clusters/main/root.yaml': [kustomization('infra'), kustomization('app', { dependsOn: [{ name: 'infra' }] })],
      'infra/all.yaml': [...namespaces, ...quotas],
      'app/all.yaml': homes.flatMap(({ objects }) => objects),
    });
    const results = await Promise.all(
      homes.map(async ({ name, quota, objects }) => {
        await enforce(quota);
        await until(object('v1', 'Secret', `${name}/probe`), /exceeded quota/);
        const refusals = [];
        for (const each of objects) refusals.push(await apply(each));
        const own = findings.filter((each) => each.rule === 'over-quota' && each.objects[0].namespace === name);
        const ours = own.find(({ severity }) => severity === 'error');
        return { quota, objects, own, ours, theirs: refusals.filter(Boolean).join('\n') };
      }),
    );
    expectAgreement(results, 120);
    expect(results.filter(({ ours, theirs }) => theirs && !ours)).toEqual([]);
    expect(
      results.filter(({ own, theirs }) => theirs && !own.some(({ clusterError }) => quotes(theirs, clusterError))),
    ).toEqual([]);
  }, 120_000);

  it('admission policies deny the same objects', async () => {
    const expressions = [
      "object.data.mode != 'debug'",
      "has(object.data.owner) && object.data.owner.startsWith('team-')",
      "oldObject != null || !('owner' in object.data)",
      "variables.mode.matches('^q[a-z]+$')",
      'object.data.all(key, size(key) < 5)',
      "request.operation == 'UPDATE' || size(object.data) == 1",
      "object.?data.?owner.orValue('') != 'nobody'",
      'object.data.mode != params.data.banned',
      "namespaceObject.metadata.name != 'default' || object.data.mode == 'quiet'",
      "object.data.mode.matches('^q[[:alpha:]]+$')",
    ];
    const params = configMap('default/parameters', { banned: 'debug' });
    await create([params]);
    const ADMISSION = 'admissionregistration.k8s.io/v1';
    const policies = expressions.map((expression, index) =>
      object(ADMISSION, 'ValidatingAdmissionPolicy', `policy-${index}`, {
        spec: {
          matchConstraints: {
            resourceRules: [
              {
                apiGroups: [''],
                apiVersions: ['v1'],
                operations: ['CREATE'],
                resources: ['configmaps'],
                resourceNames: [`judged-${index}`],
              },
            ],
          },
          paramKind: { apiVersion: 'v1', kind: 'ConfigMap' },
          variables: [{ name: 'mode', expression: 'object.data.mode' }],
          validations: [{ expression }],
        },
      }),
    );
    await create(
      policies.flatMap((policy) => [
        policy,
        object(ADMISSION, 'ValidatingAdmissionPolicyBinding', policy.metadata.name, {
          spec: {
            policyName: policy.metadata.name,
            validationActions: ['Deny'],
            paramRef: { name: 'parameters', parameterNotFoundAction: 'Deny' },
          },
        }),
      ]),
    );
    await sleep(1000);
    await until(configMap('default/judged-6', { mode: 'a', owner: 'nobody' }), /failed expression/);
    for (const name of ['judged-8', 'judged-9'])
      await until(configMap(`default/${name}`, { mode: 'a' }), /failed expression/);
    await until(
      configMap('kube-public/judged-0', { mode: 'a' }),
      'denied request: failed to configure binding: no params found for policy binding with `Deny` parameterNotFoundAction',
    );
    const evaluate = await loadEvaluator();
    const data = ['debug', 'quiet'].flatMap((mode) => [{ mode }, { mode, owner: 'team-a' }, { mode, owner: 'nobody' }]);
    const type = { apiVersion: 'v1', plural: 'configmaps', scope: 'Namespaced' } as const;
    const results = await Promise.all(
      policies.flatMap((policy, index) =>
        data.map(async (each) => {
          const body = configMap(`default/judged-${index}`, each);
          return {
            body,
            ours: denialOf(policy, { object: body, type, namespaceObject: namespace('default') }, evaluate, params)
              ?.message,
            theirs: await dryRun(body),
          };
        }),
      ),
    );
    expectAgreement(results, 40);
    for (const { ours, theirs } of results.filter((each) => each.ours))
      expect(theirs).toContain(`denied request: ${ours}`);
  }, 120_000);
});
