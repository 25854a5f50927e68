// What a person has to do for an Application during a recovery.

import { slugOf } from '../../base/words.ts';
import type { ObjectRef } from '../../kube/object.ts';
import { describe } from '../../kube/object.ts';
import { isOpaque } from '../../kube/opaque.ts';
import type { Procedure } from '../../model/types.ts';
import { commandLine, readable } from '../../render/placeholders.ts';
import { USUAL_NAMESPACE } from './api.ts';
import { SECRET_TYPE } from './destinations.ts';

/** It sets `operation`, as Argo CD's own command does, and so needs no login. Nothing is pruned. */
export function syncProcedure(application: ObjectRef): Procedure {
  const { name, namespace = USUAL_NAMESPACE } = application;
  const title = `Sync ${describe(application)} by hand`;
  if (isOpaque([name, namespace])) return { title, isLate: true };
  const target = [`--namespace=${namespace}`, `applications.argoproj.io/${name}`];
  const wait = (condition: string): string =>
    commandLine('kubectl wait --timeout=30m', `--for=${condition}`, ...target);
  const start = commandLine('kubectl patch --type=merge', ...target, '--patch={"operation":{"sync":{}}}');
  return {
    title,
    command: `${wait('create')} &&\n  ${start}`,
    check: wait('jsonpath={.status.operationState.phase}=Succeeded'),
    isLate: true,
  };
}

const CLUSTER_LABEL = `${SECRET_TYPE}=cluster`;

/** Argo CD finds a cluster's Secret by its label and keys, whatever its name is. */
export function registrationProcedure(name: string, namespace: string, server?: string): Procedure {
  const title = `Register cluster ${readable(name)} with Argo CD`;
  if (isOpaque([name, namespace])) return { title };
  const secret = `cluster-${slugOf(name)}`;
  const scope = `--namespace=${namespace}`;
  const keys = [
    `--from-literal=name=${name}`,
    `--from-literal=server=${server ?? '<server>'}`,
    '--from-file=config=<config.json>',
  ];
  return {
    title,
    command: [
      commandLine('kubectl create secret generic', secret, scope, ...keys),
      commandLine('kubectl label secret', secret, scope, CLUSTER_LABEL),
    ].join(' &&\n  '),
    check: commandLine('kubectl get secrets', scope, `--selector=${CLUSTER_LABEL}`),
  };
}
