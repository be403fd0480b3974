import { ApiObject } from 'cdk8s';
import { lazy, render } from '../cluster/objects';

/**
 * Remembers objects as they passed the checks, and notices when one is later rendered in another state.
 *
 * cdk8s validates the whole app again for each chart, so rendering every object each time would make a fleet quadratic. Nor would it be
 * enough: a user's validation runs after ours, and may change any object. So each object is compared when it is written.
 */
export class Watch {
  private readonly passed = new Map<ApiObject, string>();
  private paused = false;

  public constructor(private readonly onChange: (object: ApiObject) => void) {}

  public remember(object: ApiObject, manifest: unknown): void {
    // A lazy value is produced whenever its object is rendered, whatever that object's class. This one leaves no field behind.
    if (!this.passed.has(object)) object.metadata.add('cdk8s-efficiency', lazy(() => this.compare(object)));
    this.passed.set(object, JSON.stringify(manifest));
  }

  public has(object: ApiObject): boolean {
    return this.passed.has(object);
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

  private compare(object: ApiObject): undefined {
    if (!this.paused && this.pausing(() => JSON.stringify(render(object))) !== this.passed.get(object)) this.onChange(object);
    return undefined;
  }
}
