import { textAt } from '../repo/json.ts';
import type { KubeObject } from './object.ts';
import { type ServiceRef, serviceAt } from './webhook.ts';

export const API_SERVICE = 'apiregistration.k8s.io/APIService';

/** The API version that an APIService hands to a Service. Undefined where the API server answers it itself. */
export function aggregationOf(apiService: KubeObject): { apiVersion: string; service: ServiceRef } | undefined {
  const service = serviceAt(apiService, 'spec', 'service');
  const apiVersion = `${textAt(apiService, 'spec', 'group')}/${textAt(apiService, 'spec', 'version')}`;
  return service && { apiVersion, service };
}
