// The topic tree, and all about the chosen topic.
import { display, get } from './api.js';
import { commandButton, quote } from './commands.js';
import { h, link } from './dom.js';
import { newLink, objectLink } from './editor.js';
import { hintFields, hintsIn, inspection } from './inspection.js';
import { filter, listing, panel, refresh } from './panels.js';
import { sendForm } from './send.js';
import { actions, attributes, badge, button, card, empty, hint, input, queryForm, select } from './widgets.js';

/** @typedef {import('./api.js').Row} Row */

const levelSize = 100, defaultStream = 'SYSTEM.BROKER.DEFAULT.STREAM';
/** For each level that is open, by its prefix, how many of its topics to show. @type {Map<string, number>} */
const opened = new Map([['', levelSize]]);

/** @param {Row} row */
const marksOf = (row) => [row.ADMIN && 'object', row.SUBCOUNT > 0 && `${row.SUBCOUNT} sub`, row.RETAINED === 'YES' && 'retained']
  .filter(Boolean).flatMap((words) => [' ', badge(words, 'idle')]);

/** With the levels below it that are open. @param {string} prefix @returns {Promise<Row>} */
async function levelAt(prefix) {
  const { rows, hasMore } = await display('TPSTATUS', { name: `${prefix}+` }, opened.get(prefix));
  const own = rows.filter(({ TOPICSTR }) => TOPICSTR.startsWith(prefix)); // A level may itself be + or #.
  return { prefix, hasMore, rows: await Promise.all(own.map(async (row) => ({ ...row, below: opened.has(`${row.TOPICSTR}/`) && await levelAt(`${row.TOPICSTR}/`) }))) };
}

/** @param {string} prefix @param {number} [size] Nothing closes it. */
function setLevel(prefix, size) {
  size ? opened.set(prefix, size) : opened.delete(prefix);
  refresh();
}

/** @param {Row} level @param {string} [chosen] @returns {HTMLElement} */
function branches({ prefix, rows, hasMore }, chosen) {
  return h('ul', {}, rows.map((/** @type {Row} */ row) => {
    const { TOPICSTR: topic, below } = row;
    const label = topic.slice(prefix.length) || (prefix ? '(empty level)' : '(the root)');
    return h('li', {}, button(below ? '▾' : '▸', () => setLevel(`${topic}/`, below ? undefined : levelSize), { ariaLabel: `Below ${topic || 'the root'}`, ariaExpanded: String(Boolean(below)) }),
      link('topics', { topic }, label, { ariaCurrent: topic === chosen ? 'true' : null }), marksOf(row), below?.rows?.length > 0 && branches(below, chosen));
  }), hasMore && h('li', {}, button('Show more', () => setLevel(prefix, (opened.get(prefix) ?? 0) + 2 * levelSize))));
}

/** The named stream under whose prefix it lies, if any. @param {string} topic @returns {Promise<import('./send.js').Stream | undefined>} */
async function streamOf(topic) {
  const streams = /** @type {Row[]} */ ((await get('console/streams')).rows)
    .filter(({ queue }) => queue !== defaultStream).map(({ queue, prefix }) => ({ queue, start: `${prefix}/` }));
  const [nearest] = streams.filter(({ start }) => topic.startsWith(start) && topic !== start).sort((one, other) => other.start.length - one.start.length);
  return nearest && { queue: nearest.queue, topic: topic.slice(nearest.start.length) };
}

/** @param {string} topic @param {Row} parameters @param {import('./send.js').Stream} [stream] */
function publishing(topic, parameters, stream) {
  const dialect = parameters.dialect ?? (stream ? 'rfh1' : 'rfh2');
  const question = stream && dialect !== 'mqi' ? { topic: stream.topic, STREAM: stream.queue } : { topic };
  return [card('Who would get a publication', queryForm('Explain', [select('Published as', 'dialect', ['mqi', 'rfh1', 'rfh2', 'pcf'], { value: dialect })], 'topics', { topic }),
    panel(() => get('explain', { ...question, DIALECT: dialect.toUpperCase() }), ({ output }) => h('pre', {}, output), () => 5000)),
  card('Publish a test message', stream && hint(`A command goes to stream ${stream.queue}, where this topic is ${stream.topic}.`), sendForm({ topic }, stream))];
}

/** @param {string} topic @param {Row} parameters */
function retained(topic, parameters) {
  const load = () => get('retained', { topic, ...hintsIn(parameters) }).catch((error) => {
    if (error.status !== 404) throw error;
  });
  return panel(async () => (await load()) ?? null, (view) => (!view ? empty('There is none.') : [
    actions(queryForm('Read so', hintFields(parameters), 'topics', { topic }),
      !topic.endsWith('*') && commandButton('Clear', 'the retained publication', `New subscribers to ${topic} will get nothing until it is published again.`, `CLEAR TOPICSTR(${quote(topic)})`)),
    inspection(view)]), (view) => (view?.message.mqmd.fields.Expiry > 0 ? Infinity : 2000));
}

/** @param {string} topic @param {Row} parameters */
function about(topic, parameters) {
  return [
    card(topic || 'The root', panel(async () => (await display('TPSTATUS', { name: topic })).rows.find((row) => row.TOPICSTR === topic) ?? null, (row) => [
      actions(link('live', { topic: topic || '#' }, 'Watch it live', { className: 'button' }), topic && link('live', { topic: `${topic}/#` }, 'Watch all below it', { className: 'button' }),
        row?.ADMIN ? h('span', {}, 'Topic object ', objectLink('TOPIC', row.ADMIN)) : newLink('TOPIC', { TOPICSTR: topic }), topic && newLink('SUB', { TOPICSTR: topic })),
      row ? attributes({ ...row, TOPICSTR: '' }) : empty('Nothing uses this topic yet.')])),
    card('Subscribers', listing('TPSTATUS', { name: topic, TYPE: 'SUB' }, 'Nobody subscribes to it.',
      { Name: (row) => objectLink('SUB', row.SUB, { SUBID: row.SUBID }), Pattern: 'TOPICSTR', User: 'SUBUSER', Durable: 'DURABLE', Messages: 'NUMMSGS' })),
    card('Retained publication', retained(topic, parameters)),
    topic && panel(async () => (await streamOf(topic)) ?? null, (stream) => publishing(topic, parameters, stream ?? undefined), () => Infinity),
  ];
}

/** @param {Row} parameters */
export function topics(parameters) {
  const { topic, find } = parameters;
  for (const { index } of `${topic ?? ''}/`.matchAll(/\//g)) {
    const prefix = `${topic}/`.slice(0, index + 1);
    if (topic && !opened.has(prefix)) opened.set(prefix, levelSize);
  }
  const { element, query } = filter('topics', { find }, 'Topic contains', 'TOPICSTR');
  const found = () => listing('TPSTATUS', { name: '#', ...query }, 'No topic in use matches.',
    { Topic: (row) => [link('topics', { find, topic: row.TOPICSTR }, row.TOPICSTR), ...marksOf(row)] });
  return [h('div', { className: 'split' },
    h('section', { className: 'tree' }, element, queryForm('Go', [input('Topic', 'topic')], 'topics'),
      find ? [link('topics', { topic }, '← The whole tree'), found()] : panel(() => levelAt(''), (level) => branches(level, topic))),
    h('div', {}, topic === undefined ? card('', empty('Choose a topic, or type one.')) : about(topic, parameters)))];
}
