// What the pages are made of. Each shows its own waiting, emptiness and failure.
import { get } from './api.js';
import { find, h } from './dom.js';

/** @typedef {import('./api.js').Row} Row */
/** @typedef {import('./dom.js').Child} Child */
/** @typedef {Record<string, string | ((row: Row) => Child)>} Columns By heading: a key, or how to show a row. */

/** @param {string} title @param {...(Child | Child[])} children */
export const card = (title, ...children) => h('section', {}, title && h('h2', {}, title), ...children);
/** @param {string} words */
export const empty = (words) => h('p', { className: 'empty' }, words);
/** @param {unknown} error */
export const failure = (error) =>
  h('p', { className: 'error', role: 'alert' }, error instanceof Error ? error.message : String(error));
/** @param {unknown} value */
const shown = (value) => (typeof value === 'number' ? value.toLocaleString('en') : String(value ?? ''));

let noticeTimer = 0;
/** @param {string} words */
export function notify(words) {
  find('#notice').textContent = words;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => find('#notice').replaceChildren(), 8000);
}

/** @param {() => Promise<Node>} make */
export function later(make) {
  const place = h('div', {}, empty('Loading…'));
  make().catch(failure).then((made) => place.replaceChildren(made));
  return place;
}

/** @param {string} label @param {() => unknown} act */
export function button(label, act) {
  const onclick = () => Promise.resolve().then(act).catch((error) => notify(error.message));
  return h('button', { type: 'button', onclick }, label);
}

/** @param {string} label @param {string} name @param {Row} [properties] */
export const input = (label, name, properties) => h('label', {}, label, h('input', { name, ...properties }));
/** @param {string} label @param {string} name @param {number} rows @param {Row} [properties] */
export const textarea = (label, name, rows, properties) =>
  h('label', {}, label, h('textarea', { name, rows, spellcheck: false, ...properties }));
/** @param {string} label @param {string} name @param {string[]} choices */
export const select = (label, name, choices) =>
  h('label', {}, label, h('select', { name, ariaLabel: label }, choices.map((choice) => h('option', {}, choice))));

/** @param {string} action @param {Child[]} fields @param {(values: Row) => unknown} submit */
export function form(action, fields, submit) {
  const send = h('button', { type: 'submit' }, action);
  const element = h('form', {}, fields, send);
  element.onsubmit = async (event) => {
    event.preventDefault();
    element.querySelector('.error')?.remove();
    if (send.ariaBusy) return;
    send.ariaBusy = 'true';
    try {
      await submit(Object.fromEntries(new FormData(element)));
    } catch (error) {
      element.append(failure(error));
    }
    send.ariaBusy = null;
  };
  return element;
}

/** @param {string} title @param {Child} content @param {string} [action] @returns {Promise<boolean>} Whether it was chosen. */
export function dialog(title, content, action) {
  const element = h('dialog', { ariaLabel: title }, h('h2', {}, title), content);
  element.append(h('div', { className: 'actions' }, button(action ? 'Cancel' : 'Close', () => element.close()),
    action && button(action, () => element.close('yes'))));
  document.body.append(element);
  element.showModal();
  return new Promise((resolve) => {
    element.onclose = () => {
      element.remove();
      resolve(element.returnValue === 'yes');
    };
  });
}

/** @param {Row} row */
export const attributes = (row) => h('dl', {}, Object.entries(row).filter(([, value]) => shown(value) !== '')
  .map(([name, value]) => h('div', { className: shown(value).length > 12 ? 'wide' : '' },
    h('dt', {}, name), h('dd', {}, shown(value)))));

/**
 * Fetches a page, and each further one when asked.
 * @param {string} path @param {Row} query @param {string} ifEmpty @param {HTMLElement} holder @param {(rows: Row[]) => void} add
 */
export function paged(path, query, ifEmpty, holder, add) {
  return later(async () => {
    let page = await get(path, query);
    if (page.rows.length === 0) return empty(ifEmpty);
    const show = () => {
      add(page.rows);
      more.hidden = page.next === null;
    };
    const more = button('Show more', async () => {
      more.disabled = true;
      page = await get(path, { ...query, start: page.next }).finally(() => (more.disabled = false));
      show();
    });
    show();
    return h('div', {}, holder, more);
  });
}

/** @param {string} path @param {Row} query @param {string} ifEmpty @param {Columns} columns */
export function table(path, query, ifEmpty, columns) {
  const headings = Object.keys(columns).map((heading) => h('th', { scope: 'col' }, heading));
  const body = h('tbody');
  /** @param {Row} row */
  const line = (row) => h('tr', {}, Object.values(columns).map((column, index) => {
    if (typeof column !== 'string') return h('td', {}, column(row));
    if (typeof row[column] === 'number') headings[index].className = 'number';
    return h('td', { className: typeof row[column] === 'number' ? 'number' : '' }, shown(row[column]));
  }));
  const whole = h('table', {}, h('thead', {}, h('tr', {}, headings)), body);
  return paged(path, query, ifEmpty, whole, (rows) => body.append(...rows.map(line)));
}

/** Shows the present page afresh. */
export const refresh = () => dispatchEvent(new HashChangeEvent('hashchange'));

/** A form that narrows a page to the names that start so. @param {string} page @param {string} start */
export const nameFilter = (page, start) => form('Find', [input('Name starts with', 'start', { value: start, type: 'search' })],
  (values) => (location.hash = `${page}?${new URLSearchParams(values)}`));
