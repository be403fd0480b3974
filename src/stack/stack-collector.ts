import { Construct } from 'constructs';
import { EfficiencyStackProps } from './stack-props';
import { Identity } from '../cluster/identity';
import { clusterOf, clusterScopeOf } from '../cluster/settings';
import { may } from '../kube/permissions';
import { nodeLabelsOf } from '../monitoring/model/coefficients';
import { sanitized } from '../monitoring/model/promql';
import { CollectorMode, CollectorProcessor, CollectorReceiver, OtelCollector, OtelCollectorProps } from '../otel';
import { escapeText } from '../otel/model/facts/expansion';
import { NODE_NAME } from '../otel/model/fragment';
import { Rbac } from '../workload/rbac';

const ACCOUNT_FOLDER = '/var/run/secrets/kubernetes.io/serviceaccount';
const POD = '__meta_kubernetes_pod';

/** What the rules, the alerts and `report` read of kube-state-metrics. */
const STATE_METRICS = [
  'node_(info|labels|status_allocatable)',
  'namespace_labels',
  'pod_(info|labels|owner|status_phase|container_resource_requests)',
  '(replicaset|replicationcontroller|job)_owner',
  'horizontalpodautoscaler_(info|.+_replicas)',
];

/** A collector that sends what the rules need from the kubelets and kube-state-metrics, under the cluster's name. */
export function addCollector(stack: Construct, props: OtelCollectorProps, plan: EfficiencyStackProps): OtelCollector {
  const onEachNode = props.mode === CollectorMode.DAEMON_SET;
  const isReplicated = !onEachNode && ((props.replicas ?? 1) > 1 || props.autoscaling !== undefined || props.externalScaling === true);
  const canAllocate = props.operator && props.mode === CollectorMode.STATEFUL_SET;
  const targetAllocator = props.targetAllocator ?? (isReplicated && canAllocate ? {} : undefined);
  const collector = new OtelCollector(stack, 'Collector', { ...props, targetAllocator });

  const identity = new Identity(stack, { application: 'efficiency-stack', metadata: props.metadata });
  const ownNode = onEachNode && !targetAllocator ? `\${env:${NODE_NAME.name}}` : undefined;
  const jobs = [kubeletJob(plan, ownNode), stateJob(plan.kubeStateMetricsNamespace ?? identity.namespace, ownNode)];
  const receiver = targetAllocator
    ? CollectorReceiver.prometheus({ scrapeConfigs: jobs })
    : CollectorReceiver.of('prometheus/cluster', { config: { scrape_configs: jobs } });
  const processors = [...clusterLabel(stack), CollectorProcessor.batch()];
  collector.addPipeline('metrics', { receivers: [receiver], processors, exporters: plan.exporters ?? [] });

  const { serviceAccountName } = collector;
  if (serviceAccountName) {
    new Rbac(stack, { identity, component: 'collector', suffix: 'kubelets', serviceAccountName }).grant(may(['get'], '', 'nodes/metrics'));
  }
  return collector;
}

/** Keeps each node's size, and the CPU time of its root cgroup and of its pods' own. */
function kubeletJob(plan: EfficiencyStackProps, ownNode?: string): Record<string, unknown> {
  const { rules, coefficients, kubeletInsecureSkipVerify } = plan;
  const nodeLabels = nodeLabelsOf(rules?.coefficients ?? coefficients ?? []).map(sanitized).filter(name => !/^\d/.test(name));
  return {
    job_name: 'kubelet-cadvisor',
    kubernetes_sd_configs: [{ role: 'node', ...ownNode && { selectors: [{ role: 'node', field: `metadata.name=${ownNode}` }] } }],
    scrape_interval: '30s',
    scheme: 'https',
    metrics_path: '/metrics/cadvisor',
    authorization: { credentials_file: `${ACCOUNT_FOLDER}/token` },
    tls_config: kubeletInsecureSkipVerify ? { insecure_skip_verify: true } : { ca_file: `${ACCOUNT_FOLDER}/ca.crt` },
    relabel_configs: [
      { target_label: 'node', source_labels: ['__meta_kubernetes_node_name'] },
      ...nodeLabels.map(name => ({ target_label: name, source_labels: [`__meta_kubernetes_node_label_${name}`] })),
    ],
    metric_relabel_configs: [
      { action: 'keep', source_labels: ['__name__', 'container'], regex: '(machine_cpu_cores|container_cpu_usage_seconds_total);' },
    ],
  };
}

/** It looks in one namespace, since a pod with these labels in any other could forge every team's figures. */
function stateJob(namespace: string, ownNode?: string): Record<string, unknown> {
  const selector = { role: 'pod', label: 'app.kubernetes.io/name=kube-state-metrics', ...ownNode && { field: `spec.nodeName=${ownNode}` } };
  return {
    job_name: 'kube-state-metrics',
    kubernetes_sd_configs: [{ role: 'pod', namespaces: { names: [namespace] }, selectors: [selector] }],
    scrape_interval: '30s',
    // As its Helm chart and its own manifests name the port.
    relabel_configs: [{ action: 'keep', source_labels: [`${POD}_container_port_name`, `${POD}_phase`], regex: 'http(-metrics)?;Running' }],
    metric_relabel_configs: [{ action: 'keep', source_labels: ['__name__'], regex: `kube_(${STATE_METRICS.join('|')})` }],
  };
}

/** Two clusters may write to one store, and have nodes and namespaces of the same names. */
function clusterLabel(stack: Construct): CollectorProcessor[] {
  const name = clusterOf(stack).clusterName ?? clusterScopeOf(stack)?.node.id;
  if (name === undefined) return [];
  const value = escapeText(name);
  return [CollectorProcessor.of('attributes/cluster', { actions: [{ action: 'insert', key: 'cluster', value }] })];
}
