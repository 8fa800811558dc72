// Live rates, and whatever needs attention.
import { get } from './api.js';
import { h, link, svg } from './dom.js';
import { card, empty, failure } from './widgets.js';

/** @typedef {import('./api.js').Row} Row */

const pointsShown = 60;
const rates = { publications: 'Publications', deliveries: 'Deliveries', unmatched: 'Matched nobody', dead_letters: 'Dead letters' };
const totals = { connections: 'Connections', subscriptions: 'Subscriptions', queues: 'Queues', retained: 'Retained publications' };

/** @param {string} title @param {string} key @param {Row[]} samples */
function chart(title, key, samples) {
  const values = samples.slice(1).map((sample, index) =>
    Math.max(0, sample[key] - samples[index][key]) / (sample.seconds - samples[index].seconds));
  const peak = Math.max(0, ...values);
  const first = pointsShown - values.length + 1;
  const points = values.map((value, index) => `${first + index},${99 - (94 * value) / (peak || 1)}`).join(' ');
  const rounded = (/** @type {number} */ value) => Math.round(value).toLocaleString('en');
  return card(title, h('span', { className: 'figure' }, values.length > 0 ? rounded(values.at(-1) ?? 0) : '–'),
    h('span', { className: 'faint' }, ` a second · peak ${rounded(peak)} · ${rounded(samples.at(-1)?.[key])} since the start`),
    svg('svg', { class: 'chart', viewBox: `1 0 ${pointsShown - 1} 100`, preserveAspectRatio: 'none', role: 'img', 'aria-label': `${title} in the last minute` },
      svg('polygon', { points: `${first},100 ${points} ${pointsShown},100` }), svg('polyline', { points })));
}

/** @param {Row[]} concerns */
const attention = (concerns) => card('Needs attention', concerns.length === 0 && h('p', { className: 'good' }, 'Nothing. All is well.'),
  concerns.map(({ text, queue }) => h('p', { className: 'error' }, `${text} `, queue && link('queues', { queue }, queue))));

export function overview() {
  const [trouble, concerns, figures] = [h('div'), h('div'), h('div', {}, empty('Loading…'))];
  /** @type {Row[]} */
  let samples = [];
  async function update() {
    try {
      const now = await get('overview');
      // Left alone while it is the same, so that a link in it keeps the focus.
      if (JSON.stringify(now.attention) !== JSON.stringify(samples.at(-1)?.attention)) concerns.replaceChildren(attention(now.attention));
      samples = [...samples.slice(-pointsShown), { ...now, seconds: performance.now() / 1000 }];
      trouble.replaceChildren(h('p', { className: 'faint' }, `Queue manager ${now.qmgr}`));
      figures.replaceChildren(
        h('div', { className: 'tiles' }, Object.entries(totals).map(([key, title]) =>
          card(title, h('span', { className: 'figure' }, now[key].toLocaleString('en'))))),
        h('div', { className: 'tiles wide' }, Object.entries(rates).map(([key, title]) => chart(title, key, samples))));
    } catch (error) {
      trouble.replaceChildren(failure(error));
      if (samples.length === 0) figures.replaceChildren();
    }
    setTimeout(() => figures.isConnected && update(), 1000);
  }
  update();
  return [trouble, concerns, figures];
}
