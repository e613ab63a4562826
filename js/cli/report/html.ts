// HTML in which every value is text unless it was made here.
import { printable } from '../format.js';

export class Html {
  constructor(readonly markup: string) {}
}

type Content = Html | string | number | false | undefined | Content[];

function render(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (Array.isArray(content)) return content.map(render).join('');
  if (content === false || content === undefined) return '';
  const text = String(content).split(/\r?\n/).map(printable).join('\n');
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function html(parts: TemplateStringsArray, ...values: Content[]): Html {
  return new Html(parts.map((part, index) => part + render(values[index])).join(''));
}

/** A heading that starts with `#` is for a column of figures. */
export function table(headings: string[], rows: Content[][]): Html {
  const kind = (column: number): string => (headings[column]?.startsWith('#') ? 'figure' : 'text');
  const head = headings.map((name, column) => html`<th class="${kind(column)}">${name.replace(/^#/, '')}</th>`);
  const body = rows.map(
    (row) => html`<tr>${row.map((cell, column) => html`<td class="${kind(column)}">${cell}</td>`)}</tr>\n`,
  );
  return html`<div class="scroll"><table><thead><tr>${head}</tr></thead><tbody>\n${body}</tbody></table></div>`;
}
