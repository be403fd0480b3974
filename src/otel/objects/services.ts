import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { Addresses } from '../model/addresses';
import { ResolvedSpec } from '../model/resolve';
import { CollectorSpec, COMPONENT } from '../model/spec';
import { CollectorMode } from '../model/enums';
import { monitoringPort, ServedPort } from '../model/ports';
import { emit, lazy } from '../../cluster/objects';
import { refuse } from '../../document/error';
import { expectText } from '../../document/expect';
import { Field } from '../../kube/field';
import { isServiceName } from '../../kube/names';
import { OPERATOR_MONITORING_PORT, operatorNames } from '../../kube/otel-operator';
import { show } from '../../kube/wording';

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

  public constructor(private readonly scope: Construct, private readonly blueprint: CollectorSpec, private readonly current: () => ResolvedSpec) {}

  public get(id: ServiceId): ApiObject | undefined {
    return this.objects.get(id);
  }

  /** A Service needs a port, so each is made once it has one. */
  public update({ ports }: ResolvedSpec): void {
    const { site } = this.blueprint;
    if (site.operator) return;
    const names = operatorNames(site.name);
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

  public addAlias(field: Field): void {
    const name = expectText(field);
    if (name === undefined) return;
    const { site } = this.blueprint;
    const { service, headlessService, monitoringService, extensionService } = operatorNames(site.name);
    if (site.mode === CollectorMode.SIDECAR) refuse(field, 'is set, but a sidecar has no Service', 'remove it');
    if (!isServiceName(name)) {
      refuse(field, `is ${show(name)}, which is not a Service's name`, 'use up to 63 lower-case letters, digits and inner hyphens');
    }
    if ([service, headlessService, monitoringService, extensionService].includes(name)) {
      refuse(field, `is ${show(name)}, which is already one of the collector's Services`, 'remove it');
    }
    this.add('AliasService', name, ports => {
      const chosen = dataPorts(ports);
      return chosen.length > 0
        ? chosen
        : refuse(field, `is ${show(name)}, but the collector has no port`, 'add a receiver that listens, or remove it');
    });
  }

  private add(id: ServiceId, name: string, choose: PortChoice): void {
    const { site, identity } = this.blueprint;
    const nodeLocal = site.mode === CollectorMode.DAEMON_SET && (id === 'Service' || id === 'AliasService');
    this.objects.set(id, emit(this.scope, id, 'Service', identity.metadata(COMPONENT, { name }), {
      spec: {
        selector: new Addresses(site, identity, []).podSelector,
        clusterIP: id === 'HeadlessService' ? 'None' : undefined,
        internalTrafficPolicy: nodeLocal ? 'Local' : undefined,
        ports: lazy(() => choose(this.current().ports)
          .map(({ name: portName, port, protocol, appProtocol }) => ({ name: portName, port, targetPort: port, protocol, appProtocol }))),
      },
    }));
  }
}
