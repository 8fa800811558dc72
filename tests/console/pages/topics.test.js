// The topic tree, the subscriptions and the live view.
import assert from 'node:assert/strict';
import test from 'node:test';
import { open } from '../browser.js';
import { running, until } from '../gateway.js';

const setup = `DEFINE QLOCAL(TILLS) DESCR('Fruit prices for the tills'); DEFINE TOPIC(PRICES) TOPICSTR('Prices') DEFPRTY(7)
  DEFINE SUB('tills') TOPICSTR('Prices/#') DEST(TILLS) PSPROP(RFH2); DEFINE SUB('news') TOPICSTR('News/Sport') DESTCLAS(MANAGED)`;

test('topics and subscriptions are walked and found, and the tree follows what is sent', async (t) => {
  const gateway = await running(t, setup);
  gateway.run(['pub', 'Prices/Fruit/Apple', 'Apples are 120 yen', '--retain']);
  const page = await open(t, gateway, '#topics');
  await page.push('Below Prices');
  for (const level of ['Fruit', 'Apple']) await page.go(level);
  for (const words of ['Apples are 120 yen', "'tills' on 'Prices/#' to TILLS"]) await page.sees(words);
  assert.equal(await page.locator('dt:text-is("DEFPRTY") + dd').textContent(), '7');
  await page.audit('topics');

  await page.enter('Topic', 'Prices/Fruit/Pear');
  await page.push('Go');
  await page.sees('Nothing uses this topic yet');
  await page.enter('Text', 'kept pears');
  await page.choose('Dialect', 'rfh1');
  await page.getByLabel('Retain', { exact: true }).check();
  await page.push('Send');
  await page.getByRole('listitem').filter({ hasText: /^▾Pear.*retained$/ }).waitFor();
  await page.row('kept pears').waitFor();
  await page.push('Clear…');
  await page.confirm('Clear');
  await page.sees('There is none');

  await page.enter('Topic contains', 'spor');
  await page.push('Find');
  await page.go('News/Sport');
  await page.getByRole('link', { name: 'news', exact: true }).waitFor();
  await page.go('Subscriptions');
  for (const [part, found, hidden] of [['sport', 'news', 'tills'], ['TILL', 'Prices/#', 'news']]) {
    await page.enter('Name, topic, queue or user contains', part);
    await page.push('Find');
    await page.row(found).waitFor();
    await page.row(hidden).waitFor({ state: 'detached' });
  }
  await page.audit('subscriptions');
});

test('a topic on a named stream is explained and tested as on the default stream', async (t) => {
  const gateway = await running(t, `DEFINE QLOCAL(SPORT); DEFINE QLOCAL(FAN); DEFINE TOPIC(SPORT) TOPICSTR('Streams/Sport')
    ALTER NAMELIST(SYSTEM.QPUBSUB.QUEUE.NAMELIST) NAMES(SYSTEM.BROKER.DEFAULT.STREAM, SYSTEM.BROKER.ADMIN.STREAM, SPORT)`);
  const pairs = Object.entries({ MQPSCommand: 'RegSub', MQPSTopic: 'Scores', MQPSQName: 'FAN', MQPSStreamName: 'SPORT' }).map(([name, value]) => ({ name, value }));
  const composed = gateway.compose({ mqmd: { fields: { Format: 'MQHRF' } }, parts: [{ type: 'MQRFH', pairs }] });
  gateway.run(['put', 'SYSTEM.BROKER.CONTROL.QUEUE'], composed);
  const page = await open(t, gateway, '#topics?topic=Streams/Sport/Scores');
  await page.sees(/published on SPORT.*Subscriptions that match: 1.*to FAN\s+gets an RFH1/s);
  await page.enter('Text', '2-1');
  await page.push('Send');
  await until(() => gateway.depth('FAN') === 1);
});

test('the live view shows each dialect, and takes nothing from anyone', async (t) => {
  const gateway = await running(t, setup);
  const page = await open(t, gateway, '#topics?topic=Prices');
  await page.go('Watch all below it');
  await page.sees('Nothing has been published there yet');
  for (const dialect of ['rfh1', 'rfh2', 'pcf']) gateway.run(['pub', `Prices/${dialect}`, `りんご by ${dialect}`, '--dialect', dialect, '--ccsid', '939']);
  gateway.run(['pub', 'Elsewhere', 'unseen']);
  for (const dialect of ['rfh1', 'rfh2', 'pcf']) await page.row(`りんご by ${dialect}`).getByRole('cell', { name: dialect.toUpperCase(), exact: true }).waitFor();
  await page.sees('3 publications so far');
  await page.audit('live');
  await page.push('Inspect', page.row('by rfh1'));
  await page.sees('MQPSTopic');
  await page.push('Close');
  assert.equal((await page.saved('Export')).match(/^A FMT/gm).length, 3);

  await page.push('Pause');
  await page.sees('Paused.');
  gateway.run(['pub', 'Prices/Many', 'many', '--count', '150']);
  await page.push('Go on');
  await page.sees('153 publications so far, the newest first. 50 passed too fast');
  assert.equal(gateway.depth('TILLS'), 153);
  const { subscriptions, unmatched } = await (await fetch(`${gateway.url}api/v1/overview`)).json();
  assert.deepEqual([subscriptions, unmatched], [2, 1]);
});

test('a topic with line breaks in it is cleared, and runs no command', async (t) => {
  const gateway = await running(t, 'DEFINE QLOCAL(V)');
  const topic = 'n +\n   \nDELETE QLOCAL(V) PURGE\nx';
  gateway.run(['pub', '--retain', topic, 'kept']);
  const page = await open(t, gateway, `#topics?${new URLSearchParams({ topic })}`);
  await page.push('Clear…');
  await page.confirm('Clear');
  await page.sees('There is none.');
  assert.equal(gateway.depth('V'), 0);
});
