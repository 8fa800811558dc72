// Who may do what, and why.
import { get, session } from './api.js';
import { commandButton, preview, quote, run, word } from './commands.js';
import { fill, h } from './dom.js';
import { filter, listing, panel, table } from './panels.js';
import { badge, card, form, hint, input, queryForm, select, valuesOf } from './widgets.js';

/** @typedef {import('./api.js').Row} Row */

const types = ['QUEUE', 'TOPIC', 'QMGR', 'NAMELIST', 'PROCESS', 'CHANNEL'];

/** @param {Row} record */
const scopeOf = ({ OBJTYPE, PROFILE, ENTTYPE, ENTITY }) =>
  `AUTHREC${OBJTYPE === 'QMGR' && PROFILE !== '@class' ? '' : ` PROFILE(${quote(PROFILE.trim())})`} OBJTYPE(${OBJTYPE}) ${ENTTYPE}(${quote(ENTITY)})`;
/** @param {Row} record */
const holderOf = ({ ENTTYPE, ENTITY }) => `${ENTTYPE === 'GROUP' ? 'group' : 'user'} ${ENTITY}`;

/** INHERIT keeps the rights that a more generic profile gave. @param {Row} values */
function commandFor(values) {
  const rights = values.rights.split(/[\s,+]+/).filter(Boolean).map(word);
  return `SET ${scopeOf(values)} ${values.change === 'Grant' ? 'AUTHADD' : 'AUTHRMV'}(${rights.join(', ')}) INHERIT(YES)`;
}

/** @param {Row} parameters */
function changeForm({ type, name, user }) {
  const [command, outcome] = [h('div', { className: 'whole' }), h('div', { role: 'status' })];
  const element = form('Apply', [select('Change', 'change', ['Grant', 'Revoke']), input('Authorities', 'rights', { required: true, pattern: '.*\\w.*', placeholder: 'put, get' }),
    select('On', 'OBJTYPE', types, { value: type }), input('Profile', 'PROFILE', { value: name ?? '', placeholder: 'APP.**' }),
    select('For', 'ENTTYPE', ['GROUP', 'PRINCIPAL'], { value: user ? 'PRINCIPAL' : 'GROUP' }), input('Name', 'ENTITY', { value: user ?? '', required: true }), command],
  async (values) => {
    fill(outcome);
    fill(outcome, h('pre', { className: 'outcome' }, await run(commandFor(values))));
  });
  element.oninput = () => fill(command, preview(commandFor(valuesOf(element))));
  return [element, outcome];
}

/** @param {Row} right @param {boolean} isAdministrator */
function sourceOf({ is_held, records }, isAdministrator) {
  if (isAdministrator) return 'Group mqm may do everything.';
  if (records.length === 0) return is_held && 'A wider right of context includes it, or the user made this dynamic queue.';
  return records.map((/** @type {Row} */ record) => h('div', {}, `Profile ${record.PROFILE} of ${holderOf(record)}`));
}

/** @param {Row} parameters */
function rightsInEffect({ user, type = 'QUEUE', name, find }) {
  return card('Rights in effect',
    queryForm('Show', [input('User', 'user', { value: user ?? '', required: true }), select('Type', 'type', types, { value: type }),
      input('Object or topic string', 'name', { value: name ?? '' })], 'authorities', { find }),
    user && (name || type === 'QMGR') && panel(() => get('console/rights', { user, type, name }), ({ object, is_user, is_administrator, rows }) => [
      hint(`What ${user} may do with ${type.toLowerCase()} ${object}.`, !is_user && ' No user has that name, so this holds only for an MCAUSER.',
        !session.state?.has_users && ' Until there is a user, all other callers may do everything.'),
      table(rows, { Right: 'right', Held: (row) => badge(row.is_held ? 'yes' : 'no', row.is_held ? 'good' : 'idle'), 'Given by': (row) => sourceOf(row, is_administrator) })]));
}

/** @param {Row} record */
const removal = (record) => commandButton('Remove', 'this record', `On ${record.PROFILE}, ${holderOf(record)} loses ${record.AUTHLIST.join(', ').toLowerCase()}. ` +
  'A more generic record of theirs, if there is one, then counts in its place, and may give more.', `DELETE ${scopeOf(record)}`);

/** @param {Row} parameters */
export function authorities(parameters) {
  const { element, query } = filter('authorities', parameters, 'User, group or profile contains', 'ENTITY,PROFILE');
  return [rightsInEffect(parameters), card('Grant or revoke', changeForm(parameters)),
    card('Records', element, listing('AUTHREC', query, 'No record matches.', {
      Type: 'OBJTYPE', Profile: 'PROFILE', For: 'ENTTYPE', Name: 'ENTITY', Authorities: (row) => row.AUTHLIST.join(', ').toLowerCase(), Actions: removal,
    }))];
}
