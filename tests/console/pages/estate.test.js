// Links, channels, mediations, transactions and sharing groups.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { createInterface } from 'node:readline';
import test from 'node:test';
import { open } from '../browser.js';
import { dumped, root, running, serve, until } from '../gateway.js';

const towardsFar = 'DEFINE QLOCAL(FAR) USAGE(XMITQ); DEFINE QREMOTE(AWAY) RNAME(THERE) RQMNAME(FAR)';

test('a link shows that it dead-letters, and no error once it has recovered', async (t) => {
  const far = await running(t, 'DEFINE QLOCAL(PSGATE.LINK.SYNC)', '--qmgr', 'FAR');
  const gateway = await running(t, `${towardsFar}; DEFINE LINK(L) CONNAME('${far.conname}') XMITQ(FAR) RQMNAME(WRONG)`);
  const page = await open(t, gateway, '#network');
  await page.row('RETRYING').getByText("it asked for 'WRONG', and the queue manager there is 'FAR'").waitFor();
  gateway.mqsc('ALTER LINK(L) RQMNAME(FAR)');
  await page.sees('RUNNING');
  gateway.run(['put', 'AWAY'], dumped('lost'));
  await page.row('DEAD-LETTERING').getByText(/for THERE was dead-lettered.*2085/).waitFor();
  await page.audit('network');

  far.mqsc('DEFINE QLOCAL(THERE) PUT(DISABLED)');
  gateway.run(['put', 'AWAY'], dumped('late'));
  await page.sees('HELD UP');
  far.mqsc('ALTER QLOCAL(THERE) PUT(ENABLED)');
  await page.sees('RUNNING');
  await page.misses('MQRC_');

  await page.push('Stop…');
  await page.confirm('Stop');
  await page.sees('STOPPED');
  gateway.run(['put', 'AWAY'], dumped('waits'));
  await page.go('L');
  await page.push('Delete…');
  await page.sees('1 message(s) of FAR have yet to cross it');
});

test('a channel is started, shows why it fails, and is stopped', async (t) => {
  const far = await running(t, 'DEFINE QLOCAL(THERE)', '--qmgr', 'FAR');
  const gateway = await running(t, `${towardsFar}; DEFINE CHANNEL(TO.FAR) CHLTYPE(SDR) CONNAME('${far.conname}') XMITQ(FAR)`);
  gateway.run(['put', 'AWAY'], dumped('across'));
  const page = await open(t, gateway, '#channels');
  const row = page.row('TO.FAR');
  await page.push('Start', row);
  await row.getByText('RETRYING').waitFor();
  await page.audit('channels');
  far.mqsc('DEFINE CHANNEL(TO.FAR) CHLTYPE(RCVR)');
  await page.push('Start', row);
  await row.getByText('RUNNING').waitFor();
  await until(() => far.depth('THERE') === 1);
  await page.push('Stop…', row);
  await page.confirm('Stop');
  await row.getByText('STOPPED').waitFor();
  await page.push('Reset…', row);
  await page.confirm('Reset');
  await page.sees('reset');
});

test('a mediation is started, and its dead letters name their cause', async (t) => {
  const gateway = await running(t, 'DEFINE QLOCAL(IN); DEFINE QLOCAL(OUT) MAXMSGL(1); DEFINE MEDIATION(M) ENABLED(NO) SOURCE(IN) TARGET(OUT) MRRTY(0)');
  gateway.run(['put', 'IN'], dumped('too long'));
  const page = await open(t, gateway, '#mediations');
  await page.push('Start…');
  await page.sees('It has 1 message waiting');
  await page.confirm('Start');
  await page.sees(/Earlier: message .*MAXMSGL/);
  await page.audit('mediations');
  await page.go('Dead letters');
  await page.sees(/Cause: mediation M: .*MAXMSGL\(1\) of queue OUT/);
});

test('a transaction in doubt is committed, and then forgotten', async (t) => {
  const gateway = await running(t, { store: `${root}testdata/stores/2/store.sqlite` });
  const page = await open(t, gateway, '#transactions');
  await page.row('In doubt').getByRole('link', { name: 'SETTLED', exact: true }).waitFor();
  await page.audit('transactions');
  await page.go('SETTLED');
  await page.push('Delete the queue…');
  await page.sees(/Transaction \w+ has work on it/);
  await page.goBack();
  await page.push('Commit…');
  await page.sees('It has 1 put and 1 get');
  await page.confirm('Commit');
  await page.sees('Transaction committed');
  await page.sees('Committed by hand');
  assert.match(gateway.run(['get', 'SETTLED', '--output-format', 'raw']), /payment/);
  await page.push('Forget…');
  await page.confirm('Forget');
  await page.sees('There are no such transactions');
  await page.go('Sharing group');
  await page.sees('in no queue sharing group');
});

async function startPostgres(folder) {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await new Promise((resolve) => probe.close(resolve));
  const child = spawn(`${root}tests/support/postgres`, [folder, port], { stdio: ['ignore', 'inherit', 'pipe'] });
  await new Promise((resolve, reject) => {
    createInterface(child.stderr).on('line', (line) => line.includes('ready to accept') && resolve());
    child.on('exit', () => reject(new Error('PostgreSQL did not start')));
  });
  return { child, url: `postgresql://test@127.0.0.1:${port}/postgres` };
}

test('a sharing group shows its members, and its queues can be worked on through any', async (t) => {
  const folder = mkdtempSync(`${tmpdir()}/psgate-`);
  const postgres = await startPostgres(folder);
  const members = [];
  t.after(async () => {
    await Promise.all(members.map((member) => member.stop())).finally(() => postgres.child.kill('SIGQUIT'));
    await once(postgres.child, 'exit');
    rmSync(folder, { recursive: true });
  });
  for (const name of ['ONE', 'TWO']) members.push(await serve('DEFINE QLOCAL(OWN)', '--qsg', 'GRP', '--qmgr', name, '--store', postgres.url));
  const page = await open(t, members[0], '#group');
  await page.go('New shared queue');
  await page.enter('Name', 'WORK');
  await page.push('Define');
  await page.sees('queue created');
  members[1].run(['put', 'WORK'], dumped('first') + dumped('second'));
  await page.go('Sharing group');
  await page.row('TWO').getByText('ACTIVE', { exact: true }).waitFor();
  await page.audit('group');
  await page.go('WORK');
  await page.getByLabel('Choose message 2').check();
  await page.push('Move these…');
  await page.enter('To queue', 'OWN');
  await page.confirm('Move');
  await page.sees('Moved 1 message.');
  assert.equal(members[0].run(['get', 'OWN', '--output-format', 'raw']), 'second');
  assert.equal(members[1].run(['get', 'WORK', '--output-format', 'raw']), 'first');

  members[1].mqsc(`DEFINE QLOCAL(PRIVATE) PUT(DISABLED); DEFINE SUB(S) TOPICSTR('t') DEST(PRIVATE); ALTER QMGR DEADQ(WORK)
    ALTER TOPIC(SYSTEM.BASE.TOPIC) USEDLQ(YES) NPMSGDLV(ALL)`);
  members[1].run(['pub', 't', 'late']);
  await until(() => members[0].depth('WORK') === 1);
  await page.push('Refresh');
  await page.push('Retry');
  await page.sees('PRIVATE is not shared, so retry it at member TWO');
  await page.push('Delete the queue…');
  await page.sees('The whole group shares it');
  await page.confirm('Cancel');

  await members.pop().stop();
  await page.go('Overview');
  await page.sees('Member TWO of the group is not running');
  await page.go('Look into it');
  await page.row('TWO').getByText('INACTIVE').waitFor();
});
