import '../support/prometheus';
import { GUEST_FROZE } from './support/freeze';
import { installNodeTools } from './support/tools';
import { runIsolated } from '../cluster/support/run-isolated';

// Nothing can be downloaded once the run is in its own network namespace. Importing its helper has fetched Prometheus.
installNodeTools();
process.exitCode = runIsolated('node', '1.34');
if (process.exitCode === GUEST_FROZE) {
  console.error('The emulated guest froze. Starting once more.');
  process.exitCode = runIsolated('node', '1.34');
}
