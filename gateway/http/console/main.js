// Which page is shown, and the theme.
import { assessment } from './assessment.js';
import { authorities } from './authorities.js';
import { channels } from './channels.js';
import { connections } from './connections.js';
import { deadLetters } from './dead-letters.js';
import { fill, find, h, link, printable } from './dom.js';
import { editor } from './editor.js';
import { group } from './group.js';
import { inspector } from './inspector.js';
import { kinds } from './kinds.js';
import { live } from './live.js';
import { mediations } from './mediations.js';
import { mqsc } from './mqsc.js';
import { network } from './network.js';
import { objects, users } from './objects.js';
import { overview } from './overview.js';
import { refresh } from './panels.js';
import { keepingPlace, leave } from './place.js';
import { forgetUpdates, keepWatch, mayShowPages } from './presence.js';
import { queues } from './queues.js';
import { subscriptions } from './subscriptions.js';
import { topics } from './topics.js';
import { transactions } from './transactions.js';
import { closeDialogs } from './widgets.js';

/** @typedef {[title: string, make: (parameters: Record<string, string>) => import('./dom.js').Child[]]} Page */

/** @type {Record<string, Record<string, Page>>} */
const menu = {
  Messages: {
    overview: ['Overview', overview],
    queues: ['Queues', queues],
    'dead-letters': ['Dead letters', deadLetters],
    topics: ['Topics', topics],
    live: ['Live view', live],
    subscriptions: ['Subscriptions', subscriptions],
  },
  Estate: {
    connections: ['Connections', connections],
    transactions: ['Transactions', transactions],
    channels: ['Channels', channels],
    network: ['Links and clusters', network],
    mediations: ['Mediations', mediations],
    group: ['Sharing group', group],
  },
  Administration: {
    objects: ['Other objects', objects],
    users: ['Users', users],
    authorities: ['Authorities', authorities],
    mqsc: ['MQSC', mqsc],
    inspector: ['Inspector', inspector],
    assessment: ['Assessment', assessment],
  },
};
/** @type {Record<string, Page>} */
const pages = Object.assign({}, ...Object.values(menu));

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  localStorage.theme = dataset.theme = isDark ? 'light' : 'dark';
}

/** On a narrow screen. @param {boolean} isOpen */
const setMenu = (isOpen) => (find('#menu').ariaExpanded = String(isOpen));

function show() {
  const [wanted, query] = location.hash.slice(1).split('?');
  const parameters = Object.fromEntries(new URLSearchParams(query));
  const isEditor = wanted === 'object';
  const name = isEditor ? kinds[parameters.type]?.page ?? 'objects' : Object.hasOwn(pages, wanted) ? wanted : 'overview';
  const [title, make] = pages[name];
  document.title = printable([parameters.queue ?? parameters.topic ?? parameters.name, title, 'psgate'].filter(Boolean).join(' · '));
  fill(find('#pages'), Object.entries(menu).map(([heading, some]) => h('div', { role: 'group', ariaLabel: heading },
    Object.entries(some).map(([page, [label]]) => link(page, {}, label, { ariaCurrent: page === name ? 'page' : null })))));
  setMenu(false);
  closeDialogs();
  if (!mayShowPages()) return;
  forgetUpdates();
  const main = find('main');
  main.focus({ preventScroll: true });
  keepingPlace(main, () => fill(main, h('h1', {}, title), (isEditor ? editor : make)(parameters)));
}

if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;
find('#theme').onclick = switchTheme;
find('#refresh').onclick = refresh;
find('#skip').onclick = () => find('main').focus();
find('#menu').onclick = () => setMenu(find('#menu').ariaExpanded !== 'true');
addEventListener('hashchange', ({ oldURL }) => {
  leave(new URL(oldURL).hash, location.hash);
  show();
});
keepWatch(show);
