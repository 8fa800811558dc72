// The channels with their status, and the rules that guard them.
import { display } from './api.js';
import { commandButton, quote, runAndTell, word } from './commands.js';
import { h, link } from './dom.js';
import { keysOfRule, newLink, objectLink } from './editor.js';
import { filter, listing, panel, table } from './panels.js';
import { queueLink } from './queues.js';
import { actions, badge, button, card, counted, dialog, empty, hint, input, status } from './widgets.js';

/** @typedef {import('./api.js').Row} Row */

const mostChannels = 500;

/** Each with its instances. @param {Row} query */
async function channelsMatching(query) {
  const [{ rows, hasMore }, { rows: statuses }] = await Promise.all([display('CHANNEL', { name: '*', ...query }, mostChannels), display('CHSTATUS', { name: '*' }, 20_000)]);
  return { hasMore, rows: rows.map(({ CHANNEL, CHLTYPE, CONNAME, XMITQ }) => {
    const own = statuses.filter((one) => one.CHANNEL === CHANNEL);
    const { STATUS = 'INACTIVE', LASTERR, XQMSGSA } = own.find((one) => one.STATUS !== 'RUNNING') ?? own[0] ?? {};
    const doubt = own.find((one) => one.INDOUBT === 'YES' && one.STATUS !== 'RUNNING');
    return { CHANNEL, CHLTYPE, CONNAME, XMITQ, STATUS, LASTERR, XQMSGSA, running: own.filter((one) => one.STATUS === 'RUNNING').length,
      doubt: doubt && { messages: doubt.CURMSGS, luwid: doubt.CURLUWID } };
  }) };
}

/** @param {string} name */
async function reset(name) {
  const values = await dialog(`Reset ${name}?`, [h('p', {}, 'RESET CHANNEL sets the number of its next message. The other end must expect the same.'),
    input('SEQNUM', 'number', { value: 1, pattern: '\\d+', required: true })], 'Reset');
  if (values) await runAndTell(`RESET CHANNEL(${quote(name)}) SEQNUM(${word(values.number)})`);
}

/** @param {Row} row */
function controls({ CHANNEL, CHLTYPE, STATUS, running, doubt, XQMSGSA }) {
  const subject = `CHANNEL(${quote(CHANNEL)})`, sends = ['SDR', 'SVR'].includes(CHLTYPE), isIdle = ['INACTIVE', 'STOPPED'].includes(STATUS);
  const stopping = `It has ${counted(running, 'running instance')}${XQMSGSA > 0 ? `, and ${counted(XQMSGSA, 'message')} to send` : ''}. Nothing can use it until it is started again.`;
  const batch = doubt && `The batch has ${counted(doubt.messages, 'message')} and LUWID ${doubt.luwid}. Look at CURLUWID in the other end’s saved status:`;
  return actions((STATUS === 'STOPPED' || (STATUS !== 'RUNNING' && (sends || CHLTYPE === 'RQSTR'))) && button('Start', () => runAndTell(`START ${subject}`)),
    STATUS !== 'STOPPED' && commandButton('Stop', CHANNEL, stopping, `STOP ${subject}`),
    sends && isIdle && button('Ping', () => runAndTell(`PING ${subject}`)), CHLTYPE !== 'SVRCONN' && isIdle && button('Reset…', () => reset(CHANNEL)),
    doubt && commandButton('Commit', 'the batch', `${batch} commit only if it is the same, or the messages are lost.`, `RESOLVE ${subject} ACTION(COMMIT)`),
    doubt && commandButton('Back out', 'the batch', `${batch} back out only if it differs, or the messages are sent twice.`, `RESOLVE ${subject} ACTION(BACKOUT)`));
}

/** @param {Row} rule */
const matchOf = (rule) => ['ADDRESS', 'CLNTUSER', 'QMNAME', 'SSLPEER', 'ADDRLIST', 'USERLIST'].filter((key) => rule[key]?.length > 0).map((key) => `${key}(${rule[key]})`).join(' ');

/** @param {Row} parameters */
export function channels(parameters) {
  const { element, query } = filter('channels', parameters, 'Name, type or address contains', 'CHANNEL,CHLTYPE,CONNAME');
  return [
    card('', actions(element, newLink('CHANNEL')), panel(() => channelsMatching(query), ({ rows, hasMore }) => (rows.length === 0 ? empty('No channel matches.') : [table(rows, {
      Name: (row) => objectLink('CHANNEL', row.CHANNEL), Type: 'CHLTYPE',
      Status: (row) => [status(row.STATUS), row.doubt && badge('IN DOUBT', 'bad'), row.STATUS !== 'RUNNING' && row.LASTERR && h('div', { className: 'bad' }, row.LASTERR)],
      Instances: (row) => (row.CHLTYPE === 'SVRCONN' && row.running > 0 ? link('connections', { find: row.CHANNEL }, row.running) : row.running),
      Partner: (row) => [row.CONNAME, row.XMITQ && h('div', {}, queueLink(row.XMITQ))], Backlog: 'XQMSGSA',
      Actions: (row) => (!/^SYSTEM\.DEF\./.test(row.CHANNEL) || row.CHLTYPE === 'SVRCONN') && controls(row),
    }), hasMore && hint('There are more. Narrow the list to see them.')]))),
    card('Channel rules', actions(newLink('CHLAUTH')), listing('CHLAUTH', { name: '*' }, 'There are none.', {
      Profile: (row) => objectLink('CHLAUTH', row.CHLAUTH, keysOfRule(row)), Type: 'TYPE', Matches: matchOf,
      Gives: (row) => `${row.TYPE.startsWith('BLOCK') ? 'NOACCESS' : row.MCAUSER || row.USERSRC}${row.WARN === 'YES' ? ', but only warns' : ''}`, Description: 'DESCR',
    }))];
}
