// What holds on every page: freshness, who is signed in, the keyboard, and that text stays text.
import assert from 'node:assert/strict';
import test from 'node:test';
import { markup, open } from '../browser.js';
import { addUsers, admin, dumped, running, until } from '../gateway.js';

test('the overview counts, keeps dead letters in sight, and says when it is stale', async (t) => {
  const queues = Array.from({ length: 60 }, (_, index) => `DEFINE QLOCAL(A${index}) MAXDEPTH(1); DEFINE SUB(S${index}) TOPICSTR('t') DEST(A${index})`);
  const gateway = await running(t, `${queues.join('\n')}\nALTER TOPIC(SYSTEM.BASE.TOPIC) USEDLQ(YES)`);
  const page = await open(t, gateway);
  await page.sees('All is well');
  await page.sees(/^Updated \d\d:\d\d:\d\d UTC$/);

  gateway.child.kill('SIGSTOP');
  await page.sees(/The gateway does not answer. What you see is stale: it is from \d\d:/);
  await page.misses('All is well');
  await page.audit('stale');
  await page.go('MQSC');
  await page.sees('The gateway does not answer');
  gateway.child.kill('SIGCONT');
  await page.misses('The gateway does not answer');

  await page.go('Overview');
  for (const words of ['fills', 'is dead-lettered']) gateway.run(['pub', 't', words]);
  for (const words of ['· 2 since the start', '60 dead letters are waiting', 'There are 50 more warnings about queues']) await page.sees(words);
  await page.audit('overview');
});

test('the page shows who is signed in, and a refusal does not tell who exists', async (t) => {
  const gateway = await running(t, 'DEFINE QLOCAL(MINE); DEFINE QLOCAL(OTHERS)');
  addUsers(gateway);
  gateway.mqsc("SET AUTHREC PROFILE(MINE) OBJTYPE(QUEUE) PRINCIPAL('guest') AUTHADD(BROWSE)", admin);
  const page = await open(t, gateway, '#queues');
  for (const [user, logged] of [['guest', "the password for user 'guest' is wrong"], ['stranger', 'a user that does not exist']]) {
    await page.signIn(user, 'wrong');
    await until(() => gateway.log().includes(logged));
    assert.equal(await page.getByRole('main').getByRole('alert').textContent(), 'the user or the password is wrong (MQRC_NOT_AUTHORIZED, 2035)');
    await page.sees('Not signed in');
  }
  await page.audit('sign-in');

  await page.signIn('guest', 'guest');
  await page.sees('Signed in as guest');
  await page.go('MINE');
  await page.sees('The queue is empty');
  await page.goto(`${gateway.url}#queues?queue=OTHERS`);
  await page.sees('lacks +browse');

  gateway.run(['auth', '-t', 'qmgr', '-p', 'guest', '-connect'], '', admin);
  await page.sees("You are signed out: user 'guest' lacks +connect");
  await page.misses('Signed in as');
});

test('text stays text, and marks that reorder it are shown as escapes', async (t) => {
  const name = `a\u202Eb${markup}`;
  const gateway = await running(t, `DEFINE QLOCAL(Q) DESCR('${name}'); DEFINE SUB('${name}') TOPICSTR('${name}') DEST(Q)`);
  gateway.run(['pub', name, name, '--retain']);
  const page = await open(t, gateway);
  for (const address of ['queues?find=img', 'queues?queue=Q', 'subscriptions', `topics?${new URLSearchParams({ topic: name })}`]) {
    await page.goto(`${gateway.url}#${address}`);
    await page.sees(`a\\u202Eb${markup}`);
    await page.misses('Loading…');
    assert.ok(!(await page.locator('body').textContent() + await page.title()).includes('\u202E'), address);
  }
});

test('the keyboard alone finds and deletes a message, and leaving a page closes its dialog', async (t) => {
  const gateway = await running(t, 'DEFINE QLOCAL(Q)');
  gateway.run(['put', 'Q'], dumped('keep') + dumped('drop'));
  const page = await open(t, gateway);
  const tabTo = async (locator) => {
    await locator.waitFor();
    await until(async () => await locator.evaluate((one) => one === document.activeElement) || void await page.keyboard.press('Tab'));
  };
  const press = async (role, name, key = 'Enter') => {
    await tabTo(page.getByRole(role, { name, exact: true }));
    await page.keyboard.press(key);
  };
  await press('link', 'Queues');
  await press('link', 'Q');
  await tabTo(page.getByLabel('Contains'));
  await page.keyboard.type('drop\n');
  await page.sees('1 found');
  await press('checkbox', 'Choose message 2', 'Space');
  await press('button', 'Delete these…');
  await page.goBack();
  await page.locator('dialog').waitFor({ state: 'detached' });
  await page.sees('1 to 2 of 2 messages');
  await press('checkbox', 'Choose message 2', 'Space');
  await press('button', 'Delete these…');
  await press('button', 'Delete');
  await page.sees('1 to 1 of 1 message');
  await page.sees('keep');

  await page.setViewportSize({ width: 375, height: 667 });
  await page.push('Menu');
  await page.go('Connections');
  await page.sees('No application is connected');
});
