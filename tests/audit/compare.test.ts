import { expect, it } from 'vitest';
import { compare } from '../../src/cluster/lock/compare.ts';
import { ownedPart } from '../../src/kube/managed-fields.ts';
import { opaqueVariable } from '../../src/kube/opaque.ts';
import { placeholder } from '../../src/render/placeholders.ts';

const DOMAIN = opaqueVariable('DOMAIN');

it.each([
  [`https://${DOMAIN}/login`, 'https://example.com/login', ['example.com']],
  [`db.${placeholder('CLUSTER_NAME')}.local`, 'db.prod.local', ['prod']],
  ['ENC[AES256_GCM,data:abc,type:str]', 'hunter2', ['hunter2']],
  [`UNKNOWN at ${DOMAIN}`, 'UNKNOWN at example.com', ['example.com']],
])('takes only our own markers in %s for unknown', (written, live, unknowns) => {
  expect(compare({ a: written }, { a: live })).toEqual({ unknowns });
});

it.each(['UNKNOWN', 'ENCRYPTED', `\${HOME}`, '<b>'])("compares the user's own text %s beside a marker", (word) => {
  expect(compare({ a: `${word} at ${DOMAIN}` }, { a: 'other at example.com' }).differsAt).toEqual(['a']);
});

it('cuts an object down to the fields and items of one manager', () => {
  const ports = [80, 443].map((port) => ({ port, protocol: 'TCP', targetPort: port }));
  const fields = {
    'f:finalizers': { '.': {}, 'v:"ours"': {} },
    'f:ports': { 'k:{"port":443,"protocol":"TCP"}': { '.': {}, 'f:port': {} } },
  };
  expect(ownedPart({ finalizers: ['theirs', 'ours'], ports, type: 'ClusterIP' }, fields)).toEqual({
    finalizers: ['ours'],
    ports: [{ port: 443 }],
  });
});
