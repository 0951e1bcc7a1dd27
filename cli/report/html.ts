import escapeHtml from 'escape-html';
import { plain } from '../output.ts';

export interface Markup {
  readonly source: string;
}

type Part = Markup | Markup[] | string | number | false | undefined;

function sourceOf(part: Part): string {
  if (Array.isArray(part)) return part.map(sourceOf).join('');
  if (typeof part === 'object') return part.source;
  return part === false || part === undefined ? '' : escapeHtml(plain(String(part)));
}

/** Escapes every value that is not itself markup, so that no text can be left unescaped by mistake. */
export const markup = (literals: TemplateStringsArray, ...parts: Part[]): Markup => ({
  source: String.raw({ raw: literals }, ...parts.map(sourceOf)),
});
