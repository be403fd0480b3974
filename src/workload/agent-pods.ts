import { IConstruct } from 'constructs';
import { AgentProgram } from './agent-program';
import { withOptions } from './containers';
import { Resources, WorkloadOptions } from './options';
import { LINUX } from './placement';
import { podTemplate, restrictedPod } from './pods';
import { PodTemplate } from '../kube/shapes';

export interface AgentPods {
  readonly program: AgentProgram;
  readonly args: string[];
  readonly resources: Resources;
  readonly serviceAccountName: string;
  readonly selector: Record<string, string>;
  readonly annotations?: Record<string, string>;
}

/** The pods of an agent that needs nothing but the API server. Only a new program rolls them: an agent follows its orders as it runs. */
export function restrictedAgentPods(scope: IConstruct, options: WorkloadOptions, pods: AgentPods): PodTemplate {
  const { program, args, resources, serviceAccountName, selector, annotations } = pods;
  return podTemplate(scope, options, {
    selector,
    annotations,
    configMaps: program.configMap && [program.configMap],
    needs: { nodeSelector: LINUX },
    spec: {
      serviceAccountName,
      securityContext: restrictedPod(scope),
      containers: [withOptions({ ...program.container, args, resources }, options)],
      volumes: program.volumes,
    },
  });
}
