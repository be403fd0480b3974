import fc from 'fast-check';
import { ensureNamespace, kubernetesVersion, tryApi } from './support/cluster';
import { invalidBehavior } from '../../src/autoscaling/rules/behavior';
import { invalidBounds } from '../../src/autoscaling/rules/bounds';
import { API_VERSIONS_CHECKED_SINCE } from '../../src/autoscaling/rules/fields';
import { invalidMetric } from '../../src/autoscaling/rules/metrics';
import { invalidTargetReference, targetApiVersion } from '../../src/autoscaling/rules/target';
import { Field } from '../../src/kube/field';
import { Version } from '../../src/kube/version';
import { autoscaled } from '../autoscaling/autoscaled';
import { arbitraryAutoscaling } from '../support/arbitrary-autoscaling';
import { findingsOf } from '../support/check';

const SAMPLES = 1000;

/** The rules that claim a refusal by this version of the API server. */
const refusals = [invalidBounds, invalidMetric, invalidBehavior, invalidTargetReference];
if (Version.of(kubernetesVersion).atLeast(API_VERSIONS_CHECKED_SINCE)) refusals.push(targetApiVersion);

const quantities = [undefined, '0', '-1', '1n', '1e3', '1.5Gi', '1GB', 'many', 5, 0];
const names = [undefined, '', '.', '..', '...', 'a/b', '50%', 'a|b', 'CPU', 'memory', 'ephemeral-storage', 'example.com/gpu'];
const targetOf = (type: string, figures: object) => ({ type, ...figures });

/** Values of the right type for each key, on both sides of each limit. */
const EDGES: Record<string, unknown[]> = {
  minReplicas: [undefined, -1, 0, 1, 6, 201],
  maxReplicas: [undefined, -1, 0, 1, 5],
  scaleTargetRef: [undefined, {}, { apiVersion: 'v1', kind: 'ReplicationController', name: 'web' }],
  apiVersion: [undefined, '', 'v1', 'apps/v1', 'apps/v1/x'],
  kind: [undefined, '', 'a/b', 'StatefulSet'],
  name: names,
  container: [undefined, '', 'App', 'a.b', 'a-1', 'a'.repeat(63), 'a'.repeat(64)],
  type: [undefined, '', 'Resource', 'ContainerResource', 'Pods', 'Object', 'External', 'Utilization', 'Value', 'AverageValue', 'Percent'],
  metrics: [
    undefined,
    [],
    [{}],
    [{ type: 'Resource', resource: { name: 'cpu', target: targetOf('Value', { averageValue: 1 }) }, pods: {} }],
  ],
  metric: [undefined, {}],
  describedObject: [undefined, { kind: 'Service', name: 'web' }],
  target: [
    undefined,
    targetOf('Value', { value: '1' }),
    targetOf('Utilization', { averageUtilization: 1 }),
    targetOf('Utilization', { averageValue: '1' }),
    targetOf('AverageValue', { averageValue: '1', value: '1' }),
    targetOf('AverageValue', { averageValue: '1', averageUtilization: 1 }),
    targetOf('AverageValue', { averageValue: '1', value: '0' }),
  ],
  averageUtilization: [undefined, -1, 0, 1, 5000],
  averageValue: quantities,
  value: [undefined, -1, 0, 1],
  stabilizationWindowSeconds: [undefined, -1, 0, 3600, 3601],
  selectPolicy: [undefined, '', 'max', 'Disabled'],
  policies: [undefined, [], [{}]],
  periodSeconds: [undefined, 0, 1, 1800, 1801],
};

function editableFields(field: Field): Field[] {
  const children = [...field.items(), ...field.entries().map(([, child]) => child)];
  return children.flatMap(child => [...Object.hasOwn(EDGES, child.key!) ? [child] : [], ...editableFields(child)]);
}

// Synthesized before the first request, so that no connection sits idle until the server closes it.
const validAutoscalers = fc.sample(arbitraryAutoscaling(), { seed: 4, numRuns: 150 }).map(props => autoscaled(props).autoscaler);
const index = fc.noBias(fc.nat());

/** A valid autoscaler with one value replaced, so that no refusal can hide behind another. */
const editedAutoscaler = fc.tuple(index, index, index).map(([base, place, choice]) => {
  const autoscaler = JSON.parse(JSON.stringify(validAutoscalers[base % validAutoscalers.length]));
  const fields = editableFields(Field.of(autoscaler.spec));
  const { parent, key } = fields[place % fields.length];
  (parent!.value as any)[key!] = structuredClone(EDGES[key!][choice % EDGES[key!].length]);
  return autoscaler;
});

const dryRun = (autoscaler: object) =>
  tryApi('POST', '/apis/autoscaling/v2/namespaces/test/horizontalpodautoscalers?dryRun=All&fieldValidation=Strict', autoscaler);

beforeAll(() => ensureNamespace('test'));

test('the rules refuse exactly the autoscalers that the API server refuses', async () => {
  const disagreements = [];
  let accepted = 0;
  for (const autoscaler of fc.sample(editedAutoscaler, { seed: 3, numRuns: SAMPLES })) {
    const { ok, body } = await dryRun(autoscaler);
    // What a feature gate would allow is a warning, and this server has the gate off.
    const errors = findingsOf(refusals, autoscaler, { kubernetesVersion })
      .filter(({ severity, message }) => severity === 'error' || message.includes('HPAScaleToZero'));
    if (ok !== (errors.length === 0)) disagreements.push({ spec: JSON.stringify(autoscaler.spec), server: body.message, errors });
    if (ok) accepted += 1;
  }
  expect(disagreements).toEqual([]);
  expect(accepted).toBeGreaterThan(SAMPLES / 4);
  expect(SAMPLES - accepted).toBeGreaterThan(SAMPLES / 4);
});

test('the API server stores the metrics of random valid props as we wrote them', async () => {
  for (const autoscaler of validAutoscalers) {
    const { status, body } = await dryRun(autoscaler);
    expect({ status, message: body.message }).toEqual({ status: 201 });
    expect(body.spec).toMatchObject(autoscaler.spec);
  }
});
