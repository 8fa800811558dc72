// Parts of a page that show what the gateway says, and keep that up to date.
import { display, Silence } from './api.js';
import { fill, h } from './dom.js';
import { keepingPlace } from './place.js';
import { actions, button, empty, failure, input, queryForm, shown } from './widgets.js';

/** @typedef {import('./api.js').Row} Row */
/** @typedef {import('./dom.js').Child} Child */
/** @typedef {Record<string, string | ((row: Row) => Child | Child[])>} Columns By heading: a key, or how to show a row. */

/** Has every panel ask again. */
export const refresh = () => void dispatchEvent(new Event('refresh'));

/**
 * It is drawn again only if its data has changed. While the gateway is silent, it keeps what it has.
 * @template Data
 * @param {(showSoFar: (data: Data) => boolean) => Promise<Data>} load `showSoFar` is false once nobody wants the rest.
 * @param {(data: Data) => Child | Child[]} draw
 * @param {(data: Data) => number} [pauseMs] Until it asks again by itself, which with Infinity it never does.
 */
export function panel(load, draw, pauseMs = () => 2000) {
  const holder = h('div', { className: 'panel' }, empty('Loading…'));
  let drawn = '', timer = 0, asked = 0;
  /** @param {string} key @param {() => Child | Child[]} make */
  const show = (key, make) => {
    if (key !== drawn) keepingPlace(holder, () => fill(holder, make()));
    drawn = key;
  };
  // Drawing would lose a click that has begun, or text that is selected.
  const isInUse = () => holder.matches(':active') || (!getSelection()?.isCollapsed && holder.contains(getSelection()?.anchorNode ?? null));

  async function update(isRoutine = false) {
    clearTimeout(timer);
    if (asked > 0 && !holder.isConnected) return removeEventListener('refresh', onRefresh);
    if (isRoutine && (document.hidden || isInUse())) return void (timer = setTimeout(update, 500, true));
    const [turn, began] = [++asked, performance.now()];
    const showData = (/** @type {Data} */ data) => {
      if (turn !== asked || !holder.isConnected) return false;
      if (!(isRoutine && isInUse())) show(JSON.stringify(data), () => draw(data));
      holder.dispatchEvent(new Event('updated', { bubbles: true }));
      return true;
    };
    let pause = 2000;
    try {
      const data = await load(showData);
      showData(data);
      pause = pauseMs(data);
    } catch (error) {
      if (turn === asked && (!(error instanceof Silence) || !drawn)) show(String(error), () => failure(error));
    }
    // What is slow to list is asked for seldom.
    if (turn === asked && pause < Infinity) timer = setTimeout(update, Math.max(pause, Math.min(10 * (performance.now() - began), 60_000)), true);
  }
  const onRefresh = () => update();
  addEventListener('refresh', onRefresh);
  update();
  return holder;
}

/** @param {Row[]} rows @param {Columns} columns @param {(row: Row) => unknown} [keyOf] */
export function table(rows, columns, keyOf = (row) => Object.values(row)[0]) {
  const classOf = (/** @type {Columns[string]} */ column) =>
    (typeof column === 'string' && rows.some((row) => typeof row[column] === 'number') ? 'number' : '');
  const described = Object.entries(columns).map(([label, column]) => ({ label, column, className: classOf(column) }));
  /** @param {Row} row */
  const line = (row) => h('tr', { dataset: { key: keyOf(row) } }, described.map(({ label, column, className }) => {
    const cell = h('td', { className, dataset: { label } }, typeof column === 'string' ? shown(row[column]) : column(row));
    if (/\S{21}/.test(cell.textContent ?? '') && !cell.querySelector('button')) cell.classList.add('long');
    return cell;
  }));
  return h('table', { className: 'rows' },
    h('thead', {}, h('tr', {}, described.map(({ label, className }) => h('th', { scope: 'col', className }, label)))),
    h('tbody', {}, rows.map(line)));
}

/** The rows of a DISPLAY command. @param {string} type @param {Row} query @param {string} ifEmpty @param {Columns} columns */
export function listing(type, query, ifEmpty, columns) {
  let wanted = 100;
  const more = () => button('Show more', () => {
    wanted += 200;
    refresh();
  });
  return panel(() => display(type, query, wanted),
    ({ rows, hasMore }) => (rows.length === 0 ? empty(ifEmpty) : [table(rows, columns), hasMore && actions(more())]));
}

/**
 * A form that narrows a listing to the rows that mention something, and the query that does so.
 * @param {string} page @param {Row} parameters @param {string} label @param {string} keywords With commas between.
 */
export function filter(page, { find, ...kept }, label, keywords) {
  return {
    element: queryForm('Find', [input(label, 'find', { value: find ?? '', type: 'search', size: 30 })], page, kept),
    query: find ? { contains: find, in: keywords } : {},
  };
}
