// A message's fields beside its bytes. Pointing at a field, or moving the focus to it, lights them.
import { fill, h } from './dom.js';
import { hint, input } from './widgets.js';

/** @typedef {import('./api.js').Row} Row */

/** @param {string} hex @param {string} characters One for each byte. */
function bytesView(hex, characters) {
  const width = matchMedia('(max-width: 700px)').matches ? 8 : 16;
  const digits = hex.match(/../g) ?? [];
  const starts = Array.from({ length: Math.ceil(digits.length / width) }, (_, index) => index * width);
  /** The row at `start`, with the bytes from `from` to `to` marked. @param {number} start */
  const rowOf = (start, from = start, to = start) => {
    const end = Math.min(start + width, digits.length);
    const [first, last] = [Math.max(from, start), Math.min(to, end)];
    const [numbers, gap] = [digits.slice(start, end).join(' ').padEnd(3 * width + 1), 3 * (first - start)];
    const margin = `${start.toString(16).toUpperCase().padStart(4, '0')}  `;
    if (first >= last) return [`${margin}${numbers}${characters.slice(start, end)}\n`];
    return [margin + numbers.slice(0, gap), h('mark', { className: 'hex' }, digits.slice(first, last).join(' ')),
      numbers.slice(3 * (last - start) - 1) + characters.slice(start, first),
      h('mark', { className: 'characters' }, characters.slice(first, last)), `${characters.slice(last, end)}\n`];
  };
  const plain = starts.map((start) => rowOf(start)[0]);
  const element = h('pre', { className: 'bytes', tabIndex: 0, role: 'group', ariaLabel: 'Bytes' }, plain.join(''));
  /** @param {number[]} place An offset and a size. */
  function light([offset, size]) {
    const [top, bottom] = [Math.floor(offset / width), Math.ceil((offset + size) / width)];
    fill(element, plain.slice(0, top).join(''), starts.slice(top, bottom).flatMap((start) => rowOf(start, offset, offset + size)), plain.slice(bottom).join(''));
    element.scrollTop = (element.querySelector('mark')?.offsetTop ?? 0) - element.clientHeight / 3;
  }
  return { element, light };
}

/** The lines are one stop for Tab, and the arrow keys move among them. @param {KeyboardEvent} event */
function moveAmongLines(event) {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  const lines = [.../** @type {HTMLElement} */ (event.currentTarget).querySelectorAll('tr')].filter((line) => line.checkVisibility());
  const next = step && lines[lines.findIndex((line) => line === event.target) + step];
  if (!next) return;
  event.preventDefault();
  next.focus();
}

/** Where the command line has options, the page has fields. @param {string} words */
const namingFields = (words) => words.replace(/\(see --(ccsid|encoding|format)\)/, (_, option) => `(see the ${option === 'ccsid' ? 'CCSID' : option} field)`);

/** @param {Row} view */
export function inspection({ message, hex, display }) {
  const bytes = bytesView(hex, display.characters);
  /** @param {Row} line */
  const row = ({ name, value, type, depth, place }) => {
    const point = () => bytes.light(place ?? [0, 0]);
    const heading = h('th', { scope: 'row' }, name);
    heading.style.paddingLeft = `${Math.min(depth, 8) * 1.1 + 0.5}em`;
    return h('tr', { tabIndex: -1, onmouseenter: point, onfocus: point, dataset: { depth } },
      heading, h('td', {}, value, type && h('span', { className: 'badge' }, type)));
  };
  /** @param {Row} section */
  const part = ({ heading, lines }) => h('details', { open: heading !== 'MQMD' || message.parts.length === 0 },
    h('summary', {}, heading), h('table', {}, h('tbody', {}, lines.map(row))));
  const fields = h('div', { className: 'fields', tabIndex: 0, role: 'group', ariaLabel: 'Fields', onkeydown: moveAmongLines }, display.sections.map(part));
  const placed = message.faults.find((/** @type {Row} */ fault) => 'offset' in fault);
  if (placed) requestAnimationFrame(() => bytes.light([placed.offset, 1]));
  return h('div', {},
    message.summary.map((/** @type {string} */ words) => h('p', { className: 'summary' }, words)),
    display.faults.map((/** @type {string[]} */ lines) => h('p', { className: 'error', role: 'alert' }, `${lines.join('. ')}.`)),
    [...message.warnings, ...message.inferred.map((/** @type {string} */ guess) => `Inferred: ${guess}`)].map((words) => hint(namingFields(words))),
    message.form !== 'raw' && hint(`Read as ${message.form}${message.line ? `, from line ${message.line}` : ''}.`),
    h('div', { className: 'inspection' }, fields, bytes.element));
}

/** The fields in which one says how to read a message whose label is wrong. @param {Row} [values] */
export const hintFields = ({ ccsid = '', encoding = '', format = '' } = {}) => [
  input('CCSID', 'ccsid', { value: ccsid, size: 9, pattern: '\\d*', placeholder: 'as labelled' }),
  input('Encoding', 'encoding', { value: encoding, size: 9, pattern: '\\d*', placeholder: '273 or 546' }),
  input('Format', 'format', { value: format, size: 9, maxLength: 8, placeholder: 'as labelled' })];

/** @param {Row} values */
export const hintsIn = ({ ccsid, encoding, format }) => ({ ccsid: ccsid || undefined, encoding: encoding || undefined, format: format?.toUpperCase() || undefined });
