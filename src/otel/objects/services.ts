import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { Identity } from '../../cluster/identity';
import { emit, lazy } from '../../cluster/objects';
import { refuseProp } from '../../cluster/props';
import { nonEmpty } from '../../kube/json';
import { OPERATOR_MONITORING_PORT, operatorNames } from '../../kube/otel-operator';
import { show } from '../../kube/wording';
import { serviceLabels } from '../../workload/discovery';
import { podSelectorOf } from '../model/addresses';
import { CollectorMode } from '../model/enums';
import { monitoringPort, ServedPort } from '../model/ports';
import { CollectorModel, ResolvedSpec } from '../model/resolve';
import { COMPONENT } from '../model/spec';

/** These are also the Services' construct ids. */
export type ServiceId = 'Service' | 'HeadlessService' | 'MonitoringService' | 'ExtensionService' | 'AliasService';

type PortChoice = (ports: readonly ServedPort[]) => ServedPort[];

const dataPorts: PortChoice = ports => ports.filter(({ purpose }) => purpose === 'data');
const extensionPorts: PortChoice = ports => ports.filter(({ purpose }) => purpose === 'extension');
const monitoringPorts: PortChoice = ports => {
  const port = monitoringPort(ports);
  return port ? [{ ...port, name: OPERATOR_MONITORING_PORT }] : [];
};

/** The Services that are ours to make: the operator's where it does not run, and the alias. */
export class CollectorServices {
  private readonly objects = new Map<ServiceId, ApiObject>();

  public constructor(private readonly scope: Construct, private readonly identity: Identity, private readonly model: CollectorModel) {}

  public get(id: ServiceId): ApiObject | undefined {
    return this.objects.get(id);
  }

  /** A Service needs a port, so each is made once it has one. */
  public provideFor({ ports }: ResolvedSpec): void {
    const { context } = this.model.spec;
    if (context.operator) return;
    const names = operatorNames(context.name);
    const wanted: Array<[ServiceId, string, PortChoice]> = [
      ['Service', names.service, dataPorts],
      ['HeadlessService', names.headlessService, dataPorts],
      ['MonitoringService', names.monitoringService, monitoringPorts],
      ['ExtensionService', names.extensionService, extensionPorts],
    ];
    for (const [id, name, choose] of wanted) {
      if (!this.objects.has(id) && choose(ports).length > 0) this.add(id, name, choose);
    }
  }

  public addAlias(name: string): void {
    const refuseAlias = (problem: string, fix: string): never =>
      refuseProp(this.scope, 'aliasServiceName', `is ${show(name)}, ${problem}`, fix);
    const { service, headlessService, monitoringService, extensionService } = operatorNames(this.model.spec.context.name);
    if ([service, headlessService, monitoringService, extensionService].includes(name)) {
      refuseAlias('which is already one of the collector\'s Services', 'remove it');
    }
    this.add('AliasService', name, ports =>
      nonEmpty(dataPorts(ports)) ?? refuseAlias('but the collector has no port', 'add a receiver that listens, or remove it'));
  }

  private add(id: ServiceId, name: string, choose: PortChoice): void {
    const { context } = this.model.spec;
    const nodeLocal = context.mode === CollectorMode.DAEMON_SET && (id === 'Service' || id === 'AliasService');
    const labels = id === 'MonitoringService' ? serviceLabels(this.identity, COMPONENT) : undefined;
    this.objects.set(id, emit(this.scope, id, 'Service', this.identity.metadata(COMPONENT, { name, labels }), {
      spec: {
        selector: podSelectorOf(context),
        clusterIP: id === 'HeadlessService' ? 'None' : undefined,
        internalTrafficPolicy: nodeLocal ? 'Local' : undefined,
        ports: lazy(() => choose(this.model.resolve(true).ports)
          .map(({ name: portName, port, protocol, appProtocol }) => ({ name: portName, port, targetPort: port, protocol, appProtocol }))),
      },
    }));
  }
}
