// Changes are made as MQSC, which the operator sees before it runs.
import { call, display, get } from './api.js';
import { h } from './dom.js';
import { refresh } from './panels.js';
import { button, counted, dialog, hint, notify } from './widgets.js';

/** @typedef {import('./api.js').Row} Row */
/** @typedef {import('./dom.js').Child} Child */

/** As a value that MQSC reads back unchanged. @param {string} text */
export const quote = (text) => `'${text.replaceAll("'", "''") || ' '}'`;
/** The same for a word or a number, which needs no quotes unless it is mistyped. @param {string} text */
export const word = (text) => (/^[\w.-]+$/.test(text) ? text.toUpperCase() : quote(text));

/** A subscription need not have a name. @param {string} type @param {Row} object */
export const subjectOf = (type, { name, SUBID }) =>
  (type === 'QMGR' ? type : SUBID ? `SUB SUBID(${word(SUBID)})` : `${type}(${quote(name)})`);

/** @param {string} command */
export const preview = (command) => h('pre', { className: 'mqsc' }, command);

/** Gives what it prints, and throws that if it fails. @param {string} command @returns {Promise<string>} */
export async function run(command) {
  const joined = command.replace(/('[^']*')| \+\n +/g, (_, quoted) => quoted ?? ' ');
  const { results: [{ ok, output }] } = await call('POST', 'console/command', {}, { command: joined });
  refresh();
  if (!ok) throw new Error(output);
  return output;
}

/** @param {string} command */
export async function runAndTell(command) {
  const output = await run(command);
  notify(output, /^PSG1(000|900)/m.test(output) ? 'note' : 'done');
}

/** @param {string} question @param {Child | Child[]} consequences @param {string} action @param {string} command */
export async function confirmAndRun(question, consequences, action, command) {
  const isChosen = await dialog(question, [consequences, preview(command)].flat(), action);
  if (isChosen) await runAndTell(command);
  return Boolean(isChosen);
}

/** A button that asks first. @param {string} action @param {string} subject @param {string} consequence @param {string} command */
export const commandButton = (action, subject, consequence, command) =>
  button(`${action}…`, () => confirmAndRun(`${action} ${subject}?`, h('p', {}, consequence), action, command));

/** @param {string[]} clauses */
const sentences = (clauses) => h('ul', { className: 'error' }, clauses.map((clause) => h('li', {}, `${clause[0].toUpperCase()}${clause.slice(1)}.`)));

/** What would be lost with the object. @param {string} type @param {Row} object */
const dependantsOf = (type, { name, SUBID }) => get('console/dependants', { type, name, SUBID });

/** @param {string} type @param {Row} object */
export async function remove(type, object) {
  const { rows: clauses, records } = await dependantsOf(type, object);
  const [queue] = type === 'QLOCAL' ? (await display(type, { name: object.name })).rows : [];
  const purges = queue?.CURDEPTH > 0 || (type === 'MEDIATION' && clauses.length > 0);
  if (queue?.IPPROCS + queue?.OPPROCS > 0) clauses.unshift('it is open, and cannot be deleted until it is closed');
  if (queue?.CURDEPTH > 0) clauses.unshift(`it holds ${counted(queue.CURDEPTH, 'message')}, lost with it`);
  if (records > 0) clauses.push(`its ${counted(records, 'authority record')} will be deleted too`);
  return confirmAndRun(`Delete ${object.name || 'this subscription'}?`, clauses.length > 0 ? sentences(clauses) : hint('Nothing depends on it.'),
    'Delete', `DELETE ${subjectOf(type, object)}${purges ? ' PURGE' : ''}${records > 0 ? ' AUTHREC(YES)' : ''}${type === 'USER' && clauses.length > 0 ? ' FORCE' : ''}`);
}

/** @param {string} name */
export async function clear(name) {
  const { depth } = await get('messages', { queue: name, brief: '', limit: 1 }).catch(() => ({ depth: undefined }));
  const { rows: users } = await dependantsOf('QLOCAL', { name }).catch(() => ({ rows: [] })); // One may clear what one may not delete.
  await confirmAndRun(`Clear ${name}?`, [h('p', {}, `${depth === undefined ? 'All its messages' : `Its ${counted(depth, 'message')}`} will be deleted for good.`),
    users.length > 0 && hint('These use the queue, which itself stays:'), users.length > 0 && sentences(users.map((/** @type {string} */ one) => one.replace(/, and publishing.*/, '')))],
  'Delete all', `CLEAR QLOCAL(${quote(name)})`);
}

/** @param {Row} row With CONN and the application's identity. */
export const endConnection = (row) => button('End…', async () => {
  const { rows } = await display('CONN', { name: row.CONN, TYPE: 'ALL' });
  const open = rows.filter((one) => one.OBJNAME).map((one) => `it has ${one.OBJTYPE.toLowerCase()} ${one.OBJNAME} open`);
  if (rows.some((one) => one.UOWSTATE === 'ACTIVE')) open.unshift('it has a unit of work, which will be backed out');
  await confirmAndRun(`End the connection of ${row.APPLTAG}?`, [h('p', {}, `It is connected from ${row.CONNAME}, on channel ${row.CHANNEL}. Its temporary queues and non-durable subscriptions end with it.`),
    open.length > 0 && sentences(open)], 'End', `STOP CONN(${word(row.CONN)})`);
});
