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

/** A collector that sends what the rules need from the kubelets, under the cluster's name. */
export function addCollector(stack: Construct, props: OtelCollectorProps, plan: EfficiencyStackProps): OtelCollector {
  const onEachNode = props.mode === CollectorMode.DAEMON_SET;
  const isReplicated = !onEachNode && ((props.replicas ?? 1) > 1 || props.autoscaling !== undefined || props.externalScaling === true);
  const canAllocate = props.operator && props.mode === CollectorMode.STATEFUL_SET;
  const targetAllocator = props.targetAllocator ?? (isReplicated && canAllocate ? {} : undefined);
  const collector = new OtelCollector(stack, 'Collector', { ...props, targetAllocator });

  const ownNode = { selectors: [{ role: 'node', field: `metadata.name=\${env:${NODE_NAME.name}}` }] };
  const kubelets = targetAllocator
    ? CollectorReceiver.prometheus({ scrapeConfigs: [kubeletJob(plan)] })
    : CollectorReceiver.of('prometheus/kubelets', { config: { scrape_configs: [kubeletJob(plan, onEachNode ? ownNode : {})] } });
  const processors = [...clusterLabel(stack), CollectorProcessor.batch()];
  collector.addPipeline('metrics', { receivers: [kubelets], processors, exporters: plan.exporters ?? [] });

  // An account of the user's has the user's rights.
  if (collector.serviceAccount) {
    const identity = new Identity(stack, { application: 'efficiency-stack', metadata: props.metadata });
    new Rbac(stack, { identity, component: 'collector', suffix: 'kubelets', serviceAccountName: collector.serviceAccount.name })
      .grant(may(['get'], '', 'nodes/metrics'));
  }
  return collector;
}

/** Keeps each node's size, and the CPU time of its root cgroup and of its pods' own. */
function kubeletJob(plan: EfficiencyStackProps, discovery: object = {}): Record<string, unknown> {
  const { rules, coefficients, kubeletInsecureSkipVerify } = plan;
  const nodeLabels = nodeLabelsOf(rules?.coefficients ?? coefficients ?? []).map(sanitized).filter(name => !/^\d/.test(name));
  return {
    job_name: 'kubelet-cadvisor',
    kubernetes_sd_configs: [{ role: 'node', ...discovery }],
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

/** Two clusters may write to one store, and have nodes and namespaces of the same names. */
function clusterLabel(stack: Construct): CollectorProcessor[] {
  const name = clusterOf(stack).clusterName ?? clusterScopeOf(stack)?.node.id;
  if (name === undefined) return [];
  const value = escapeText(name);
  return [CollectorProcessor.of('attributes/cluster', { actions: [{ action: 'insert', key: 'cluster', value }] })];
}
