import { ApiObjectMetadata, JsonPatch } from 'cdk8s';
import { emit } from '../../src/cluster/objects';
import { synth } from '../support/synth';

const SUBSTITUTE = 'kustomize.toolkit.fluxcd.io/substitute';

const annotationsOf = (value: string, metadata: ApiObjectMetadata = {}) =>
  synth(chart => emit(chart, 'map', 'ConfigMap', { name: 'map', ...metadata }, { data: { value } })).one('ConfigMap').metadata.annotations;

describe('Flux\'s substitution', () => {
  test.each(['${env:TOKEN}', 'isolated_cores=${isolated}', '$$(NAME)'])('is turned off for an object that holds %s', text => {
    expect(annotationsOf(text, { annotations: { team: 'a' } })).toEqual({ [SUBSTITUTE]: 'disabled', team: 'a' });
  });

  test.each(['plain', '$(NAME)', '{{ $labels.node }}'])('would leave %s alone, so nothing is added', text => {
    expect(annotationsOf(text)).toBeUndefined();
  });

  test('is turned off for text that a patch brings', () => {
    const patch = JsonPatch.add('/data', { value: '${x}' });
    const { one } = synth(chart => emit(chart, 'map', 'ConfigMap', { name: 'map' }, {}).addJsonPatch(patch));
    expect(one('ConfigMap').metadata.annotations).toEqual({ [SUBSTITUTE]: 'disabled' });
  });

  test('stays on where the user asks for it', () => {
    expect(annotationsOf('${site}', { annotations: { [SUBSTITUTE]: 'enabled' } })).toEqual({ [SUBSTITUTE]: 'enabled' });
    expect(annotationsOf('${site}', { labels: { [SUBSTITUTE]: 'enabled' } })).toBeUndefined();
  });
});
