// Small builds that each lean on one corner of Kustomize. The real program says what is right.
import { configMap, deployment, type Files, object } from './support.ts';

const K = 'kustomization.yaml';
const RBAC = 'rbac.authorization.k8s.io/v1';
const component = (fields: object) => ({
  apiVersion: 'kustomize.config.k8s.io/v1alpha1',
  kind: 'Component',
  ...fields,
});
const over = (resources: unknown, fields: object = {}, more: Files = {}): Files => ({
  [K]: { resources: ['all.yaml'], ...fields },
  'all.yaml': resources,
  ...more,
});
const inline = (patch: unknown, target?: object, options?: object) => ({
  patch: typeof patch === 'string' ? patch : JSON.stringify(patch),
  target,
  options,
});
const yaml = (rest: string, name = 'a') => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n${rest}`;
const plugin = (kind: string, rest: object, metadata = {}) => object('builtin', kind, 'p', rest, metadata);
const ANY = { name: '.*' };

const container = {
  name: 'app',
  image: 'registry.example:5000/app:1@sha256:abc',
  args: ['$(HOST)', '--port=$(PORT)', '$$(HOST)', '$(OTHER) $('],
  env: [
    { name: 'A', valueFrom: { secretKeyRef: { name: 'key', key: 'k' } } },
    { name: 'B', value: '1' },
  ],
  envFrom: [{ configMapRef: { name: 'settings' } }],
};
const pod = {
  serviceAccountName: 'robot',
  containers: [container],
  initContainers: [{ name: 'i', image: 'busybox' }],
  volumes: null,
};
const subjects = [
  { kind: 'ServiceAccount', name: 'robot' },
  { kind: 'ServiceAccount', name: 'robot', namespace: 'default' },
  { kind: 'ServiceAccount', name: 'robot', namespace: 'elsewhere' },
  { kind: 'ServiceAccount', name: 'default', namespace: 'x' },
];
const roleRef = { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name: 'reader' };
const APP = [
  deployment('web', pod),
  object('apps/v1', 'StatefulSet', 'db', { spec: { serviceName: 'web', volumeClaimTemplates: [{ spec: {} }] } }),
  object('batch/v1', 'CronJob', 'tick', { spec: { jobTemplate: { spec: { template: { spec: pod } } } } }),
  object('v1', 'Service', 'web', { spec: { ports: [{ port: 80 }] } }),
  object('v1', 'ServiceAccount', 'robot'),
  object('v1', 'Namespace', 'old'),
  object(RBAC, 'Role', 'reader', { rules: [{ resourceNames: ['settings', 'key', 'other'] }] }),
  object(RBAC, 'RoleBinding', 'reader', { roleRef, subjects }),
  object(RBAC, 'ClusterRoleBinding', 'reader', { roleRef, subjects }),
  object('autoscaling/v2', 'HorizontalPodAutoscaler', 'web', { spec: { scaleTargetRef: { name: 'web' } } }),
  object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'widgets.example.com'),
  object('apiregistration.k8s.io/v1', 'APIService', 'v1.example.com', { spec: { service: { name: 'web' } } }),
  object('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', 'hook', {
    webhooks: [{ name: 'h', clientConfig: { service: { name: 'web', namespace: 'default' } } }],
  }),
  object('example.com/v1', 'Widget', 'w', {
    spec: { settings: 'settings', deep: { containers: [{ image: 'busybox:1' }] } },
  }),
];
const GENERATED = {
  configMapGenerator: [{ name: 'settings', literals: ['a=<b>&é', 'quoted="x"', 'n=1'] }],
  secretGenerator: [{ name: 'key', literals: [`k=${'long'.repeat(40)}`] }],
};
const replacing = (source: object, fieldPaths: string[], options = {}, select: object = { kind: 'Deployment' }) =>
  over(APP, { replacements: [{ source, targets: [{ select, fieldPaths, options }] }] });
const PORT = { kind: 'Service', fieldPath: 'spec.ports.0.port' };
const CONTAINERS = 'spec.template.spec.containers';
const jsonPatch = (...operations: object[]) => over(deployment('web', pod), { patches: [inline(operations, ANY)] });

export const BUILDS: Record<string, Files> = {
  'the default order': over(APP),
  'former names that a file comes with': over(
    object(
      'example.test/v1',
      'Widget',
      'new',
      { spec: { size: 1 } },
      {
        namespace: 'shop',
        annotations: {
          'internal.config.kubernetes.io/previousKinds': 'Widget',
          'internal.config.kubernetes.io/previousNames': 'old',
          'internal.config.kubernetes.io/previousNamespaces': 'default',
        },
      },
    ),
    { patches: [inline(object('example.test/v1', 'Widget', 'old', { spec: { size: 2 } }))] },
  ),
  'fifo order': over(APP, { sortOptions: { order: 'fifo' } }),
  'a custom order': over(APP, {
    sortOptions: { order: 'legacy', legacySortOptions: { orderFirst: ['Widget'], orderLast: ['Role'] } },
  }),
  'namespace, prefix and suffix with references': over(APP, {
    ...GENERATED,
    namespace: 'new',
    namePrefix: 'p-',
    nameSuffix: '-s',
  }),
  'labels of each sort': over(APP, {
    commonLabels: { a: 'true' },
    commonAnnotations: { b: '1' },
    labels: [
      { pairs: { c: 'c' } },
      { pairs: { d: 'd' }, includeTemplates: true },
      { pairs: { e: 'e' }, fields: [{ kind: 'Widget', path: 'spec/marks', create: true }] },
    ],
  }),
  'images and replicas': over(APP, {
    images: [
      { name: 'registry.example:5000/app', newTag: '2' },
      { name: 'busy.*', newName: 'other', digest: 'sha256:1' },
    ],
    replicas: [{ name: 'web', count: 3 }, { name: 'db' }],
  }),
  'a tag suffix': over(APP, { images: [{ name: 'busybox', tagSuffix: '-x' }] }),
  'one base under two prefixes': {
    [K]: { resources: ['one'], bases: ['two'], namespace: 'all' },
    [`one/${K}`]: { resources: ['../base'], namePrefix: 'one-' },
    [`two/${K}`]: { resources: ['../base'], namePrefix: 'two-' },
    [`base/${K}`]: { resources: ['all.yaml'], ...GENERATED },
    'base/all.yaml': APP.slice(0, 5),
  },
  'generators that merge and replace': {
    [K]: {
      resources: ['base'],
      generatorOptions: { labels: { g: 'g' }, immutable: true },
      configMapGenerator: [
        { name: 'settings', behavior: 'merge', envs: ['a.env'], files: ['b.bin', 'c=a.env'] },
        { name: 'empty' },
      ],
      secretGenerator: [{ name: 'key', behavior: 'replace', type: 'tls', options: { disableNameSuffixHash: true } }],
    },
    'a.env': '\uFEFFA=1\r\n  # comment\r\n\r\n B = "x" \r\nC\r\n',
    'b.bin': new Uint8Array([255, 0, 1]),
    [`base/${K}`]: { resources: ['all.yaml'], namePrefix: 'p-', ...GENERATED },
    'base/all.yaml': APP,
  },
  'a generator that merges into a manifest': over(yaml('data:\n  n: 1.0\n'), {
    configMapGenerator: [{ name: 'a', behavior: 'merge', literals: ['b=c'] }],
  }),
  'a component': over(
    APP,
    { components: ['c'] },
    {
      [`c/${K}`]: component({ resources: ['x.yaml'], namePrefix: 'c-', ...GENERATED }),
      'c/x.yaml': configMap('x'),
    },
  ),
  configurations: over(
    APP,
    { ...GENERATED, namespace: 'n', configurations: ['c.yaml'] },
    {
      'c.yaml': {
        nameReference: [{ kind: 'ConfigMap', fieldSpecs: [{ kind: 'Widget', path: 'spec/settings' }] }],
        namespace: [{ kind: 'Widget', path: 'spec/to/ns', create: true }],
      },
    },
  ),
  vars: over(APP, {
    namePrefix: 'p-',
    vars: [
      { name: 'HOST', objref: { apiVersion: 'v1', kind: 'Service', name: 'web' } },
      {
        name: 'PORT',
        objref: { apiVersion: 'v1', kind: 'Service', name: 'web' },
        fieldref: { fieldpath: 'spec.ports[0].port' },
      },
    ],
  }),
  'origin annotations': {
    [K]: { resources: ['base'], buildMetadata: ['originAnnotations'] },
    [`base/${K}`]: { resources: ['./x.yaml'], ...GENERATED },
    'base/x.yaml': configMap('x'),
  },
  'built-in plugins': over(
    APP,
    {
      generators: ['g.yaml'],
      transformers: [
        't.yaml',
        JSON.stringify(plugin('SuffixTransformer', { suffix: '-s', fieldSpecs: [{ path: 'metadata/name' }] })),
      ],
    },
    {
      'g.yaml': plugin('ConfigMapGenerator', { literals: ['a=b'] }, { name: 'settings' }),
      't.yaml': [
        plugin(
          'NamespaceTransformer',
          { unsetOnly: true, setRoleBindingSubjects: 'allServiceAccounts' },
          { namespace: 'n' },
        ),
        plugin('LabelTransformer', { labels: { a: 'b' }, fieldSpecs: [{ path: 'metadata/labels', create: true }] }),
        plugin('PatchTransformer', inline([{ op: 'add', path: '/x', value: 1 }], { kind: 'Widget' })),
        plugin('ImageTagTransformer', { imageTag: { name: 'busybox', newTag: '9' } }),
        plugin('PatchStrategicMergeTransformer', { patches: JSON.stringify(deployment('web', { hostname: 'h' })) }),
      ],
    },
  ),
  'local configuration': over([
    configMap('a', {}, { annotations: { 'config.kubernetes.io/local-config': true } }),
    configMap('b', {}, { annotations: { 'config.kubernetes.io/local-config': 'false' } }),
  ]),
  lists: over(
    [{ kind: 'List', items: [configMap('a'), { kind: 'ConfigMapList', items: [configMap('b')] }] }, configMap('c'), {}],
    { sortOptions: { order: 'fifo' } },
  ),
  'annotations that are not text': over(
    yaml('  annotations: {a: 1.0, b: true, c: 2024-01-01, d: null, e: , f: 010}\n  labels: {}\n'),
  ),
  'a prefix configured for one kind': over(
    APP,
    { namePrefix: 'p-', configurations: ['c.yaml'] },
    { 'c.yaml': { namePrefix: [{ kind: 'Widget', path: 'metadata/name' }] } },
  ),
  'a lone container without a name': over(deployment('web', { containers: [{ image: 'a' }] }), {
    patches: [inline(deployment('web'))],
  }),
  'block scalars at the end of a text': over(yaml('data:\n  a: |\n    x\n    y'), {
    patches: [
      inline(yaml('data:\n  b: >\n    x\n    y\n')),
      inline('- op: add\n  path: /data/c\n  value: |\n    x\n', ANY),
    ],
  }),
  'a repeated annotation': over(yaml('  annotations:\n    a: one\n    a: two\n')),
  'a repeated key in an object that is deleted': over(yaml('data: {a: b, a: c}\n'), {
    patches: [inline({ ...configMap('a'), $patch: 'delete' })],
  }),
  'numbers that are not keys': over(yaml('data:\n  "80": |\n    80: x\n    81: y\n')),
  'CRLF, a BOM and anchors': over(
    `\uFEFF---\n# only a comment\n---\n${yaml('data: &d\n  a: |\n    x\n    y\nmore:\n  <<: *d\n  b: on\n')}`.replaceAll(
      '\n',
      '\r\n',
    ),
  ),
  'files with a BOM, joined': over(`\uFEFF${yaml('')}---\n\uFEFF${yaml('', 'b')}`),
  'text after the end of a document': over(
    `${yaml('data:\n  a: |\n    x\n')}...\n${yaml('', 'b')}---\n${yaml('', 'c')}`,
  ),
  'tabs between quotes and comments': over(
    `${yaml('data:\n  a: "b\n\t\n   c"\n')}---\n${yaml('# a\n\t# b\ndata: {}\n', 'b')}`,
  ),
  'a comment before the first separator': {
    [K]: '# c\n---\nresources: [a.yaml]\n---\nother: 1\n',
    'a.yaml': configMap('a'),
  },
  'folded text': over(
    yaml(
      '  annotations:\n    a: >-\n      x\n        z\ndata:\n  a: >-\n    x\n      y\n    z\n    w\n\n      v\n  b: >\n    x\n    y\n',
    ),
  ),
  'fields in another case': { [K]: { Resources: ['a.yaml'], nameprefix: 'p-' }, 'a.yaml': configMap('a') },
  'blank and null values under a patch': over(yaml('data:\n  a:\n  b: null\n  c: ~\n  d: x\nlist:\n- e:\n'), {
    patches: [inline(configMap('a', { d: null, e: { f: null } }))],
  }),
  'a number over quoted text': over(yaml('data: {a: "x", b: x, c: "1", d: 1}\n'), {
    patches: [inline(yaml('data: {a: 1.0, b: 2, c: true, d: "3"}\n'))],
  }),
  'a null annotation with a target': over(configMap('a', {}, { annotations: { a: 'b' }, labels: { c: 'd' } }), {
    patches: [inline(yaml('  annotations: {a: null}\n  labels: {c: null, n: 1}\n'), ANY)],
  }),
  'a null annotation without a target': over(configMap('a', {}, { annotations: { a: 'b' } }), {
    patches: [inline(yaml('  annotations: {a: null}\n'))],
  }),
  'a null annotation in the old field': over(configMap('a', {}, { annotations: { a: 'b' } }), {
    patchesStrategicMerge: [yaml('  annotations: {a: null}\n')],
  }),
  'replacing a whole object': over(configMap('a', { a: 'b' }), {
    patches: [inline({ ...configMap('a', { c: 'd' }), $patch: 'replace' })],
  }),
  'changing name and kind': over(APP, {
    patches: [
      inline(
        object('v9', 'Other', 'renamed', {}, { namespace: 'x' }),
        { kind: 'ServiceAccount' },
        { allowNameChange: true, allowKindChange: true },
      ),
    ],
  }),
  'an object inside a custom resource': over(object('x/v1', 'X', 'x', { spec: deployment('web', pod) }), {
    patches: [inline(object('x/v1', 'X', 'x', { spec: deployment('web', { containers: [{ name: 'new' }] }) }))],
  }),
  'a patch by an earlier name': {
    [K]: { resources: ['base'], patches: [inline(configMap('a', { b: 'c' }))] },
    [`base/${K}`]: { resources: ['a.yaml'], namePrefix: 'p-', namespace: 'n' },
    'base/a.yaml': configMap('a'),
  },
  'an empty patch file': over(APP, { patches: [{ path: 'p.yaml' }] }, { 'p.yaml': '# nothing\n' }),
  'a JSON patch that adds an annotation': jsonPatch({ op: 'add', path: '/metadata/annotations/a~1b', value: 1 }),
  'a JSON patch that replaces a missing key': jsonPatch({ op: 'replace', path: '/spec/missing', value: 1 }),
  'a JSON patch in a YAML file': over(
    APP,
    { namePrefix: 'p-', patchesJson6902: [{ path: 'p.yaml', target: { name: 'web', kind: 'Service' } }] },
    { 'p.yaml': '- {op: add, path: /spec/a, value: yes}\n- {op: add, path: /spec/b, value: 2024-01-01}\n' },
  ),
  'a replacement into text': replacing(PORT, [`${CONTAINERS}.[name=ap].env.[name=B].value`, `${CONTAINERS}.*.args.0`]),
  'a replacement that creates': replacing(
    PORT,
    ['spec.a.b', 'metadata.annotations.[a.b/c]', `${CONTAINERS}.0.env.[name=C].value`, 'spec.list.0'],
    { create: true },
  ),
  'a replacement of a map': replacing({ kind: 'Widget', fieldPath: 'spec.deep' }, ['spec.template', 'spec.new'], {
    create: true,
  }),
  'a replacement with delimiters': replacing(
    { kind: 'APIService', options: { delimiter: '.', index: 1 } },
    [`${CONTAINERS}.0.image`],
    { delimiter: '/', index: -1 },
  ),
  'replacements in a file': over(
    APP,
    { replacements: [{ path: 'r.yaml' }] },
    { 'r.yaml': '- sourceValue: x\n  targets:\n  - select: {name: "we.*"}\n    reject: [{kind: Service}]\n' },
  ),
};

