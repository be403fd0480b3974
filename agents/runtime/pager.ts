import { ApiClient, ApiRequest } from './api-client';

const MOST_OBJECTS = 500;

/** In characters. A page is parsed whole, and any namespace's user can make objects of a megabyte. */
const LONGEST_PAGE = 4 * 2 ** 20;

export interface Page<Raw> {
  readonly metadata: { readonly resourceVersion: string; readonly continue?: string };
  readonly items: readonly Raw[] | null;
}

/** Reads a list in pages of bounded size. The API server pages only by count, so the count follows the objects' size. */
export class Pager<Raw> {
  private limit = MOST_OBJECTS;

  public constructor(private readonly api: ApiClient, private readonly list: ApiRequest) {}

  public async read(token: string | undefined): Promise<Page<Raw>> {
    const { limit } = this;
    const query = { ...this.list.query, limit, continue: token };
    // The API server bounds a single object.
    const text = await this.api.textWithin(limit > 1 ? LONGEST_PAGE : Infinity, { ...this.list, query });
    if (text === undefined) {
      this.limit = Math.ceil(limit / 4);
      return this.read(token);
    }
    const fitting = Math.ceil(limit * LONGEST_PAGE / 2 / text.length);
    this.limit = Math.min(fitting, limit * 4, MOST_OBJECTS);
    return JSON.parse(text) as Page<Raw>;
  }
}
