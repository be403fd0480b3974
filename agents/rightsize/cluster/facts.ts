import { Autoscaler, HorizontalAutoscaler, horizontalAutoscalersIn, verticalAutoscalersIn } from './autoscalers';
import { Answer, Lookups, unlessMissing } from './lookups';
import { defaultsIn, evidentOrigin, Origin, originQuestion } from './owners';
import { Pod } from './pod';
import { Field } from '../../../src/kube/field';
import { Version } from '../../../src/kube/version';
import { ApiClient, ApiRequest } from '../../runtime/api-client';
import { ApiAddress, apiPath } from '../../runtime/api-path';
import { Pager } from '../../runtime/pager';
import { Sizes } from '../control';

const SLOW_FACT_SECONDS = 3600;

/** Enough for thousands of ordinary objects. Past it, only the pods of that namespace go unsized. */
const MOST_PAGES = 10;

/**
 * What the cluster says about a pod's surroundings, as far as it is known at one moment.
 *
 * These are read now and then, not watched: every change of an autoscaler's status would otherwise be sent to every node.
 */
export class Facts {
  public constructor(private readonly lookups: Lookups, private readonly now: number) {}

  public serverVersion(): Answer<Version> {
    const read = async (api: ApiClient, request: ApiRequest): Promise<Version> =>
      Version.of((await api.get<{ gitVersion: string }>(request)).gitVersion);
    return this.lookups.ask({ path: '/version', maxAgeSeconds: SLOW_FACT_SECONDS, read }, this.now);
  }

  public originOf(pod: Pod): Answer<Origin> {
    const question = originQuestion(pod);
    return question ? this.lookups.ask(question, this.now) : { value: evidentOrigin(pod) };
  }

  public defaultsIn(namespace: string, maxAgeSeconds: number): Answer<Sizes[]> {
    return this.list({ namespace, resource: 'limitranges' }, maxAgeSeconds, defaultsIn);
  }

  public horizontalAutoscalersIn(namespace: string, maxAgeSeconds: number): Answer<HorizontalAutoscaler[]> {
    const address = { apiVersion: 'autoscaling/v2', namespace, resource: 'horizontalpodautoscalers' };
    return this.list(address, maxAgeSeconds, horizontalAutoscalersIn);
  }

  /** There are none where their CRD is not installed. */
  public verticalAutoscalersIn(namespace: string, maxAgeSeconds: number): Answer<Autoscaler[]> {
    const address = { apiVersion: 'autoscaling.k8s.io/v1', namespace, resource: 'verticalpodautoscalers' };
    return this.list(address, maxAgeSeconds, verticalAutoscalersIn);
  }

  private list<T>(address: ApiAddress, maxAgeSeconds: number, digest: (items: readonly Field[]) => T[]): Answer<T[]> {
    const read = async (api: ApiClient, request: ApiRequest): Promise<T[]> => {
      const pager = new Pager(api, request);
      const kept: T[] = [];
      let token: string | undefined;
      for (let pages = 0; pages < MOST_PAGES; pages++) {
        const page = await pager.read(token).catch(unlessMissing);
        kept.push(...digest(Field.of(page?.items).items()));
        token = page?.metadata.continue;
        if (!token) return kept;
      }
      throw new Error(`more than ${MOST_PAGES} pages`);
    };
    return this.lookups.ask({ path: apiPath(address), namespace: address.namespace, maxAgeSeconds, read }, this.now);
  }
}
