import { parse } from 'yaml';

/** Stands in for js-yaml inside the Kubernetes client, so that the bundle holds one parser. */
export default { load: parse };
