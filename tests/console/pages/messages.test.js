// Finding, moving and mending messages.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import test from 'node:test';
import { open } from '../browser.js';
import { binary, dumped, running, until } from '../gateway.js';

const deadLetters = 'SYSTEM.DEAD.LETTER.QUEUE';
const browsed = (gateway, queue) => gateway.run(['browse', queue]).replace(/^\*.*\n+/gm, '');

test('one message is found among thousands, by an address that can be shared', async (t) => {
  const gateway = await running(t, "DEFINE QLOCAL(Q); DEFINE SUB(S) TOPICSTR('#') DEST(Q)");
  const id = (number) => number.toString(16).padStart(48, '0');
  gateway.run(['put', 'Q'], Array.from({ length: 2000 }, (_, index) =>
    dumped(`order ${index + 1}.`, { FMT: 'MQSTR', PRI: 0, MSI: id(index + 1), COI: Buffer.from(`key-${index + 1}.`).toString('hex') })).join(''));
  gateway.run(['pub', 'Prices/Pear', 'pears']);
  const page = await open(t, gateway, '#queues?queue=Q');
  await page.sees('1 to 50 of 2,001 messages');
  await page.go('Next');
  await page.sees('51 to 100 of');
  await page.row('order 77.').getByRole('link', { name: 'Inspect' }).click();
  await page.sees('Body at 0');
  await page.goBack();
  await page.sees('51 to 100 of');

  for (const [label, value, found] of [['Contains', 'ORDER 1999.', 'order 1999.'], ['MsgId', `ID:${id(1500)}`, 'order 1500.'], ['CorrelId', 'key-42.', 'order 42.'],
    ['On topic', 'Prices/#', 'pears'], ['Selector', `JMSMessageID = 'ID:${id(7)}'`, 'order 7.']]) {
    await page.enter(label, value);
    await page.push('Search');
    await page.sees('1 found among 2,001');
    await page.sees(found);
    await page.goBack();
    await page.sees('51 to 100 of');
  }
  await page.enter('From position', '1234');
  await page.push('Search');
  await page.sees('1,234 to 1,283 of');
  const colleague = await open(t, gateway, new URL(page.url()).hash);
  await colleague.sees(`MsgId ${id(1234).toUpperCase()}`);
});

test('many messages are exported, moved and deleted', async (t) => {
  const gateway = await running(t, 'DEFINE QLOCAL(Q); DEFINE QLOCAL(PARKED) MAXDEPTH(100)');
  gateway.run(['put', 'Q'], Array.from({ length: 240 }, (_, index) => dumped(index % 2 ? 'odd' : 'even')).join('') + dumped('long '.repeat(130_000)));
  const page = await open(t, gateway, '#queues?queue=Q');
  const chooseAll = async () => {
    await page.getByLabel('Choose all on this page').check();
    await page.push('Choose every match');
  };
  await chooseAll();
  assert.ok(await page.saved('Export these') === browsed(gateway, 'Q'), 'it is not what psgate browse writes');

  await page.enter('Contains', 'odd');
  await page.push('Search');
  await page.sees('50 found');
  await chooseAll();
  await page.push('Move these…');
  await page.enter('To queue', 'PARKED');
  await page.audit('move');
  await page.confirm('Move');
  await page.sees(/Moved 100 messages.\s+Not moved, 20: .*MAXDEPTH\(100\)/);
  assert.deepEqual([gateway.depth('Q'), gateway.depth('PARKED')], [141, 100]);
  assert.doesNotMatch(browsed(gateway, 'Q'), /A BOC [1-9]/);

  await page.sees('20 found');
  await page.getByLabel('Choose all on this page').check();
  await page.push('Dismiss');
  await page.audit('queue');
  await page.push('Delete these…');
  await page.confirm('Delete');
  await page.sees('No message matches');
  await page.push('Clear…');
  await page.sees('Its 121 messages will be deleted');
  await page.confirm('Delete all');
  await until(() => gateway.depth('Q') === 0);
});

