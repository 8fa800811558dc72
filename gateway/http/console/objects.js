// The objects that have no page of their own, and the users.
import { link } from './dom.js';
import { newLink, objectLink } from './editor.js';
import { filter, listing } from './panels.js';
import { actions, card } from './widgets.js';

/** @typedef {import('./api.js').Row} Row */

/** @param {Row} parameters */
export function objects(parameters) {
  const { element, query } = filter('objects', parameters, 'Name or value contains', 'TOPIC,TOPICSTR,NAMELIST,NAMES,PROCESS,APPLICID,DESCR');
  /** @param {string} title @param {string} type @param {import('./panels.js').Columns} columns */
  const list = (title, type, columns) => card(title, actions(newLink(type)),
    listing(type, { name: '*', ...query }, 'None matches.', { Name: (row) => objectLink(type, row[type]), ...columns, Description: 'DESCR' }));
  return [card('', actions(element, link('object', { type: 'QMGR' }, 'The queue manager', { className: 'button' }))),
    list('Topic objects', 'TOPIC', { Topic: (row) => link('topics', { topic: row.TOPICSTR }, row.TOPICSTR || '(the root)'), Cluster: 'CLUSTER' }),
    list('Namelists', 'NAMELIST', { Names: 'NAMES' }), list('Processes', 'PROCESS', { Program: 'APPLICID' })];
}

/** @param {Row} parameters */
export function users(parameters) {
  const { element, query } = filter('users', parameters, 'Name or group contains', 'USER,GROUPS,DESCR');
  const none = parameters.find ? 'No user matches.' : 'There are no users, so every caller on this host is believed. The first user must be in group mqm.';
  return [card('', actions(element, newLink('USER')), listing('USER', { name: '*', ...query }, none, {
    Name: (row) => objectLink('USER', row.USER), Groups: 'GROUPS', Certificate: 'SSLPEER', Description: 'DESCR',
    Authority: (row) => link('authorities', { user: row.USER, find: row.USER }, 'Rights'),
  }))];
}
