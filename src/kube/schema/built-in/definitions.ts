// What makes a CustomResourceDefinition invalid.

import { isObject, objectAt, textAt } from '../../../repo/json.ts';
import { JUNCTORS } from '../../crd-schema.ts';
import { invalid, missing } from '../violation.ts';
import type { Fields, TypeRules } from './fields.ts';
import { all, label, subdomain, text } from './forms.ts';

const TYPES = 'array boolean integer number object string';
const APPROVAL = 'api-approved.kubernetes.io';

function checkDefinition(crd: Fields): void {
  const [plural, group] = [textAt(crd.get('spec.names.plural')), textAt(crd.get('spec.group'))];
  const isMisnamed = plural && group && crd.get('metadata.name') !== `${plural}.${group}`;
  crd
    .require('spec')
    .refuse(isMisnamed, 'metadata.name', 'must be spec.names.plural+"."+spec.group', 'spec.names', 'spec.group');
  if (/(^|\.)(k8s|kubernetes)\.io$/.test(group ?? '') && !objectAt(crd.get('metadata.annotations'))[APPROVAL])
    crd.report(missing(['metadata', 'annotations', APPROVAL], 'protected groups must have approval annotation'));
}

function checkSpec(spec: Fields): void {
  const versions = spec.items('versions');
  spec
    .require('group names scope versions')
    .form('group', all(subdomain, text(/\./, 'should be a domain with at least one dot')))
    .oneOf('scope', 'Cluster Namespaced')
    .unique('versions', 'name')
    .refuse(spec.get('preserveUnknownFields') === true, 'preserveUnknownFields', 'cannot set to true')
    .refuse(
      versions.length > 0 && versions.filter((version) => version.get('storage') === true).length !== 1,
      'versions',
      'must have exactly one version marked as storage version',
    );
}

/** Every schema outside the junctors has to be structural. */
function checkSchema(schema: Fields): void {
  const { path, value } = schema.site;
  if (!isObject(value) || path.some((key) => JUNCTORS.includes(String(key)))) return;
  const { type } = value;
  if (!type && !value['x-kubernetes-int-or-string'] && !value['x-kubernetes-preserve-unknown-fields'])
    schema.report(missing(['type'], 'must not be empty for specified object fields'));
  if (type === 'array') schema.require('items');
  if (type !== 'object' && type !== 'string') schema.oneOf('type', TYPES);
  if (value.uniqueItems === true) schema.report(invalid(['uniqueItems'], true, 'cannot be set to true', 'Forbidden'));
  if (value.$ref) schema.report(invalid(['$ref'], undefined, '$ref is not supported', 'Forbidden'));
  if (value['x-kubernetes-list-type'] === 'map') schema.require('x-kubernetes-list-map-keys');
}

export const DEFINITION_RULES: TypeRules = {
  CustomResourceDefinition: checkDefinition,
  CustomResourceDefinitionSpec: checkSpec,
  CustomResourceDefinitionNames: (it) =>
    it
      .require('plural kind')
      .form('plural singular shortNames categories', label)
      .form('kind listKind', (kind) => label(String(kind).toLowerCase())),
  CustomResourceDefinitionVersion: (it) => it.require('name schema.openAPIV3Schema').form('name', label),
  CustomResourceColumnDefinition: (it) =>
    it.require('name type jsonPath').oneOf('type', 'boolean date integer number string'),
  JSONSchemaProps: checkSchema,
};
