import { IConstruct } from 'constructs';
import { ORDERS_FILE } from './model/orders';
import { PodSpec } from '../kube/shapes';
import { AgentProgram } from '../workload/agent-program';
import { fieldVariable, withOptions } from '../workload/containers';
import { ContainerOptions, Resources } from '../workload/options';
import { restrictedPod } from '../workload/pods';

const ORDERS_FOLDER = '/etc/rightsize';
const CGROUPS_FOLDER = '/host/cgroup';
const NOBODY = 65534;

/** There is no CPU limit, since a throttled agent would raise others' limits too late. */
const DEFAULT_RESOURCES: Resources = { requests: { cpu: '50m', memory: '100Mi' }, limits: { memory: '200Mi' } };

export interface AgentPlan {
  readonly program: AgentProgram;

  /** The RightSizer's, and its account's. */
  readonly name: string;
  readonly namespace: string;
  readonly configMapName: string;
  readonly resizesPerMinute?: number;
  readonly writesCgroups: boolean;
}

/** The agent's pod, with a user's container options. */
export function agentPod(scope: IConstruct, options: ContainerOptions, plan: AgentPlan): PodSpec {
  const { program, name, namespace, configMapName, resizesPerMinute, writesCgroups } = plan;
  // Only root may write memory.reclaim, though it needs no capability. Under our own constraints, OpenShift assigns no user.
  const user = writesCgroups ? { runAsUser: 0, runAsNonRoot: false, seLinuxOptions: { type: 'spc_t' } } : { runAsUser: NOBODY };
  return {
    serviceAccountName: name,
    securityContext: { ...restrictedPod(scope), ...user },
    containers: [withOptions({
      ...program.container,
      args: [
        'rightsize', '--node=$(NODE_NAME)', `--orders=${ORDERS_FOLDER}/${ORDERS_FILE}`, `--cgroups=${CGROUPS_FOLDER}`,
        `--sizer=${namespace}/${name}`,
        ...resizesPerMinute === undefined ? [] : [`--resizes-per-minute=${resizesPerMinute}`],
      ],
      env: [fieldVariable('NODE_NAME', 'spec.nodeName')],
      resources: DEFAULT_RESOURCES,
      volumeMounts: [
        ...program.container.volumeMounts ?? [],
        { name: 'orders', mountPath: ORDERS_FOLDER, readOnly: true },
        { name: 'cgroups', mountPath: CGROUPS_FOLDER, readOnly: !writesCgroups },
      ],
    }, options)],
    volumes: [
      ...program.volumes ?? [],
      { name: 'orders', configMap: { name: configMapName } },
      { name: 'cgroups', hostPath: { path: '/sys/fs/cgroup', type: 'Directory' } },
    ],
  };
}
