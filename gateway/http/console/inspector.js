// A message's fields beside its bytes. Pointing at a field, or moving the focus to it, lights them.
import { call } from './api.js';
import { h } from './dom.js';
import { card, empty, failure, form, textarea } from './widgets.js';

/** @typedef {import('./api.js').Row} Row */
/** @typedef {[name: string, value: string, place?: number[]]} Line A place is an offset and a size. */

const bytesPerRow = 16, marginWidth = 6, rowWidth = marginWidth + 3 * bytesPerRow;

/** @param {string} hex */
function bytesView(hex) {
  const text = (hex.match(/.{1,32}/g) ?? []).map((row, index) =>
    `${(index * bytesPerRow).toString(16).toUpperCase().padStart(4, '0')}  ${row.replace(/..(?!$)/g, '$& ')}`).join('\n');
  const element = h('pre', { className: 'bytes', tabIndex: 0, ariaLabel: 'Bytes' }, text);
  const at = (/** @type {number} */ byte) => Math.floor(byte / bytesPerRow) * rowWidth + marginWidth + 3 * (byte % bytesPerRow);
  /** @param {number[]} place */
  function light([offset, size]) {
    const [start, end] = [at(offset), size > 0 ? at(offset + size - 1) + 2 : at(offset)];
    const [first, ...rest] = text.slice(start, end).split('\n');
    const mark = h('mark', {}, first);
    element.replaceChildren(text.slice(0, start), mark,
      h('span', {}, rest.flatMap((row) => [`\n${row.slice(0, marginWidth)}`, h('mark', {}, row.slice(marginWidth))])), text.slice(end));
    element.scrollTop = mark.offsetTop - element.clientHeight / 3;
  }
  return { element, light };
}

/** @param {Row} element @param {string} path @param {number[]} place @returns {Line[]} */
function folderLines(element, path, place) {
  if (element.xml) return [['(malformed)', element.xml, place]];
  const name = path + element.name;
  return element.elements?.length > 0 ? element.elements.flatMap((/** @type {Row} */ child) => folderLines(child, `${name}.`, place))
    : [[name, element.elements ? '' : String(element.value), place]];
}

/** @param {Row} part @param {Row} places @returns {Line[]} */
function linesOf(part, places) {
  const meaning = (/** @type {unknown} */ value, /** @type {string} */ words) => (words ? `${value}  (${words})` : String(value));
  return [
    ...Object.entries(part.fields ?? {}).map(([name, value]) => [name, meaning(value, part.meanings?.[name]), places.fields?.[name]]),
    ...(part.pairs ?? []).map((/** @type {Row} */ pair) => [pair.name, pair.value, places.rest]),
    ...(part.folders ?? []).flatMap((/** @type {Row} */ folder, /** @type {number} */ index) => folderLines(folder, '', places.folders[index])),
    ...(part.parameters ?? []).map((/** @type {Row} */ one, /** @type {number} */ index) =>
      [one.name ?? one.id, meaning(one.value ?? one.hex ?? JSON.stringify(one.parameters), one.meaning), places.parameters[index]]),
    ...(part.text === undefined ? [] : [['Text', part.text, places.rest]]),
    ...(part.hex ? [['Data', `${part.hex.length / 2} bytes`, places.rest]] : []),
  ];
}

/** @param {Row} view */
export function inspection({ message, places, hex }) {
  const bytes = bytesView(hex);
  /** @param {Line} line */
  const row = ([name, value, place]) => {
    const point = place && (() => bytes.light(place));
    return h('tr', point ? { tabIndex: 0, onmouseenter: point, onfocus: point } : {}, h('th', { scope: 'row' }, name), h('td', {}, value));
  };
  /** @param {Row} part @param {Row} where */
  const fields = (part, where) => h('table', {}, h('tbody', {}, linesOf(part, where).map(row)));
  return h('div', {},
    message.summary.map((/** @type {string} */ words) => h('p', {}, h('strong', {}, words))),
    message.faults.map((/** @type {Row} */ fault) => failure([fault.field && `${fault.field} at byte ${fault.offset}:`, `${fault.detail}.`, fault.reason_name && `MQ would give ${fault.reason_name}.`, fault.cause && `Likely cause: ${fault.cause}.`].filter(Boolean).join(' '))),
    [...message.warnings, ...message.inferred.map((/** @type {string} */ guess) => `Inferred: ${guess}`)].map((words) => h('div', { className: 'faint' }, words)),
    h('div', { className: 'inspection' },
      h('div', { className: 'fields' },
        message.parts.flatMap((/** @type {Row} */ part, /** @type {number} */ index) =>
          [h('h3', {}, `${part.type} · ${part.size} bytes at ${part.offset}`), fields(part, places[index])]),
        message.mqmd && h('details', {}, h('summary', {}, 'MQMD'), fields(message.mqmd, {}))),
      bytes.element));
}

export function inspector() {
  const results = h('div', {}, card('', empty('Paste the output of amqsbcg, dmpmqmsg, xxd or the like.')));
  return [card('', form('Inspect', [textarea('Dump', 'dump', 7, { required: true })], async ({ dump }) => {
    const { messages, more } = await call('POST', 'inspect', {}, { dump });
    results.replaceChildren(...messages.map((/** @type {Row} */ view, /** @type {number} */ index) => card(`Message ${index + 1}`, inspection(view))),
      more ? empty('There are more; psgate inspect shows all.') : '');
  })), results];
}
