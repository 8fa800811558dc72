// The manual's handler, on NATS's own client for Node.js, serving a gateway and `psgate mediate`.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import test from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { root, running } from './gateway.js';

async function startNats(t) {
  const binary = execFileSync(`${root}scripts/nats-server`, { encoding: 'utf8' }).trim();
  const server = spawn(binary, ['--addr', '127.0.0.1', '--port', '-1'], { stdio: ['ignore', 'inherit', 'pipe'] });
  t.after(() => server.kill());
  return new Promise((resolve) => createInterface(server.stderr).on('line', (line) => {
    const found = line.match(/client connections on (\S+)/);
    if (found) resolve(`nats://${found[1]}`);
  }));
}

test('the example handler prices, drops and refuses orders', { timeout: 120_000 }, async (t) => {
  const url = await startNats(t);
  const gateway = await running(t, `
    DEFINE QLOCAL(IN); DEFINE QLOCAL(ORDERS); DEFINE QLOCAL(ORDERS.LARGE); DEFINE QLOCAL(FAILED)
    DEFINE MEDIATION(PRICE) SOURCE(IN) TARGET(ORDERS) EXCEPTQ(FAILED) MRRTY(0) +
           STEPS('ASK orders.price', 'ROUTE TO ORDERS.LARGE WHEN total > 100')`, '--nats', url);
  const asText = ['--raw', '--format', 'MQSTR', '--ccsid', '1208', '--encoding', '273'];
  const order = (item, count) => JSON.stringify({ item, count, note: 'café' });
  const take = (queue) => gateway.run(['get', queue, '--wait', '60', '--output-format', 'raw']);

  gateway.run(['put', 'IN', ...asText], order('apple', 1));
  assert.match(take('FAILED'), /no service listens on that subject/);

  const [, source] = readFileSync(`${root}docs/mediations.md`, 'utf8').match(/```js\n(.*?)```/s);
  const handler = spawn(process.execPath, ['--input-type=module', '--eval', source],
    { cwd: `${root}tests/console`, env: { ...process.env, NATS_URL: url }, stdio: 'inherit' });
  t.after(() => handler.kill());
  const rehearse = () => {
    try {
      return gateway.run(['mediate', 'PRICE', '--nats', url, ...asText], order('melon', 3));
    } catch (error) {
      return error.stdout;
    }
  };
  while (rehearse().includes('no service listens')) await setTimeout(50);
  assert.match(rehearse(), /To queue ORDERS\.LARGE.*"total":120/s);

  for (const [item, count] of [['apple', 0], ['apple', 2], ['melon', 3], ['durian', 1]]) gateway.run(['put', 'IN', ...asText], order(item, count));
  assert.match(take('ORDERS'), /<total dt='i4'>6<\/total>.*"note":"café","total":6,"id":"[0-9A-F]{48}"/s);
  assert.match(take('ORDERS.LARGE'), /"total":120/);
  assert.match(take('FAILED'), /the service says 'unknown item'.*durian/s);

  const page = async (path) => (await fetch(`${gateway.url}${path}`)).text();
  const metrics = await page('metrics');
  for (const [result, count] of [['passed', 2], ['dropped', 1], ['failed', 2]]) {
    assert.ok(metrics.includes(`psgate_mediation_messages_total{mediation="PRICE",result="${result}"} ${count}\n`), metrics);
  }
  assert.equal(JSON.parse(await page('api/v1/objects/MEDSTATUS?name=*')).rows[0].STATUS, 'RUNNING');
  assert.equal(JSON.parse(await page('api/v1/objects/MEDIATION?name=*')).rows[0].STEPS[0], 'ASK orders.price');
});
