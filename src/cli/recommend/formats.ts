import { Advice } from './advice';

export const ADVICE_FORMATS = { table: asJson, json: asJson, csv: asJson, markdown: asJson };

function asJson(advice: Advice): string {
  return `${JSON.stringify(advice, undefined, 2)}\n`;
}
