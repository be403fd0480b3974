import { ApiObject } from 'cdk8s';
import { isOurs, lazy, render } from '../cluster/objects';
import { isAmended } from '../cluster/users-workloads';

/**
 * Remembers objects as they passed the checks, and notices when one is later rendered in another state.
 *
 * cdk8s validates the whole app again for each chart, so rendering every object each time would make a fleet quadratic. Nor would it be
 * enough: a user's validation runs after ours, and may change any object. So each object is compared when it is written.
 */
export class Watch {
  private readonly passed = new Map<ApiObject, string>();
  private readonly probed = new Set<ApiObject>();
  private paused = false;

  public constructor(private readonly onRender: (object: ApiObject, changed: boolean) => void) {}

  public remember(object: ApiObject, manifest: unknown): void {
    this.passed.set(object, JSON.stringify(manifest));
    if (this.has(object)) return;
    if (isOurs(object) && !isAmended(object)) {
      object.observer = rendered => this.compare(object, () => rendered);
      return;
    }
    // A lazy value is produced whenever its object is rendered, whatever that object's class. This one leaves no field behind.
    object.metadata.add('cdk8s-efficiency', lazy(() => this.compare(object, () => render(object))));
    this.probed.add(object);
  }

  public has(object: ApiObject): boolean {
    return ('observer' in object && object.observer !== undefined) || this.probed.has(object);
  }

  /** Runs work that renders objects itself. */
  public pausing<T>(work: () => T): T {
    const { paused } = this;
    this.paused = true;
    try {
      return work();
    } finally {
      this.paused = paused;
    }
  }

  private compare(object: ApiObject, current: () => unknown): undefined {
    if (!this.paused) this.onRender(object, JSON.stringify(this.pausing(current)) !== this.passed.get(object));
    return undefined;
  }
}
