import { runIsolated } from './support/run-isolated';
import { RELEASES } from './support/tools';
import { unpackFromDebian } from '../support/debian';

// The tests have no network.
unpackFromDebian('prometheus', ['prometheus']);

const versions = process.env.KUBERNETES_VERSIONS?.split(',') ?? Object.keys(RELEASES);
const failed = versions.filter(version => runIsolated('cluster', version) !== 0);
if (failed.length > 0) {
  console.error(`Failed on Kubernetes ${failed.join(' and ')}`);
  process.exitCode = 1;
}
