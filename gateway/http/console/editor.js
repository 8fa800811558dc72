// The form for any object, made from the gateway's attribute tables.
import { call, display, get } from './api.js';
import { confirmAndRun, preview, quote, remove, runAndTell, subjectOf, word } from './commands.js';
import { address, fill, h, link } from './dom.js';
import { kinds, meanings } from './kinds.js';
import { panel } from './panels.js';
import { actions, attributes, button, card, empty, failure, form, hint, input, select, textarea, valuesOf } from './widgets.js';

/** @typedef {import('./api.js').Row} Row */

/** With its profile, these tell one channel rule from another. */
const ruleKeys = ['TYPE', 'ADDRESS', 'CLNTUSER', 'QMNAME', 'SSLPEER', 'SSLCERTI'];
const hashToCome = '<the hash of the password>';

/** @param {string} type @param {string} name @param {Row} [more] */
export const objectLink = (type, name, more) => link('object', { type, name, ...more }, name || '(no name)');
/** @param {string} type @param {Row} [more] */
export const newLink = (type, more) => link('object', { type, ...more }, `New ${more?.QSGDISP === 'SHARED' ? 'shared queue' : kinds[type].noun}`, { className: 'button' });
/** @param {Row} rule */
export const keysOfRule = (rule) => Object.fromEntries(ruleKeys.filter((key) => rule[key]).map((key) => [key, rule[key]]));

/** @param {Row} field */
const isList = ({ form }) => ['names', 'texts', 'choices'].includes(form);
/** @param {unknown} value */
const asTyped = (value) => (Array.isArray(value) ? value.join('\n') : String(value ?? ''));

/** @param {Row} field @param {string} typed */
function termOf(field, typed) {
  if (field.form === 'flag') return typed;
  const spell = ['name', 'names', 'text', 'texts'].includes(field.form) ? quote : word;
  const values = isList(field) ? typed.split(/\r?\n/).map((line) => line.trim()).filter(Boolean) : [field.form === 'text' ? typed : typed.trim()];
  return `${field.keyword}(${values.map(spell).join(', ') || "' '"})`;
}

/** @param {string} type @param {Row} field @param {string} value @param {boolean} isFixed */
function control(type, field, value, isFixed) {
  const { keyword, words } = field;
  const properties = { value, disabled: isFixed, ariaLabel: keyword };
  const label = ['choice', 'flag'].includes(field.form) ? select(keyword, keyword, words, properties)
    : isList(field) ? textarea(keyword, keyword, 3, properties) : input(keyword, keyword, properties);
  const range = field.form === 'number' && [`${field.lowest} to ${field.highest.toLocaleString('en')}`, ...words.slice(0, 3)].join(', or ');
  const help = [meanings[`${type} ${keyword}`] ?? meanings[keyword], range, field.form === 'bytes' && 'In hex',
    field.form === 'choices' && `One on each line: ${words.join(', ')}`, isFixed && 'It cannot be changed'].filter(Boolean).join('. ');
  const remark = help && h('small', { id: `about-${keyword}` }, help);
  if (remark) label.lastElementChild?.setAttribute('aria-describedby', remark.id);
  return h('div', {}, label, remark);
}

/** Only what differs from `before` is named. @param {Row} object @param {Row[]} fields @param {Row | undefined} before @param {Row} values */
function commandFor(object, fields, before, values) {
  const { type } = object;
  const typed = (/** @type {Row} */ field) => values[field.keyword] ?? asTyped(before?.[field.keyword] ?? field.default);
  const base = type === 'CHLAUTH' ? undefined : before; // A rule is replaced whole.
  const terms = fields.filter((field) => ['CHLTYPE', 'TYPE'].includes(field.keyword) ||
    typed(field).replaceAll('\r', '') !== asTyped(base?.[field.keyword] ?? field.default)).map((field) => termOf(field, typed(field)));
  if (values.password) terms.push(`PWHASH(${quote(values.hash ?? hashToCome)})`);
  if (type === 'CHLAUTH') terms.push(before ? 'ACTION(REPLACE)' : 'ACTION(ADD)');
  const verb = type === 'CHLAUTH' ? 'SET' : before ? 'ALTER' : 'DEFINE';
  return [`${verb} ${subjectOf(type, before ? object : values)}`, ...terms].join(' +\n   ');
}

/** @param {string} command */
async function save(command) {
  try {
    await runAndTell(command);
    return true;
  } catch (error) {
    const [, danger] = String(error).match(/\): (.*)\. Say FORCE/) ?? [];
    if (!danger) throw error;
    return confirmAndRun('Lock everybody out?', failure(`Take care: ${danger}.`), 'Do it all the same', `${command} FORCE`);
  }
}

