import type { Manifest } from '../../kube/object.ts';
import type { Unit } from '../../model/types.ts';
import type { Delivery } from '../../rules/schemas/delivery.ts';
import { writeModeOf } from './api.ts';

/** Argo CD never asks the server to refuse unknown fields, so only a server-side apply does. */
export function applicationDelivery({ manifest }: Unit, { object }: Manifest): Delivery {
  const isServerSide = !!manifest && writeModeOf(manifest.object, object) === 'server-side';
  return { modes: [isServerSide ? 'server-side' : 'lenient'] };
}
