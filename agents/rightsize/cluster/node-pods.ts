import { digestPod, Pod } from './pod';
import { AgentContext } from '../../runtime/agent';
import { KubeObject, Informer } from '../../runtime/informer';

/** Long, since a watch is renewed three times in this span on every node. A write on an outdated view is refused anyway. */
const STALE_AFTER_MS = 180_000;

/** The pods of one node, with a watch for each namespace, so that the agent needs no right outside those. */
export class NodePods {
  private readonly watches = new Map<string, { readonly informer: Informer<KubeObject, Pod>; readonly stop: AbortController }>();

  public constructor(private readonly context: AgentContext, private readonly node: string, private readonly fieldManager: string) {}

  /** A namespace that was deleted took the agent's Role with it. That must not make every agent unready, and stall their rollout. */
  public get areAllCurrent(): boolean {
    return [...this.watches.values()].every(({ informer }) => informer.isCurrent || informer.isForbidden);
  }

  public get forbiddenNamespaces(): string[] {
    return [...this.watches].filter(([, { informer }]) => informer.isForbidden).map(([namespace]) => namespace);
  }

  public isCurrent(namespace: string): boolean {
    return this.watches.get(namespace)?.informer.isCurrent ?? false;
  }

  public *values(): Iterable<Pod> {
    for (const { informer } of this.watches.values()) {
      if (!informer.isForbidden) yield* informer.values();
    }
  }

  /** Follows these namespaces, and no longer any other. */
  public follow(namespaces: readonly string[]): void {
    for (const [namespace, { stop }] of this.watches) {
      if (namespaces.includes(namespace)) continue;
      stop.abort();
      this.watches.delete(namespace);
    }
    for (const namespace of namespaces) {
      if (this.watches.has(namespace)) continue;
      const stop = new AbortController();
      const informer = new Informer<KubeObject, Pod>({ ...this.context, signal: AbortSignal.any([this.context.signal, stop.signal]) }, {
        resource: 'pods',
        namespace,
        fieldSelector: `spec.nodeName=${this.node}`,
        staleAfterMs: STALE_AFTER_MS,
        keep: pod => digestPod(pod, this.fieldManager),
      });
      this.watches.set(namespace, { informer, stop });
      void informer.run();
    }
  }
}
