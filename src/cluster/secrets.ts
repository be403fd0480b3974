import { refuse } from '../document/error';
import { Manifest } from '../kube/manifest';
import { show } from '../kube/wording';

/** The output is committed, so only what SOPS has encrypted may pass. */
export function refusePlainSecret(object: Manifest): void {
  if (object.apiVersion !== 'v1' || object.kind !== 'Secret') return;
  const plain = [object.get('data'), object.get('stringData')]
    .find(data => data.leaves().some(({ scalar }) => scalar && !scalar.startsWith('ENC[')));
  if (!plain) return;
  refuse(plain, `would copy the Secret ${show(object.name)} into the output, unencrypted`,
    'remove the Secret from the file, and create it on the cluster or through a SealedSecret or an ExternalSecret');
}
