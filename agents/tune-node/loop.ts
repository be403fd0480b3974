import { hostTuned } from './host';
import { Launcher } from './launcher';
import { Request, requestFor } from './request';
import { Field } from '../../src/kube/field';
import { canonicalJson } from '../../src/kube/json';
import { statusAnnotations, tunedIn, TuningName, tuningSelector, TuningStatus } from '../../src/tuned/model/node-tuning';
import { AgentContext } from '../runtime/agent';
import { apiPath } from '../runtime/api-path';
import { backoffMs } from '../runtime/backoff';
import { Informer, KubeObject } from '../runtime/informer';
import { describeError } from '../runtime/log';

const STALE_AFTER_MS = 120_000;
const HOST_CHECK_MS = 15_000;
const RETRY_MS = 1000;
const LONGEST_BACKOFF_MS = 300_000;
const REPORT_TIMEOUT_MS = 5000;

export interface Settings extends TuningName {
  readonly node: string;
  readonly pod: string;
  readonly proc: string;
  readonly launcher: readonly string[];
}

/** Keeps TuneD running with what the node is to have. While the API server is away, the node stays as it is. */
export class Loop {
  public status: TuningStatus = { profile: '', state: 'Applying', message: '' };
  private since = new Date().toISOString();

  /** The status that the pod's annotations have. */
  private reported?: TuningStatus;

  private readonly nodes: Informer<KubeObject, Record<string, string>>;
  private readonly tuneds: Informer<KubeObject, Field>;
  private wanted?: Request;
  private running?: Launcher;

  /** An earlier pod may have been killed. */
  private mayBeTuned = true;

  /** A value that the kernel would not take back. */
  private leftover?: string;
  private failure?: { readonly message: string; readonly count: number; readonly retryAt: number };
  private host = { pid: undefined as string | undefined, checkedAt: -Infinity };
  private wake = (): void => undefined;

  public constructor(private readonly context: AgentContext, private readonly settings: Settings) {
    const options = { staleAfterMs: STALE_AFTER_MS, onChange: (): void => this.wake() };
    this.nodes = new Informer(context, {
      ...options,
      resource: 'nodes',
      fieldSelector: `metadata.name=${settings.node}`,
      keep: node => Field.of(node).get('metadata', 'labels').textMap(),
    });
    this.tuneds = new Informer(context, {
      ...options,
      resource: 'configmaps',
      namespace: settings.namespace,
      labelSelector: tuningSelector(settings),
      keep: configMap => tunedIn(Field.of(configMap), settings),
    });
  }

  /** Until it has reported, its pod's annotations are those of an earlier process. A degraded node does not hold up a rollout. */
  public get isReady(): boolean {
    return this.isCurrent && this.reported !== undefined;
  }

  public async run(): Promise<void> {
    const { signal } = this.context;
    const watching = Promise.all([this.nodes.run(), this.tuneds.run()]);
    signal.addEventListener('abort', () => this.wake());
    while (!signal.aborted) {
      const woken = new Promise<void>(resolve => this.wake = resolve);
      await this.step();
      const timer = setTimeout(this.wake, this.isSettled ? HOST_CHECK_MS : RETRY_MS);
      await woken;
      clearTimeout(timer);
    }
    // Its rights may be gone by now, so nothing here waits for the API server.
    await this.untune();
    await watching;
  }

  private get isCurrent(): boolean {
    return this.nodes.isCurrent && this.tuneds.isCurrent;
  }

  private get isSettled(): boolean {
    return this.isCurrent && this.reported === this.status && this.failure === undefined;
  }

  private async step(): Promise<void> {
    const [labels] = this.nodes.values();
    const wanted = this.isCurrent && labels ? requestFor([...this.tuneds.values()], labels) : this.wanted;
    if (canonicalJson(wanted ?? {}) !== canonicalJson(this.wanted ?? {})) {
      [this.wanted, this.failure] = [wanted, undefined];
      await this.report('Applying');
      await this.untune();
    }
    if (this.running?.hasEnded) {
      this.fail(this.running.fault ?? 'TuneD was told to stop');
      await this.report('Degraded', this.failure?.message);
      await this.untune();
    }

    const isDue = performance.now() >= (this.failure?.retryAt ?? 0);
    const rival = this.wanted && this.rival();
    if (isDue && (!this.running || rival)) await this.untune();
    if (isDue && this.wanted && !rival && !this.mayBeTuned && !this.context.signal.aborted) {
      this.running = this.launch(this.wanted);
      this.mayBeTuned = true;
    }
    if (this.running?.applied || (isDue && !this.wanted && !this.mayBeTuned)) this.failure = undefined;

    const fault = rival ?? this.running?.fault ?? this.failure?.message;
    if (fault) await this.report('Degraded', fault);
    else if (this.wanted) await this.report(this.running?.applied ? 'Applied' : 'Applying');
    else if (this.isCurrent) await this.report(this.leftover ? 'Degraded' : 'Untuned', this.leftover);
  }

  /** Two TuneDs would each take the other's values for the originals. */
  private rival(): string | undefined {
    const now = performance.now();
    const age = now - this.host.checkedAt;
    if (age >= (this.running ? HOST_CHECK_MS : RETRY_MS)) this.host = { pid: hostTuned(this.settings.proc), checkedAt: now };
    return this.host.pid && `The host runs a TuneD of its own, as process ${this.host.pid}; run "systemctl disable --now tuned" there`;
  }

  private async untune(): Promise<void> {
    const { running } = this;
    this.running = undefined;
    if (await running?.stop()) this.mayBeTuned = false;
    this.leftover ??= running?.leftover;
    if (!this.mayBeTuned) return;
    const restoring = this.launch(undefined);
    this.mayBeTuned = !await restoring.finish();
    this.leftover ??= restoring.leftover;
    if (this.mayBeTuned) this.fail(`The node cannot be restored: ${restoring.fault}`);
  }

  private launch(request: Request | undefined): Launcher {
    return new Launcher(this.settings.launcher, request, this.context.log, () => {
      if (request) this.wake();
    });
  }

  private fail(message: string): void {
    const count = (this.failure?.count ?? 0) + 1;
    this.failure = { message, count, retryAt: performance.now() + RETRY_MS + backoffMs(count, LONGEST_BACKOFF_MS, Math.random()) };
  }

  private async report(state: TuningStatus['state'], message: string = ''): Promise<void> {
    const { api, log, signal } = this.context;
    const { namespace, pod } = this.settings;
    const status = { profile: this.wanted?.name ?? '', state, message };
    if (canonicalJson(status) !== canonicalJson(this.status)) [this.status, this.since] = [status, new Date().toISOString()];
    if (this.reported === this.status) return;
    try {
      const path = apiPath({ namespace, resource: 'pods', name: pod, subresource: 'status' });
      const body = { metadata: { annotations: statusAnnotations(this.status, this.since) } };
      this.reported = undefined;
      await api.write({ verb: 'merge-patch', path, body, timeoutMs: REPORT_TIMEOUT_MS, signal });
      this.reported = this.status;
      log(state === 'Degraded' ? 'warn' : 'info', 'reported', { status: this.status });
    } catch (error) {
      if (!signal.aborted) log('warn', 'cannot report; retrying', { error: describeError(error) });
    }
  }
}
