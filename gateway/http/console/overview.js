// Live rates, and whatever needs attention.
import { get } from './api.js';
import { h, link, svg } from './dom.js';
import { panel } from './panels.js';
import { card, shown } from './widgets.js';

/** @typedef {import('./api.js').Row} Row */

const pointsShown = 60;
const rates = { publications: 'Publications', deliveries: 'Deliveries', unmatched: 'Matched nobody', dead_letters: 'Dead letters' };
const totals = { connections: 'Connections', subscriptions: 'Subscriptions', queues: 'Queues', retained: 'Retained publications' };
/** The page on which each sort of trouble is mended. @type {Record<string, string>} */
const pages = { transactions: 'transactions', channels: 'channels', mediations: 'mediations', links: 'network', NATS: 'network', queues: 'queues', members: 'group' };

/** @param {string} title @param {string} key @param {Row[]} samples */
function chart(title, key, samples) {
  const values = samples.slice(1).map((sample, index) =>
    Math.max(0, sample[key] - samples[index][key]) / (sample.seconds - samples[index].seconds));
  const peak = Math.max(0, ...values);
  const first = pointsShown - values.length + 1;
  const points = values.map((value, index) => `${first + index},${99 - (94 * value) / (peak || 1)}`).join(' ');
  const rounded = (/** @type {number} */ value) => shown(Math.round(value));
  return card(title, h('span', { className: 'figure' }, values.length > 0 ? rounded(values.at(-1) ?? 0) : '–'),
    h('span', { className: 'faint' }, ` a second · peak ${rounded(peak)} · ${rounded(samples.at(-1)?.[key])} since the start`),
    svg('svg', { class: 'chart', viewBox: `1 0 ${pointsShown - 1} 100`, preserveAspectRatio: 'none', role: 'img', 'aria-label': `${title} in the last minute` },
      svg('polygon', { points: `${first},100 ${points} ${pointsShown},100` }), svg('polyline', { points })));
}

/** @param {Row} concern */
const wayTo = ({ about, queue }) => (about === 'dead letters' ? link('dead-letters', { queue }, queue)
  : queue ? link('queues', { queue }, queue) : pages[about] && link(pages[about], {}, 'Look into it'));

/** @param {Row[]} samples */
function figures(samples) {
  const now = samples[samples.length - 1];
  return [
    card('Needs attention', now.attention.length === 0 && h('p', { className: 'well' }, 'Nothing. All is well.'),
      h('p', { className: 'unknown' }, 'That cannot be known while the gateway does not answer.'),
      now.attention.map((/** @type {Row} */ concern) => h('p', { className: 'error' }, `${concern.text} `, wayTo(concern)))),
    h('div', { className: 'tiles' }, Object.entries(totals).map(([key, title]) => card(title, h('span', { className: 'figure' }, shown(now[key]))))),
    h('div', { className: 'tiles wide' }, Object.entries(rates).map(([key, title]) => chart(title, key, samples)))];
}

export function overview() {
  /** @type {Row[]} */
  let samples = [];
  const sample = async () => {
    const now = await get('overview').catch((error) => {
      throw error.status === 403 ? new Error(`${error.message}. The other pages show what you may see.`) : error;
    });
    return (samples = [...samples.slice(-pointsShown), { ...now, seconds: performance.now() / 1000 }]);
  };
  return [panel(sample, figures, () => 1000)];
}
