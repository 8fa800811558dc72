// Publications as they pass.
import { call, get } from './api.js';
import { download, h, link } from './dom.js';
import { inspection } from './inspection.js';
import { panel, refresh, table } from './panels.js';
import { actions, badge, button, card, counted, dialog, empty, hint, input, queryForm, shown } from './widgets.js';

/** @typedef {import('./api.js').Row} Row */

const mostKept = 200, longestKept = 65_536;

/** @param {Row} row */
async function inspect({ topic, dump, size }) {
  const { messages: [view] } = await call('POST', 'console/sighting', {}, { dump, size });
  await dialog(topic, inspection(view));
}

/** @param {string} topic */
function watching(topic) {
  /** @type {{rows: Row[], passed: number, missed: number, hasGap: boolean, isPaused: boolean}} */
  let state = { rows: [], passed: 0, missed: 0, hasGap: false, isPaused: false };
  let place = { watch: undefined, seen: undefined };
  let queue = Promise.resolve(); // Two requests at once would bring the same publications.
  async function ask() {
    if (state.isPaused) return;
    const { watch, seen, missed, rows } = await get('console/live', { topic, ...place });
    const numbered = rows.map((/** @type {Row} */ row, /** @type {number} */ index) => ({ ...row, number: state.passed + missed + index + 1 }));
    state = { ...state, rows: [...numbered.reverse(), ...state.rows].slice(0, mostKept), passed: state.passed + missed + rows.length,
      missed: state.missed + missed, hasGap: state.hasGap || (place.watch ?? watch) !== watch };
    place = { watch, seen };
  }
  const load = async () => {
    await (queue = queue.then(ask, ask));
    return { ...state, rows: state.rows.map((row) => ({ ...row, dump: Boolean(row.dump) })) };
  };
  const whole = (/** @type {Row} */ row) => state.rows.find(({ number }) => number === row.number) ?? row;
  const pause = button('Pause', () => {
    state.isPaused = !state.isPaused;
    pause.textContent = state.isPaused ? 'Go on' : 'Pause';
    refresh();
  });
  const save = button('Export', () => {
    const complete = state.rows.filter((row) => row.dump && row.size <= longestKept);
    if (complete.length === 0) throw new Error('There is nothing to export. A publication over 64 KiB is not kept whole.');
    download('publications.txt', complete.map((row) => row.dump).reverse());
  });
  return card(`Watching ${topic}`, actions(pause, save), panel(load, ({ rows, passed, missed, hasGap, isPaused }) => [
    hint(`${isPaused ? 'Paused. ' : ''}${counted(passed, 'publication')} so far, the newest first.`, missed > 0 && ` ${shown(missed)} passed too fast to be shown.`,
      hasGap && ' For a while nothing was watched, so others may have passed.'),
    rows.length === 0 ? empty('Nothing has been published there yet.') : table(rows, {
      'Time (UTC)': (row) => row.time.slice(11, -1), Topic: (row) => [link('topics', { topic: row.topic }, row.topic), row.retained && badge('retained', 'idle')],
      Dialect: 'dialect', User: 'user', Bytes: 'size', Message: (row) => (row.dump ? row.text : h('span', { className: 'faint' }, 'It had left memory before it was committed.')),
      Actions: (row) => row.dump && button('Inspect', () => inspect(whole(row))),
    }, (row) => row.number)], () => 500));
}

/** @param {Row} parameters */
export const live = ({ topic }) => [
  card('', queryForm('Watch', [input('Topic, with # or + if you like', 'topic', { value: topic ?? '', required: true, size: 36, placeholder: 'Prices/#' })], 'live'),
    hint('Watching is no subscription. It takes nothing from anyone, and holds no publisher up.')),
  topic && watching(topic)];
