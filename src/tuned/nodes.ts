import type { k8s } from 'cdk8s-plus-27';
import { validateProps } from '../cluster/props';

/** The nodes that get a profile. */
export class TunedNodes {
  /** The nodes that have all of these labels. */
  public static labeled(labels: Record<string, string>): TunedNodes {
    return new TunedNodes({ matchLabels: labels });
  }

  /** The nodes that a label selector selects. The operator has no negation, so only `In` and `Exists` can be used. */
  public static matching(selector: k8s.LabelSelector): TunedNodes {
    return new TunedNodes(selector);
  }

  /**
   * The nodes of each MachineConfigPool whose `machineConfigSelector` accepts these labels.
   * Only these nodes can get kernel arguments.
   */
  public static machineConfigLabels(labels: Record<string, string>): TunedNodes {
    return new TunedNodes(undefined, labels);
  }

  /** No node: for a profile that others include. */
  public static none(): TunedNodes {
    return new TunedNodes(undefined, undefined, true);
  }

  /** @internal */
  public readonly _selector?: k8s.LabelSelector;

  /** @internal */
  public readonly _machineConfigLabels?: Record<string, string>;

  /** @internal */
  public readonly _none: boolean;

  private constructor(selector?: k8s.LabelSelector, machineConfigLabels?: Record<string, string>, none: boolean = false) {
    const checked = validateProps('TunedNodes', 'TunedNodesArguments', { selector, labels: machineConfigLabels });
    this._selector = checked.selector;
    this._machineConfigLabels = checked.labels;
    this._none = none;
  }
}