/** @param {Row} object @param {Row} edits What has been typed, which outlasts the form. @param {Row[]} fields @param {Row} [before] */
function editorOf(object, edits, fields, before) {
  const { type } = object;
  const first = kinds[type].first.split(' ');
  const controls = (/** @type {Row[]} */ some) => some.map((field) => control(type, field, asTyped(edits[field.keyword] ?? before?.[field.keyword] ?? object[field.keyword] ?? field.default),
    Boolean(before) && (field.is_fixed || (type === 'CHLAUTH' && ruleKeys.includes(field.keyword)))));
  const others = fields.filter((field) => !first.includes(field.keyword));
  const command = h('div', { className: 'whole' });
  const element = form(before ? 'Save' : 'Define', [
    h('div', { className: 'grid whole' }, !before && h('div', {}, input('Name', 'name', { required: true, value: object.draft ?? '' }), h('small', {}, 'Letter case matters')),
      type === 'USER' && h('div', {}, input(before ? 'New password' : 'Password', 'password', { type: 'password', value: edits.password ?? '', autocomplete: 'new-password' })),
      controls(first.flatMap((keyword) => fields.filter((field) => field.keyword === keyword)))),
    others.length > 0 && h('details', { className: 'whole' }, h('summary', {}, `${others.length} more attributes`), h('div', { className: 'grid' }, controls(others))),
    command,
  ], async (values) => {
    if (before && commandFor(object, fields, before, values) === commandFor(object, fields, before, {})) throw new Error('You have changed nothing.');
    const { hash } = values.password ? await call('POST', 'console/password', {}, { password: values.password }) : { hash: undefined };
    if (await save(commandFor(object, fields, before, { ...values, hash }))) location.hash = address(kinds[type].page);
  });
  element.oninput = (event) => {
    const values = valuesOf(element);
    const edited = /** @type {Element} */ (event.target).getAttribute('name');
    if (edited) edits[edited] = values[edited];
    // Each type of channel has its own attributes.
    if (edited === 'CHLTYPE') location.replace(address('object', { ...object, ...edits, name: undefined, draft: values.name }));
    fill(command, hint('It will run:'), preview(commandFor(object, fields, before, values)));
  };
  element.dispatchEvent(new Event('input'));
  return element;
}

/** @param {Row} object @returns {Promise<Row | undefined>} */
async function definitionOf({ type, name, SUBID, ...keys }) {
  const { rows } = await display(type, SUBID ? { SUBID } : { name }, 1000);
  if (type === 'CHLAUTH') return rows.find((rule) => rule.CHLAUTH === name && ruleKeys.every((key) => (rule[key] || undefined) === keys[key]));
  return type === 'USER' ? rows.find((user) => user.USER === name) : rows[0];
}

/** @param {Row} object */
async function removeObject(object) {
  const { type, name, ...keys } = object;
  const match = Object.entries(keys).map(([key, value]) => `${key}(${key === 'TYPE' ? word(value) : quote(value)})`).join(' ');
  const isGone = type !== 'CHLAUTH' ? await remove(type, object)
    : await confirmAndRun(`Delete this rule for ${name}?`, h('p', {}, 'From then on, the next most specific rule judges those whom it lets in, maps or keeps out.'),
      'Delete', `SET CHLAUTH(${quote(name)}) ${match} ACTION(${keys.TYPE.startsWith('BLOCK') ? 'REMOVEALL' : 'REMOVE'})`);
  if (isGone) location.hash = address(kinds[type].page);
}

/** @param {Row} object */
async function stateOf(object) {
  const [definition, { rows: [status] }] = await Promise.all([definitionOf(object),
    object.SUBID ? display('SBSTATUS', { SUBID: object.SUBID }) : { rows: [] }]);
  return definition && { ...definition, ...status };
}

/** @param {Row} object */
export function editor(object) {
  const { type, name } = object;
  if (!Object.hasOwn(kinds, type)) return [card('', empty('There is no such type of object.'))];
  const { noun, guardedAs } = kinds[type];
  const exists = name !== undefined || type === 'QMGR';
  const edits = {};
  const load = async () => {
    const now = exists ? await definitionOf(object) : undefined;
    if (exists && !now) throw new Error(`There is no such ${noun}.`);
    const { rows } = await get('console/attributes', { type, CHLTYPE: now?.CHLTYPE ?? object.CHLTYPE });
    return { rows, before: now && Object.fromEntries(rows.map((/** @type {Row} */ { keyword }) => [keyword, now[keyword]])) };
  };
  const fields = panel(load, ({ rows, before }) => editorOf(object, edits, rows, before), () => Infinity);
  if (!exists) return [card(`New ${noun}`, fields)];
  return [
    card(`${noun[0].toUpperCase()}${noun.slice(1)} ${name ?? ''}`,
      actions(type === 'QLOCAL' && link('queues', { queue: name }, 'Messages', { className: 'button' }),
        guardedAs && link('authorities', { type: guardedAs, name }, 'Rights', { className: 'button' }),
        type !== 'QMGR' && button('Delete…', () => removeObject(object))),
      fields),
    card('As it is now', panel(() => stateOf(object), (row) => (row ? attributes(row) : empty('It is gone.')))),
  ];
}
