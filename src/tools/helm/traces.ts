// How the work of Helm shows on a running cluster, whichever tool runs it.

import { annotationOf } from '../../kube/object.ts';
import { RELEASE_NAME, RELEASE_NAMESPACE } from '../../render/chart.ts';
import type { Traces } from '../traces.ts';
import { releaseRef } from './install/command-line.ts';

export const helmTraces: Traces = {
  // The record of a release is written under the capitalised name.
  creators: /^helm\d?(\.exe)?$/i,
  markOf(object, managers) {
    const [name, namespace] = [RELEASE_NAME, RELEASE_NAMESPACE].map((key) => annotationOf(object, key));
    const isOriginal = managers.length === 0 || managers.some((manager) => /helm/i.test(manager));
    return name && namespace && isOriginal ? releaseRef(namespace, name) : undefined;
  },
};
