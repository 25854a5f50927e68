import { pluralOf } from './built-in.ts';

const SHORT_NAMES = new Map([
  ['cm', 'ConfigMap'],
  ['crd', 'CustomResourceDefinition'],
  ['deploy', 'Deployment'],
  ['ds', 'DaemonSet'],
  ['ns', 'Namespace'],
  ['po', 'Pod'],
  ['pvc', 'PersistentVolumeClaim'],
  ['sa', 'ServiceAccount'],
  ['sts', 'StatefulSet'],
  ['svc', 'Service'],
]);

/** Whether a command line means `kind` by `typed`: in any case, short, plural or with its group. */
export function namesKind(typed: string, kind: string, shortNames: readonly string[] = []): boolean {
  const [word = ''] = typed.toLowerCase().split('.');
  return SHORT_NAMES.get(word) === kind || [kind.toLowerCase(), pluralOf(kind), ...shortNames].includes(word);
}
