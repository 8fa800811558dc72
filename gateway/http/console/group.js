// The queue sharing group, if the gateway is in one.
import { session } from './api.js';
import { newLink } from './editor.js';
import { listing } from './panels.js';
import { queueLink } from './queues.js';
import { actions, badge, card, empty } from './widgets.js';

export function group() {
  if (session.state?.group === '') return [card('', empty('This gateway is in no queue sharing group. A member is started with serve --qsg.'))];
  return [
    card(`Members of ${session.state?.group ?? 'the group'}`, listing('GROUP', {}, 'There are none.', {
      Member: (row) => `${row.QMNAME}${row.QMNAME === session.state?.qmgr ? ' (this one)' : ''}`,
      Status: (row) => badge(row.STATUS, row.STATUS === 'ACTIVE' ? 'good' : 'bad'), Schema: 'SCHEMA',
    })),
    card('Shared queues', actions(newLink('QLOCAL', { QSGDISP: 'SHARED' })), listing('QLOCAL', { name: '*', QSGDISP: 'SHARED' }, 'There are none.', {
      Name: (row) => queueLink(row.QUEUE), Depth: 'CURDEPTH', Limit: 'MAXDEPTH', Readers: 'IPPROCS', Writers: 'OPPROCS', Description: 'DESCR',
    }))];
}
