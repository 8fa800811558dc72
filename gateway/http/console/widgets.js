// What the pages are made of.
import { address, fill, find, h, printable } from './dom.js';

/** @typedef {import('./api.js').Row} Row */
/** @typedef {import('./dom.js').Child} Child */

/** @param {string} title @param {...(Child | Child[])} children */
export const card = (title, ...children) => h('section', {}, title && h('h2', {}, title), ...children);
/** @param {string} words */
export const empty = (words) => h('p', { className: 'empty' }, words);
/** @param {...(Child | Child[])} words */
export const hint = (...words) => h('p', { className: 'faint' }, ...words);
/** @param {...(Child | Child[])} children */
export const actions = (...children) => h('div', { className: 'actions' }, ...children);
/** @param {unknown} error */
export const failure = (error) =>
  h('p', { className: 'error', role: 'alert' }, error instanceof Error ? error.message : String(error));
/** @param {unknown} value */
export const shown = (value) =>
  (typeof value === 'number' ? value.toLocaleString('en') : Array.isArray(value) ? value.join(', ') : String(value ?? ''));
/** @param {number} number @param {string} noun */
export const counted = (number, noun) => `${shown(number)} ${noun}${number === 1 ? '' : 's'}`;
/** In UTC, as all the gateway's times are. */
export const clock = (time = new Date()) => `${time.toISOString().slice(11, 19)} UTC`;

let noticeTimer = 0;
/** @param {string} words @param {'done' | 'note' | 'failure'} [kind] Only the first goes by itself. */
export function notify(words, kind = 'done') {
  const notice = find('#notice');
  notice.className = kind;
  fill(notice, h('pre', {}, words), kind !== 'done' && button('Dismiss', () => fill(notice)));
  clearTimeout(noticeTimer);
  if (kind === 'done') noticeTimer = setTimeout(() => fill(notice), 6000);
}

/** Does nothing while the control is busy. @param {HTMLElement} control @param {() => unknown} work */
async function once(control, work) {
  if (control.ariaBusy) return;
  control.ariaBusy = control.ariaDisabled = 'true';
  const tooSoonToMeanIt = new Promise((resolve) => setTimeout(resolve, 250));
  try {
    await work();
  } finally {
    tooSoonToMeanIt.then(() => (control.ariaBusy = control.ariaDisabled = null));
  }
}

// The second click of a double click may land on another button, which the first has brought there.
addEventListener('click', (event) => {
  if (event.detail < 2 || !(event.target instanceof Element) || !event.target.closest('button')) return;
  event.preventDefault();
  event.stopPropagation();
}, { capture: true });
addEventListener('keydown', (event) => event.repeat && event.key === 'Enter' && event.preventDefault(), { capture: true });

/** @param {string} label @param {() => unknown} act @param {Row} [properties] */
export function button(label, act, properties) {
  const element = h('button', { type: 'button', ...properties }, label);
  element.onclick = () => once(element, act).catch((error) => notify(error.message, 'failure'));
  return element;
}

/** @param {string} label @param {string} name @param {Row} [properties] */
export const input = (label, name, properties) => h('label', {}, label, h('input', { name, spellcheck: false, autocapitalize: 'off', ...properties }));
/** @param {string} label @param {string} name @param {number} rows @param {Row} [properties] */
export const textarea = (label, name, rows, properties) =>
  h('label', {}, label, h('textarea', { name, rows, spellcheck: false, ariaLabel: label, ...properties }));
/** @param {string} label @param {string} name @param {string[]} choices @param {Row} [properties] */
export const select = (label, name, choices, { value = choices[0], ...properties } = {}) =>
  h('label', {}, label, h('select', { name, ariaLabel: label, value, ...properties }, choices.map((choice) => h('option', {}, choice))));

/** @param {HTMLFormElement} element @returns {Row} */
export const valuesOf = (element) => Object.fromEntries(new FormData(element));

/** @param {string} action @param {Child[]} fields @param {(values: Row) => unknown} submit */
export function form(action, fields, submit) {
  const send = h('button', { type: 'submit' }, action);
  const element = h('form', {}, fields, send);
  element.onsubmit = (event) => {
    event.preventDefault();
    once(send, () => {
      element.querySelector(':scope > .error')?.remove();
      return submit(valuesOf(element));
    }).catch((error) => element.append(failure(error)));
  };
  return element;
}

/** A form whose values become the address. @param {string} action @param {Child[]} fields @param {string} page @param {Row} [kept] */
export const queryForm = (action, fields, page, kept = {}) => form(action, fields, (values) => {
  const wanted = address(page, { ...kept, ...Object.fromEntries(Object.entries(values).filter(([, value]) => value !== '')) });
  if (location.hash === wanted) dispatchEvent(new Event('refresh'));
  location.hash = wanted;
});

/**
 * @param {string} title @param {Child | Child[]} content @param {string} [action]
 * @returns {Promise<Row | undefined>} The values of its fields, if the action was chosen.
 */
export function dialog(title, content, action) {
  const fields = h('form', { className: 'stacked' }, content);
  const element = h('dialog', { ariaLabel: printable(title) }, h('h2', {}, title), fields);
  // Unless there is something to type, the focus starts on the harmless button.
  const cancel = button(action ? 'Cancel' : 'Close', () => element.close(), { autofocus: !fields.querySelector('input') });
  fields.append(actions(cancel, action && h('button', { type: 'submit' }, action)));
  fields.onsubmit = (event) => {
    event.preventDefault();
    element.close('chosen');
  };
  document.body.append(element);
  element.showModal();
  return new Promise((resolve) => {
    element.onclose = () => {
      element.remove();
      resolve(element.returnValue === 'chosen' ? valuesOf(fields) : undefined);
    };
  });
}

export const closeDialogs = () => document.querySelectorAll('dialog').forEach((one) => one.close());

/** @param {Row} row */
export const attributes = (row) => h('dl', {}, Object.entries(row).filter(([, value]) => shown(value).trim() !== '')
  .map(([name, value]) => h('div', { className: shown(value).length > 12 ? 'wide' : '' }, h('dt', {}, name), h('dd', {}, shown(value)))));

/** @param {string} state @param {'good' | 'bad' | 'idle'} kind */
export const badge = (state, kind) => h('span', { className: `badge ${kind}` }, state);
/** A status of MQSC's. @param {string} state */
export const status = (state) =>
  badge(state, ['RUNNING', 'ACTIVE'].includes(state) ? 'good' : ['RETRYING', 'INDOUBT', 'BLOCKED', 'HELD', 'PAUSED', 'ERROR', 'REFUSED'].includes(state) ? 'bad' : 'idle');
