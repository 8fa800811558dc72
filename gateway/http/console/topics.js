// The topic tree, a level at a time, and all about the chosen topic.
import { get } from './api.js';
import { h } from './dom.js';
import { inspection } from './inspector.js';
import { sendForm } from './send.js';
import { attributes, card, empty, form, input, later, paged, table } from './widgets.js';

/** @typedef {import('./api.js').Row} Row */

/** @param {string} topic */
function about(topic) {
  const status = get('objects/TPSTATUS', { name: topic }).then(({ rows }) => rows[0]);
  return [
    card(topic || 'The root', later(async () => {
      const row = await status;
      return row ? attributes({ ...row, TOPICSTR: '' }) : empty('Nothing uses this topic yet.');
    })),
    card('Subscribers', table('objects/TPSTATUS', { name: topic, TYPE: 'SUB' }, 'Nobody subscribes to it.',
      { Name: 'SUB', Pattern: 'TOPICSTR', User: 'SUBUSER', Durable: 'DURABLE', Messages: 'NUMMSGS' })),
    card('Retained publication', later(async () =>
      ((await status)?.RETAINED === 'YES' ? inspection(await get('retained', { topic })) : empty('There is none.')))),
    ...(topic ? [card('Who would get a publication', later(async () => h('pre', {}, (await get('explain', { topic })).output))),
      card('Publish a test message', sendForm({ topic }))] : []),
  ];
}

/** @param {string} prefix With its last slash. @param {(topic: string, label?: HTMLElement) => void} choose */
function level(prefix, choose) {
  const holder = h('div');
  /** @param {Row} row */
  const branch = (row) => {
    const label = h('summary', {}, row.TOPICSTR.slice(prefix.length) || (prefix ? '(empty level)' : '(the root)'),
      [row.ADMIN && 'object', row.SUBCOUNT > 0 && `${row.SUBCOUNT} sub`, row.RETAINED === 'YES' && 'retained']
        .filter(Boolean).map((words) => h('span', { className: 'badge' }, words)));
    const element = h('details', {}, label);
    label.onclick = () => {
      choose(row.TOPICSTR, label);
      if (!element.open) label.nextSibling?.remove();
      if (!element.open) element.append(level(`${row.TOPICSTR}/`, choose));
    };
    return element;
  };
  return paged('objects/TPSTATUS', { name: `${prefix}+` }, 'Nothing below.', holder, (rows) => holder.append(...rows.map(branch)));
}

/** @param {Record<string, string>} parameters */
export function topics({ topic }) {
  const detail = h('div', {}, topic === undefined ? card('', empty('Choose a topic, or type one.')) : about(topic));
  /** @param {string} chosen @param {HTMLElement} [label] */
  const choose = (chosen, label) => {
    tree.querySelector('[aria-current]')?.removeAttribute('aria-current');
    label?.setAttribute('aria-current', 'true');
    history.replaceState(null, '', `#topics?${new URLSearchParams({ topic: chosen })}`);
    detail.replaceChildren(...about(chosen));
  };
  const tree = h('section', { className: 'tree' },
    form('Go', [input('Topic', 'topic', { size: 14 })], (values) => choose(values.topic)), level('', choose));
  return [h('div', { className: 'split' }, tree, detail)];
}
