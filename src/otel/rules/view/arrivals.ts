import { ConfiguredCollector, isConfigured } from './collectors';
import { portNumberAt, serviceAt, targetPortOf } from './network';
import { ManifestSet } from '../../../checks/engine/manifest-set';
import { Destination } from '../../model/facts/destinations';
import { isAnyHost, isLoopback, Listener } from '../../model/facts/listeners';

/** An OTLP receiver's socket that a destination leads to. */
export interface Arrival {
  readonly collector: ConfiguredCollector;
  readonly listener: Listener;
}

/** Where a destination leads, as far as the manifests show it. */
export function arrivalsOf(manifests: ManifestSet, sender: ConfiguredCollector, { host, port }: Destination): Arrival[] {
  const listening = (collector: ConfiguredCollector, wanted: number | undefined): Arrival[] => collector.listeners
    .filter(listener => listener.component?.canonical === 'otlp' && wanted !== undefined && listener.port === wanted)
    .map(listener => ({ collector, listener }));
  const own = listening(sender, port).filter(({ listener }) => listener.host === host
    || ((isLoopback(host) || isAnyHost(host)) && (isAnyHost(listener.host) || isLoopback(listener.host))));
  const service = own.length > 0 ? undefined : serviceAt(manifests, host, sender.object.namespace);
  if (!service) return own;

  return service.collectors.filter(isConfigured).flatMap(collector => {
    if (service.headless) return listening(collector, port);
    const declared = manifests.find('Service', collector.object.namespace, service.name)?.spec ?? collector.container;
    const entry = declared.get('ports').items().find(each => each.get('port').number === port);
    if (!entry) return declared === collector.container ? listening(collector, port) : [];
    return listening(collector, portNumberAt(targetPortOf(entry), collector.container));
  });
}
