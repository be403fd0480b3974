import { readFileSync } from 'node:fs';
import { describeFault, Orders, parseOrders } from '../../src/rightsizing/model/orders';
import { describeError, Log } from '../runtime/log';

/** The mounted ConfigMap. The kubelet replaces it in place, so a new policy restarts nothing and loses no observed peak. */
export class OrdersFile {
  /** The last orders that could be read. */
  public orders: Orders = { orders: [], faults: [] };

  /** Why the file is of no use now. Until it is again, every pod holds. */
  public fault?: string;
  private text?: string;

  public constructor(private readonly path: string, private readonly log: Log) {}

  public refresh(): void {
    const text = this.read();
    if (text === undefined || text === this.text) return;
    this.text = text;

    const parsed = parseOrders(text);
    const faults = parsed.faults.map(describeFault);
    // A fault outside any order's policy leaves it unknown which pods were meant.
    const general = faults.find(fault => !parsed.orders.some(order => order.fault === fault));
    this.setFault(general);
    if (general) return;
    this.orders = parsed;
    for (const fault of faults) this.log('error', 'an order cannot be used; its pods hold', { fault });
    this.log('info', 'read the orders', { orders: parsed.orders.length });
  }

  private read(): string | undefined {
    try {
      return readFileSync(this.path, 'utf8');
    } catch (error) {
      this.setFault(describeError(error));
      return this.text = undefined;
    }
  }

  private setFault(fault: string | undefined): void {
    if (fault && fault !== this.fault) this.log('error', 'the orders cannot be used; every pod holds', { fault });
    this.fault = fault;
  }
}