test('a retried dead letter is the message that would have been delivered, and a double click acts once', async (t) => {
  const gateway = await running(t, `DEFINE QLOCAL(FULL) MAXDEPTH(0); DEFINE QLOCAL(TWIN); ALTER TOPIC(SYSTEM.BASE.TOPIC) USEDLQ(YES)
    DEFINE SUB(A) TOPICSTR('#') DEST(FULL) USERDATA('for the tills'); DEFINE SUB(B) TOPICSTR('#') DEST(TWIN) USERDATA('for the tills')`);
  const page = await open(t, gateway, '#topics?topic=Prices/Pear');
  await page.enter('Text', 'late pears');
  await page.getByRole('button', { name: 'Send' }).dblclick({ delay: 150 });
  await page.sees('Sent.');
  gateway.run(['pub', 'Prices/Plum', 'late plums']);
  gateway.run(['pub', 'Prices/Big'], 'x'.repeat(1_500_000));
  assert.equal(gateway.depth(deadLetters), 3);

  await page.goto(`${gateway.url}#queues?queue=${deadLetters}`);
  await page.push('Retry');
  await page.sees(/Not retried, 1: .*FULL is at its MAXDEPTH/);
  gateway.mqsc('ALTER QLOCAL(FULL) MAXDEPTH(9)');
  await page.getByRole('button', { name: 'Retry', exact: true }).first().dblclick({ delay: 150 });
  await page.sees('1 to 2 of 2 messages');
  await page.push('Retry', page.row('late plums'));
  await page.push('Retry', page.row('Prices/Big'));
  await page.sees('The queue is empty');
  const data = (queue) => browsed(gateway, queue).match(/^(X|A FMT) .*/gm).join();
  assert.ok(data('FULL') === data('TWIN'), 'they differ from those that were delivered');
  assert.ok(data('FULL').replace(/,?X /g, '').includes(Buffer.from('<Top>Prices/Pear</Top><Sud>for the tills').toString('hex').toUpperCase()));
});

test('dead letters are grouped by the cause that was logged, and mended together', async (t) => {
  const gateway = await running(t, `DEFINE QLOCAL(Q) PUT(DISABLED); DEFINE SUB(S) TOPICSTR('t') DEST(Q); ALTER TOPIC(SYSTEM.BASE.TOPIC) USEDLQ(YES)`);
  gateway.run(['pub', 't', 'text', '--count', '3']);
  gateway.run(['put', 'SYSTEM.BROKER.DEFAULT.STREAM'], dumped('no command at all'));
  await until(() => gateway.log().includes("a command on SYSTEM.BROKER.DEFAULT.STREAM"));
  const [, logged] = gateway.log().match(/a command on .* was dead-lettered: (.*)/);
  const page = await open(t, gateway);
  await page.go(deadLetters);
  for (const words of ['3 dead letters for Q: MQRC_PUT_INHIBITED', 'Alter Q', '1 dead letter for SYSTEM.BROKER.DEFAULT.STREAM', logged]) await page.sees(words);
  await page.audit('dead-letters');
  gateway.mqsc('ALTER QLOCAL(Q) PUT(ENABLED)');
  await page.push('Retry all');
  await page.confirm('Retry');
  await page.misses('dead letters for Q');
  assert.equal(gateway.depth('Q'), 3);
  await page.go('Show them');
  await page.go('Inspect');
  await page.sees('MQDLH at 0');
  await page.sees(`Cause: ${logged}`);
  await page.goBack();
  await page.push('Retry');
  await page.sees('A command that the broker refuses again becomes a new dead letter');
});

test('whoever holds a queue open is shown, and can be ended', async (t) => {
  const gateway = await running(t, 'DEFINE QLOCAL(Q); DEFINE QALIAS(A) TARGET(Q)');
  const getter = spawn(binary, ['get', 'A', '--wait', '600', '--connect', gateway.address]);
  const ended = once(getter, 'exit');
  t.after(() => getter.kill());
  const page = await open(t, gateway, '#connections');
  await page.go('psgate get');
  await page.row('QUEUE').waitFor();
  await page.audit('connection');
  await page.goto(`${gateway.url}#queues?queue=Q`);
  await page.push('End…', page.row('psgate get').filter({ hasText: 'input' }));
  await page.sees('It has queue A open');
  await page.confirm('End');
  assert.deepEqual(await ended, [1, null]);
  await page.misses('psgate get');
});

test('positions are true on a queue that drains, and bound what is chosen', async (t) => {
  const gateway = await running(t, 'DEFINE QLOCAL(Q)');
  gateway.run(['put', 'Q'], Array.from({ length: 200 }, (_, index) => dumped(`order ${index + 1}.`)).join(''));
  const page = await open(t, gateway, '#queues?queue=Q');
  await page.go('Next');
  await page.sees('51 to 100 of 200');
  gateway.run(['get', 'Q', '--count', '20']);
  await page.push('Refresh');
  await page.sees('31 to 80 of 180');

  await page.enter('From position', '101');
  await page.push('Search');
  await page.sees('101 to 150 of 180');
  await page.getByLabel('Choose all on this page').check();
  await page.push('Choose every match');
  await page.sees('Every match from position 101 on');
  await page.push('Delete these…');
  await page.confirm('Delete');
  await page.sees('Deleted 80 messages');
  assert.equal(gateway.depth('Q'), 100);
});
