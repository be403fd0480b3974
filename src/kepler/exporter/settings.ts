import { IConstruct } from 'constructs';
import { KeplerTls } from './props';
import { expectNamespace } from '../../cluster/identity';
import { clusterOf } from '../../cluster/settings';
import { refuse } from '../../document/error';
import { expectLabels, expectMap, expectSwitch, expectText, required } from '../../document/expect';
import { Field } from '../../kube/field';
import { expectObjectName } from '../../workload/placement';
import { expectEach, expectMadeBy } from '../expect';

export const COMMON_KEYS = ['metadata', 'gpu', 'tls', 'createNamespace', 'networkPolicy'];

/** `KeplerCommonProps`, checked. */
export interface CommonSettings {
  readonly gpu: boolean;

  /** Without a Secret's name, OpenShift issues the certificate. */
  readonly tls?: { readonly secretName?: string };

  /** The field that asks for the Namespace, if one does. */
  readonly createNamespace?: Field;
  readonly scrapers?: { readonly namespaces?: string[]; readonly labels?: Record<string, string> };
}

export function commonSettingsOf(scope: IConstruct, props: Field): CommonSettings {
  return {
    gpu: expectSwitch(props.get('gpu')) ?? false,
    tls: tlsOf(scope, props.get('tls')),
    createNamespace: expectSwitch(props.get('createNamespace')) ? props.get('createNamespace') : undefined,
    scrapers: scrapersOf(props.get('networkPolicy')) ?? knownScrapers(scope),
  };
}

function tlsOf(scope: IConstruct, field: Field): CommonSettings['tls'] {
  const tls = expectMadeBy(field, KeplerTls);
  if (!tls) return undefined;
  if (!tls.get('serviceCa').exists) return { secretName: required(tls.get('secretName'), expectObjectName, 'name the Secret') };
  if (clusterOf(scope).openShift) return {};
  return refuse(field, 'asks for OpenShift\'s service CA, but the cluster is not OpenShift',
    'set openShift on the TargetCluster, or use KeplerTls.fromSecret()');
}

/** The collector's profiler and the power monitor's second port cannot be turned off, so they are closed where we know who scrapes. */
function knownScrapers(scope: IConstruct): CommonSettings['scrapers'] {
  const account = clusterOf(scope).monitoring.monitors?.account;
  return account && { namespaces: [account.namespace] };
}

function scrapersOf(policy: Field): CommonSettings['scrapers'] {
  if (!expectMap(policy, ['scraperNamespaces', 'scraperLabels'])) return undefined;
  const field = policy.get('scraperNamespaces');
  const namespaces = expectEach(field, name => expectNamespace(name, expectText(name) ?? ''));
  if (namespaces?.length === 0) refuse(field, 'is empty, so nothing could scrape', 'name a namespace, or remove it to allow all');
  return { namespaces, labels: expectLabels(policy.get('scraperLabels')) };
}
