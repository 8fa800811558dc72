// Who may do what.
import { call } from './api.js';
import { h } from './dom.js';
import { button, card, dialog, form, input, notify, refresh, select, table } from './widgets.js';

/** @typedef {import('./api.js').Row} Row */

/** @param {Row} record */
const scopeOf = ({ OBJTYPE, PROFILE, ENTTYPE, ENTITY }) => ({ OBJTYPE, ...(PROFILE && { PROFILE }), [ENTTYPE]: ENTITY });

/** @param {Row} record */
async function remove(record) {
  if (!(await dialog('Remove this record?', h('p', {}, `${record.ENTITY} loses what it gives on ${record.PROFILE}.`), 'Remove'))) return;
  await call('DELETE', 'objects/AUTHREC', scopeOf(record));
  refresh();
}

/** @param {Row} values */
async function grant(values) {
  const rights = values.rights.toUpperCase().split(/[\s,+]+/).filter(Boolean);
  await call('PUT', 'objects/AUTHREC', {}, { ...scopeOf(values), [values.change === 'Grant' ? 'AUTHADD' : 'AUTHRMV']: rights });
  notify('The authority is changed.');
  refresh();
}

export const authorities = () => [
  card('Change', form('Apply', [select('Change', 'change', ['Grant', 'Revoke']),
    input('Authorities', 'rights', { required: true, placeholder: 'put, get' }),
    select('On', 'OBJTYPE', ['QUEUE', 'TOPIC', 'QMGR', 'NAMELIST', 'PROCESS', 'CHANNEL']), input('Profile', 'PROFILE', { placeholder: 'APP.**' }),
    select('For', 'ENTTYPE', ['GROUP', 'PRINCIPAL']), input('Name', 'ENTITY', { required: true })], grant)),
  card('Records', table('objects/AUTHREC', {}, 'There are no records.', {
    Type: 'OBJTYPE', Profile: 'PROFILE', For: 'ENTTYPE', Name: 'ENTITY', Authorities: (row) => row.AUTHLIST.join(', ').toLowerCase(),
    '': (row) => button('Remove…', () => remove(row)),
  })),
  card('Users', table('objects/USER', { name: '*' }, 'There are no users, so every caller is believed. Add one with psgate user.', {
    Name: 'USER', Groups: 'GROUPS', Description: 'DESCR',
  })),
];
