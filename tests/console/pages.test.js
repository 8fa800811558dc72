// Chromium on each page. With PSGATE_SCREENSHOTS set to a folder, it leaves a picture of each there.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import test from 'node:test';
import { chromium } from 'playwright-core';
import { addUsers, binary, running } from './gateway.js';

const markup = '<img src=x onerror=alert(1)>';
const setup = `DEFINE QLOCAL(PRICES.SUBSCRIBER) DESCR('Fruit prices for the tills'); DEFINE TOPIC(PRICES) TOPICSTR('Prices') DEFPRTY(7)
  DEFINE SUB('tills') TOPICSTR('Prices/#') DEST(PRICES.SUBSCRIBER) PSPROP(RFH2)
  DEFINE LINK(OLD) ENABLED(NO) CONNAME('127.0.0.1') INQUEUES(PRICES.SUBSCRIBER)`;

async function open(t, gateway) {
  const browser = await chromium.launch({ executablePath: '/usr/bin/chromium', args: ['--disable-background-networking'] });
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  const trouble = [];
  page.on('pageerror', (error) => trouble.push(error.message));
  page.on('dialog', () => trouble.push('a script ran'));
  page.on('request', (request) => request.url().startsWith(gateway.url) || trouble.push(request.url()));
  page.on('console', (message) => message.text().includes('Content Security Policy') && trouble.push(message.text()));
  t.after(async () => {
    await browser.close();
    assert.deepEqual(trouble, []);
  });
  await page.goto(gateway.url);
  return Object.assign(page, {
    go: (name) => page.getByRole('link', { name, exact: true }).first().click(),
    push: (name) => page.getByRole('button', { name, exact: true }).first().click(),
    enter: (label, value) => page.getByLabel(label, { exact: true }).fill(value),
    async sees(words) {
      await page.getByText(words).first().waitFor();
      assert.equal(await page.locator('main img, dialog img').count(), 0);
    },
    picture: (name) => process.env.PSGATE_SCREENSHOTS && page.screenshot({ path: `${process.env.PSGATE_SCREENSHOTS}/${name}.png` }),
  });
}

test('an operator uses every page', async (t) => {
  const gateway = await running(t, setup);
  const page = await open(t, gateway);
  await page.sees('All is well');
  gateway.run(['pub', 'Prices/Fruit/Apple', 'Apples are 120 yen', '--retain']);
  gateway.run(['pub', `Prices/${markup}`, markup, '--retain']);
  await page.sees('· 2 since the start');
  await page.picture('overview');

  await page.go('Topics');
  await page.locator('summary', { hasText: 'Prices' }).press('Enter');
  await page.locator('summary', { hasText: markup }).click();
  await page.getByRole('cell', { name: markup, exact: true }).first().waitFor();
  await page.sees('tills');
  for (const level of ['Fruit', 'Apple']) await page.locator('summary', { hasText: level }).click();
  await page.sees('Apples are 120 yen');
  assert.equal(await page.locator('dt:text-is("DEFPRTY") + dd').textContent(), '7');
  await page.locator('pre', { hasText: 'tills' }).waitFor();
  await page.picture('topics');
  for (const dialect of ['rfh1', 'pcf']) {
    await page.enter('Text', `by ${dialect}`);
    await page.getByLabel('Dialect').selectOption(dialect);
    await Promise.all([page.waitForResponse(/messages/), page.push('Send')]);
  }

  await page.go('Subscriptions');
  await page.push('Details');
  await page.sees('NUMMSGS');
  await page.keyboard.press('Escape');
  await page.go('PRICES.SUBSCRIBER');
  for (const words of [markup, 'by rfh1']) await page.sees(words);
  assert.equal(await page.getByRole('link', { name: 'Inspect', exact: true }).count(), 4);
  await page.picture('queue');
  await page.go('Inspect');
  await page.getByRole('row', { name: 'StrucId' }).first().hover();
  assert.equal(await page.locator('mark').textContent(), '52 46 48 20');
  await page.getByRole('row', { name: 'psc.Topic' }).focus();
  assert.match((await page.locator('mark').allTextContents()).join(' '), /3C 70 73 63 3E/);
  await page.picture('message');
  await page.goBack();
  await page.push('Clear…');
  await page.push('Delete all');
  await page.sees('The queue is empty');

  await page.go('Links and clusters');
  await page.sees('STOPPED');
  await page.sees('Clusters need serve --nats');
  await page.picture('network');
  await page.go('Connections');
  await page.sees('No application is connected');
  const subscriber = spawn(binary, ['sub', 'Last', '--count', '1', '--connect', gateway.address]);
  t.after(() => subscriber.kill());
  const deadline = Date.now() + 30_000;
  while (!gateway.run(['mqsc'], 'DISPLAY SUB(*) TOPICSTR').includes('Last')) assert.ok(Date.now() < deadline, 'it never subscribed');
  await page.reload();
  await page.getByRole('row', { name: 'SYSTEM.DEF.SVRCONN' }).filter({ hasText: 'psgate sub' }).getByRole('button').click();
  await page.sees('UOWSTATE');
  await page.keyboard.press('Escape');

  await page.push('Light or dark');
  await page.go('Inspector');
  await page.enter('Dump', '52 46 48 20 00 00 00 02 00 00 00 FF 00 00 01 11\n00 00 04 B8 4D 51 53 54 52 20 20 20 00 00 00 00\n00 00 04 B8');
  await page.push('Inspect');
  await page.getByRole('alert').filter({ hasText: 'StrucLength' }).waitFor();
  await page.picture('inspector');

  await page.go('MQSC');
  for (const [command, answer] of [['DISPLAY QLOCAL(PRICES.*) DESCR', 'DESCR(Fruit prices'], ['DISPLAY QLOCAL(NONE)', 'AMQ8147']]) {
    await page.enter('Command', command);
    await page.keyboard.press('Enter');
    await page.sees(answer);
  }
  await page.picture('mqsc');
});

