import { asName } from './bounds';
import { milliOf } from '../../../src/kube/amounts';
import { Field } from '../../../src/kube/field';
import { nonEmpty } from '../../../src/kube/json';
import { MIB } from '../../../src/kube/quantity';
import { Resource, RESOURCES, Setting } from '../../../src/rightsizing/model/policy';
import { Size } from '../../../src/rightsizing/model/qos';
import { Sizes } from '../control';

/** A container's `resources`, in bytes and millicores. */
export function sizesIn(resources: Field): Sizes {
  return sizesFrom((resource, setting) => amountIn(resources.get(`${setting}s`), resource));
}

/** Kubernetes treats a quantity of zero as none. */
export function amountIn(quantities: Field, resource: Resource): number | undefined {
  const milli = Number(milliOf(asName(quantities.get(resource).scalar) ?? 0));
  return (resource === 'cpu' ? milli : Math.ceil(milli / 1000)) || undefined;
}

export function sizesFrom(amountOf: (resource: Resource, setting: Setting) => number | undefined): Sizes {
  const sizeOf = (resource: Resource): Size => ({ request: amountOf(resource, 'request'), limit: amountOf(resource, 'limit') });
  return { memory: sizeOf('memory'), cpu: sizeOf('cpu') };
}

/** The `resources` of a patch that turns one size into another. It names only what changes. */
export function resourcesPatch(from: Sizes, to: Sizes): object {
  const changed = (setting: Setting): object | undefined => nonEmpty(Object.fromEntries(RESOURCES.map(resource => {
    const amount = to[resource][setting];
    return [resource, amount === undefined || amount === from[resource][setting] ? undefined : quantityOf(resource, amount)];
  })));
  return { requests: changed('request'), limits: changed('limit') };
}

function quantityOf(resource: Resource, amount: number): string {
  if (resource === 'cpu') return `${amount}m`;
  return amount % MIB === 0 ? `${amount / MIB}Mi` : String(amount);
}
