import { stringify } from 'yaml';
import { z } from 'zod';
import { KINDS } from '../kinds/index.ts';
import type { Kind } from '../kinds/kind.ts';
import { GROUP, pluralOf, VERSION } from '../kubernetes/names.ts';
import { resourceStatus } from '../kubernetes/status-schema.ts';
import { specSchema } from './json-schema.ts';
import { structural } from './structural.ts';

const HEADER = '# Made from controller/kinds by `npm run generate`. Do not edit.\n';
const READY = '.status.conditions[?(@.type=="Ready")]';

/** The text of each file in `crds/`, by name. */
export function crdFiles(): Map<string, string> {
  const options = { compat: 'yaml-1.1', aliasDuplicateObjects: false, lineWidth: 0 };
  return new Map(KINDS.map((kind) => [`${pluralOf(kind.name)}.yaml`, HEADER + stringify(crdOf(kind), options)]));
}

function crdOf(kind: Kind): unknown {
  const plural = pluralOf(kind.name);
  const spec = structural(specSchema(kind));
  const openAPIV3Schema = {
    description: spec.description,
    type: 'object',
    required: spec.required ? ['spec'] : undefined,
    properties: {
      apiVersion: { type: 'string' },
      kind: { type: 'string' },
      metadata: { type: 'object' },
      spec,
      status: statusSchema(),
    },
  };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${GROUP}` },
    spec: {
      group: GROUP,
      scope: 'Namespaced',
      names: { kind: kind.name, plural, singular: kind.name.toLowerCase(), categories: ['meshops'] },
      versions: [
        {
          name: VERSION,
          served: true,
          storage: true,
          subresources: { status: {} },
          additionalPrinterColumns: columnsOf(kind),
          schema: { openAPIV3Schema },
        },
      ],
    },
  };
}

function columnsOf({ printerColumns = {} }: Kind): unknown[] {
  const text = (name: string, jsonPath: string): object => ({ name, type: 'string', jsonPath });
  return [
    ...Object.entries(printerColumns).map(([name, field]) => text(name, `.spec.${field}`)),
    text('Ready', `${READY}.status`),
    text('Reason', `${READY}.reason`),
    text('Synced', '.status.synced'),
    { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' },
    { ...text('Message', `${READY}.message`), priority: 1 },
  ];
}

/** Its default tells tools that wait for a resource, such as Helm and Flux, that a new one has not been seen yet. */
function statusSchema(): unknown {
  const schema = z.toJSONSchema(resourceStatus, { target: 'openapi-3.0', io: 'input' });
  return { ...schema, default: { observedGeneration: -1 } };
}