test('a dead letter is noticed and retried', async (t) => {
  const gateway = await running(t, `${setup}\nALTER TOPIC(PRICES) USEDLQ(YES); ALTER QLOCAL(PRICES.SUBSCRIBER) PUT(DISABLED)`);
  gateway.run(['pub', 'Prices/Pear', 'late pears']);
  const page = await open(t, gateway);
  await page.go('SYSTEM.DEAD.LETTER.QUEUE');
  await page.push('Retry');
  await page.sees('has PUT(DISABLED)');
  gateway.run(['mqsc'], 'ALTER QLOCAL(PRICES.SUBSCRIBER) PUT(ENABLED)');
  await page.push('Retry');
  await page.sees('The queue is empty');
  await page.go('Queues');
  await page.go('PRICES.SUBSCRIBER');
  await page.sees('late pears');
});

test('a user without authority sees why, until an administrator grants it', async (t) => {
  const gateway = await running(t, setup);
  addUsers(gateway);
  const signedIn = async (user, password) => {
    const page = await open(t, gateway);
    await page.enter('User', user);
    await page.enter('Password', password);
    await page.keyboard.press('Enter');
    await page.sees(`Sign out ${user}`);
    return page;
  };
  const guest = await signedIn('guest', 'guest');
  await guest.sees("user 'guest' lacks +dsp");
  await guest.goto(`${gateway.url}#queues?queue=PRICES.SUBSCRIBER`);
  await guest.sees('lacks +browse');

  const admin = await signedIn('admin', 'sécret');
  await admin.go('Authorities');
  await admin.enter('Authorities', 'browse');
  await admin.enter('Profile', 'PRICES.**');
  await admin.getByLabel('For').selectOption('PRINCIPAL');
  await admin.enter('Name', 'guest');
  await admin.push('Apply');
  const record = admin.getByRole('row', { name: 'PRICES.**' });
  await record.waitFor();
  await admin.picture('authorities');
  await guest.push('Refresh');
  await guest.sees('The queue is empty');

  await record.getByRole('button').click();
  await Promise.all([admin.waitForResponse(/AUTHREC\?OBJTYPE/), admin.push('Remove')]);
  await guest.push('Refresh');
  await guest.sees('lacks +browse');
});
