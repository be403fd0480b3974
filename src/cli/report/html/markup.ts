/** Text that is HTML already. */
export class Markup {
  public constructor(public readonly source: string) {}
}

type Content = Markup | string | number | false | undefined | readonly Content[];

/** A template in which every value is escaped, unless it is `Markup`. */
export function html(parts: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(String.raw({ raw: parts }, ...values.map(sourceOf)));
}

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (content === false || content === undefined) return '';
  if (typeof content === 'object') return content.map(sourceOf).join('');
  if (typeof content === 'number') return String(Math.round(content * 100) / 100);
  return content.replace(/[&<>"']/g, character => `&#${character.charCodeAt(0)};`);
}
