import { IConstruct } from 'constructs';

/** A typed entry of construct metadata. What we know of a construct stays on it, where every copy of this library can read it. */
export class Note<T> {
  private readonly type: string;

  public constructor(name: string) {
    this.type = `cdk8s-efficiency/${name}`;
  }

  public add(construct: IConstruct, value: T): void {
    construct.node.addMetadata(this.type, value);
  }

  public on(construct: IConstruct): T[] {
    return construct.node.metadata.filter(({ type }) => type === this.type).map(({ data }) => data as T);
  }

  public isOn(construct: IConstruct): boolean {
    return construct.node.metadata.some(({ type }) => type === this.type);
  }

  /** Those on a construct and on the scopes above it. */
  public inherited(construct: IConstruct): T[] {
    return construct.node.scopes.flatMap(scope => this.on(scope));
  }
}