export const FAILURES: Record<string, Files> = {
  'a missing file': { [K]: { resources: ['none.yaml'] } },
  'a folder without a kustomization': { [K]: { resources: ['a'] }, 'a/b.yaml': configMap('b') },
  'two kustomization files': { [K]: { resources: [] }, 'kustomization.yml': { resources: [] } },
  'an empty kustomization': { [K]: 'kind: Kustomization\nresources:\n' },
  'an empty entry': { [K]: 'resources:\n-\n' },
  'an unknown field': { [K]: { resource: [] } },
  'a number for a tag': over(APP, { images: [{ name: 'a', newTag: 1 }] }),
  'a wrong apiVersion': over(APP, { apiVersion: 'v1' }),
  'a wrong kind': over(APP, { kind: 'Other' }),
  'a broken kustomization': { [K]: 'resources: [\n' },
  'a loop': { [K]: { resources: ['a'] }, [`a/${K}`]: { resources: ['..'] } },
  'a file outside the folder': {
    [K]: { resources: ['a'] },
    [`a/${K}`]: { resources: ['../b.yaml'] },
    'b.yaml': configMap('b'),
  },
  'a component as a resource': { [K]: { resources: ['a'] }, [`a/${K}`]: component({ resources: [] }) },
  'a base as a component': { [K]: { components: ['a'] }, [`a/${K}`]: { resources: [] } },
  'a file as a component': { [K]: { components: ['a.yaml'] }, 'a.yaml': configMap('a') },
  'a folder as a patch': over(APP, { patches: [{ path: 'a' }] }, { 'a/b': '' }),
  'broken YAML': over('a: [\n'),
  'text after a separator': over(`${yaml('')}--- x\n${yaml('', 'b')}`),
  'a line with only a tab': over(yaml('data:\n  a: b\n\t\n')),
  'a tab before a comment': { [K]: 'resources: []\n\t# none\n' },
  'an empty first document': { [K]: '---\n# c\n---\nresources: []\n' },
  'a repeated key': over(yaml('data:\n  a: b\n  a: c\n')),
  'a number for a key': over(yaml('data:\n  8080: x\n')),
  'a template expression': over(yaml('data:\n  a: {{ b }}\n')),
  values: over('replicas: 1\n'),
  'a list of values': over('- a: b\n'),
  'a blank subject namespace': over(
    object(RBAC, 'RoleBinding', 'a', { subjects: [{ ...subjects[0], namespace: null }] }),
  ),
  'a file in a missing folder': { [K]: { resources: ['none/a.yaml'] } },
  'a number for a generated key': { [K]: { configMapGenerator: [{ name: 'a', literals: ['8080=x'] }] } },
  'a number for an annotation': over(configMap('a', {}, { annotations: { 1: 'x' } })),
  'no kind': over('apiVersion: v2\nname: chart\n'),
  'no name': over('kind: Chart\n'),
  'an object twice': over([configMap('a'), configMap('a', {}, { namespace: 'default' })]),
  'two namespaces made one': over([object('v1', 'Namespace', 'a'), object('v1', 'Namespace', 'b')], { namespace: 'c' }),
  'a patch without a match': over(APP, { patches: [inline(configMap('none'))] }),
  'a patch of the wrong shape': over(APP, { patches: [inline(deployment('web', { containers: { a: 'b' } }))] }),
  'a patch without a name': over(APP, { patches: [inline('kind: X\nspec: {}\n', ANY)] }),
  'two patches with one target': over(APP, { patches: [inline(`${yaml('')}---\n${yaml('', 'b')}`, ANY)] }),
  'a JSON patch without a target': over(APP, { patches: [inline([{ op: 'remove', path: '/a' }])] }),
  'a JSON patch in flow style': over(APP, { patches: [inline('[{op: add, path: /a, value: b}]', ANY)] }),
  'a JSON patch below a missing key': jsonPatch({ op: 'add', path: '/a/b', value: 1 }),
  'a generator that meets an object': over(configMap('settings'), GENERATED),
  'a generator with nothing to merge': { [K]: { configMapGenerator: [{ name: 'a', behavior: 'merge' }] } },
  'a repeated generator key': { [K]: { secretGenerator: [{ name: 'a', literals: ['a=b', 'a=c'] }] } },
  'replicas for nothing': over(APP, { replicas: [{ name: 'none', count: 1 }] }),
  'a replacement from nothing': replacing({ kind: 'None' }, ['a']),
  'a replacement from several': replacing({ name: 'web' }, ['a']),
  'a replacement into nothing': replacing(PORT, ['spec.none']),
  'a var for nothing': over(APP, { vars: [{ name: 'A', objref: { kind: 'Service', name: 'web' } }] }),
  'charts without the flag': { [K]: { helmCharts: [{ name: 'a' }] } },
};
