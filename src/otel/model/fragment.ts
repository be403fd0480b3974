import { ConfigOrders } from './config-builder';
import { refuse } from '../../document/error';
import { expectList, expectText, required } from '../../document/expect';
import { Field } from '../../kube/field';
import { EnvVar } from '../../kube/shapes';
import { fieldVariable } from '../../workload/containers';

/** What one call, or one preset, adds to a collector. */
export interface ConfigFragment extends Partial<ConfigOrders> {
  readonly variables?: readonly EnvVar[];
}

export const POD_NAME = fieldVariable('POD_NAME', 'metadata.name');
export const NODE_NAME = fieldVariable('K8S_NODE_NAME', 'spec.nodeName');
export const NODE_ADDRESS = fieldVariable('K8S_NODE_IP', 'status.hostIP');

/** A list of pipelines' ids, which must not be empty if it is there. */
export function expectPipelineIds(field: Field): string[] | undefined {
  const ids = expectList(field)?.map(item => required(item, expectText, 'name a pipeline'));
  if (ids?.length === 0) refuse(field, 'is empty', 'name a pipeline, or remove the option');
  return ids && [...new Set(ids)].sort();
}
