import { App, Chart, JsonPatch } from 'cdk8s';
import { k8s } from 'cdk8s-plus-27';
import { emit } from '../../src/cluster/objects';
import { amend, workloadIn } from '../../src/cluster/users-workloads';
import { Field } from '../../src/kube/field';
import { checkAtSynthesis } from '../../src/synthesis/validation';

const jobIn = (chart: Chart) => new k8s.KubeJob(chart, 'job', {
  metadata: { name: 'report' },
  spec: { template: { spec: { restartPolicy: 'Never', containers: [{ name: 'app', image: 'report:1' }] } } },
});

test('a namesake from another API group is no workload', () => {
  const chart = new Chart(new App(), 'chart');
  const job = jobIn(chart);
  Object.assign(new k8s.KubeJob(chart, 'volcano'), { apiVersion: 'batch.volcano.sh/v1alpha1' });
  const given = Field.of({ workload: chart });
  expect(workloadIn(given.get('workload'), ['Job'], given.get('name'))).toBe(job);
});

test('an amendment follows later patches, keeps fields that the class does not know, and is made once per rendering', () => {
  const job = jobIn(new Chart(new App(), 'chart'));
  amend(job, (manifest: any) => manifest.spec.newer = [...manifest.spec.newer ?? [], manifest.spec.parallelism]);
  job.addJsonPatch(JsonPatch.add('/spec/parallelism', 2));
  expect([job.toJson().spec.newer, job.toJson().spec.newer]).toEqual([[2], [2]]);
});

test('only an amended workload is judged as ours', () => {
  const app = new App();
  const job = jobIn(new Chart(app, 'chart'));
  job.addJsonPatch(JsonPatch.replace('/metadata/name', 'Not A Name'));
  checkAtSynthesis(job, []);
  expect(app.synthYaml()).toContain('Not A Name');
  amend(job, () => undefined);
  expect(() => app.synthYaml()).toThrow(/metadata.name is "Not A Name"/);
});

test('one of our own objects is judged again once it is amended', () => {
  const app = new App();
  const map = emit(new Chart(app, 'chart'), 'map', 'ConfigMap', { name: 'map' }, {});
  checkAtSynthesis(map, []);
  app.synthYaml();
  let name = 'renamed';
  amend(map, (manifest: any) => manifest.metadata.name = name);
  expect(app.synthYaml()).toContain('name: renamed');
  name = 'Not A Name';
  expect(() => app.synthYaml()).toThrow(/metadata.name is "Not A Name"/);
});
