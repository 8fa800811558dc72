// Whether the gateway answers, how fresh the page is, and who is signed in. Only the gateway's word counts for those.
import { call, credentials, Refusal, session } from './api.js';
import { fill, find, h, link } from './dom.js';
import { refresh } from './panels.js';
import { button, card, clock, closeDialogs, failure, form, input } from './widgets.js';

const beatMs = 1000, patienceMs = 2500;
let updated = '', isSilent = false, isSigningIn = false, showPage = () => {};

function showFreshness() {
  document.body.classList.toggle('stale', isSilent);
  find('#updated').textContent = updated && `Updated ${updated}`;
  const words = isSilent ? `The gateway does not answer.${updated && ` What you see is stale: it is from ${updated}.`}` : '';
  if (find('#silence').textContent !== words) find('#silence').textContent = words;
}

/** @param {import('./api.js').Row} [state] */
function showWho(state) {
  if (find('#who').hasChildNodes() && JSON.stringify(state) === JSON.stringify(session.state)) return;
  session.state = state;
  find('#qmgr').textContent = state ? `Queue manager ${state.qmgr}` : '';
  fill(find('#who'), !state ? 'Not signed in' : !state.has_users ? link('users', {}, 'No users: everybody here may do everything')
    : state.is_signed_in ? [h('span', {}, `Signed in as ${state.user}`), button('Sign out', () => location.reload())]
      : [h('span', {}, `Not signed in: you act as ${state.user}`), button('Sign in', () => askWho())]);
}

/** @param {Refusal} [cause] Why the last user is signed out. */
function askWho(cause) {
  if (isSigningIn) return;
  const wasSignedIn = Boolean(session.authorization);
  [isSigningIn, updated, session.authorization] = [true, '', ''];
  if (cause) showWho(undefined);
  showFreshness();
  closeDialogs();
  if (wasSignedIn) dispatchEvent(new Event('signedout')); // Pages then forget what that user typed and saw.
  const fields = [input('User', 'user', { required: true, autocomplete: 'username' }),
    input('Password', 'password', { required: true, type: 'password', autocomplete: 'current-password' })];
  fill(find('main'), h('h1', {}, 'Sign in'), card('', wasSignedIn && failure(`You are signed out: ${cause?.message}`), form('Sign in', fields, async ({ user, password }) => {
    const authorization = credentials(user, password);
    showWho(await call('GET', 'console/session', {}, undefined, { authorization }));
    [isSigningIn, session.authorization] = [false, authorization];
    showPage();
  })));
  find('[name=user]').focus();
}

/** False if there is no page to show until somebody has signed in. Leaving the form is allowed to one who need not. */
export function mayShowPages() {
  if (session.state) isSigningIn = false;
  return !isSigningIn;
}

export function forgetUpdates() {
  updated = '';
  showFreshness();
}

async function beat() {
  if (isSigningIn || document.hidden) return;
  const [wasSilent, authorization] = [isSilent, session.authorization];
  try {
    const state = await call('GET', 'console/session', {}, undefined, { timeoutMs: patienceMs });
    if (authorization === session.authorization) showWho(state);
    if (!document.querySelector('main .panel')) updated = clock();
    isSilent = false;
  } catch (error) {
    isSilent = !(error instanceof Refusal && error.status === 401);
  }
  showFreshness();
  if (wasSilent && !isSilent) refresh();
}

/** @param {() => void} show Shows the page of the present address. */
export async function keepWatch(show) {
  showPage = show;
  session.onRefused = askWho;
  addEventListener('updated', () => {
    updated = clock();
    showFreshness();
  });
  await beat();
  show();
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, beatMs));
    await beat();
  }
}
