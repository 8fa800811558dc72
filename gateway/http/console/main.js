// Which page is shown, who is signed in, and the theme.
import { get, session, signIn } from './api.js';
import { authorities } from './authorities.js';
import { find, h } from './dom.js';
import { inspector } from './inspector.js';
import { connections, network, subscriptions } from './lists.js';
import { mqsc } from './mqsc.js';
import { overview } from './overview.js';
import { queues } from './queues.js';
import { topics } from './topics.js';
import { button, card, form, input } from './widgets.js';

/** @type {Record<string, [string, (parameters: Record<string, string>) => Node[]]>} */
const pages = {
  overview: ['Overview', overview],
  topics: ['Topics', topics],
  subscriptions: ['Subscriptions', subscriptions],
  queues: ['Queues', queues],
  connections: ['Connections', connections],
  network: ['Links and clusters', network],
  inspector: ['Inspector', inspector],
  authorities: ['Authorities', authorities],
  mqsc: ['MQSC', mqsc],
};

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  localStorage.theme = dataset.theme = isDark ? 'light' : 'dark';
}

function askWho() {
  if (document.querySelector('[name=password]')) return;
  const fields = [input('User', 'user', { required: true, autocomplete: 'username' }),
    input('Password', 'password', { required: true, type: 'password', autocomplete: 'current-password' })];
  find('main').replaceChildren(h('h1', {}, 'Sign in'), card('', form('Sign in', fields, async ({ user, password }) => {
    signIn(user, password);
    await get('overview').catch((error) => {
      if (error.status !== 403) throw error; // That user may be allowed other pages.
    });
    show();
  })));
  find('[name=user]').focus();
}

function show() {
  const [wanted, query] = location.hash.slice(1).split('?');
  const name = Object.hasOwn(pages, wanted) ? wanted : 'overview';
  const [title, make] = pages[name];
  document.title = `${title} · psgate`;
  find('nav').replaceChildren(...Object.entries(pages).map(([page, [label]]) =>
    h('a', { href: `#${page}`, ariaCurrent: page === name ? 'page' : null }, label)));
  find('footer').replaceChildren(button('Light or dark', switchTheme),
    session.user ? button(`Sign out ${session.user}`, () => location.reload()) : button('Sign in', askWho));
  find('main').replaceChildren(h('h1', {}, title), ...make(Object.fromEntries(new URLSearchParams(query))));
  find('main').focus({ preventScroll: true });
}

if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;
session.onRefused = askWho;
addEventListener('hashchange', show);
show();
