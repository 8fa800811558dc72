// The built binary, with its console on a free port.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const binary = process.env.PSGATE_BINARY ?? `${root}build/asan/psgate`;

// In place of MQSC, { store } names a store to start from a copy of.
export async function serve(setup, ...options) {
  const folder = mkdtempSync(`${tmpdir()}/psgate-`), mqsc = setup.store ? '' : setup;
  if (setup.store) cpSync(setup.store, `${folder}/data/store.sqlite`);
  writeFileSync(`${folder}/setup.mqsc`, mqsc);
  const child = spawn(binary, ['serve', '--listen', '127.0.0.1:0', '--http', '127.0.0.1:0', '--data', `${folder}/data`,
    '--mqsc', `${folder}/setup.mqsc`, '--log-format', 'json', ...options], { stdio: ['ignore', 'inherit', 'pipe'] });
  const exit = once(child, 'close');
  const lines = [];
  await new Promise((resolve, reject) => {
    createInterface(child.stderr).on('line', (line) => lines.push(line) && line.includes('listening on') && resolve());
    exit.then(() => reject(new Error(lines.join('\n'))));
  });
  const log = () => lines.map((line) => JSON.parse(line).message).join('\n');
  const [, url] = log().match(/console is at (\S+)/), [, address] = log().match(/listening on (\S+)/);
  const run = (words, input, env) =>
    execFileSync(binary, [...words, '--connect', address], { input, encoding: 'utf8', stdio: 'pipe', maxBuffer: 1 << 28, env: { ...process.env, ...env } });
  return {
    url, address, log, child, run,
    conname: address.replace(/:(\d+)/, '($1)'),
    compose: (message) => execFileSync(binary, ['compose', '--output-format', 'dmpmqmsg'], { input: JSON.stringify(message), encoding: 'utf8' }),
    mqsc: (script, env) => run(['mqsc'], script, env),
    depth: (queue) => Number(run(['mqsc'], `DISPLAY QLOCAL(${queue}) CURDEPTH`).match(/CURDEPTH\((\d+)/)[1]),
    async stop() {
      child.kill('SIGCONT');
      child.kill();
      const [status] = await exit;
      rmSync(folder, { recursive: true });
      if (status !== 0) throw new Error(lines.join('\n'));
    },
  };
}

export async function running(test, mqsc, ...options) {
  const gateway = await serve(mqsc, ...options);
  test.after(() => gateway.stop());
  return gateway;
}

export async function until(condition) {
  for (const deadline = Date.now() + 60_000; !(await condition()); await setTimeout(20)) {
    if (Date.now() > deadline) throw new Error(`it never became true that ${condition}`);
  }
}

// A message as dmpmqmsg writes it.
export const dumped = (data, attributes = { FMT: 'MQSTR', CCS: 1208 }) =>
  `${Object.entries(attributes).map((pair) => `A ${pair.join(' ')}\n`).join('')}${Buffer.from(data).toString('hex').replace(/.{1,200}/g, 'X $&\n')}\n`;

export const admin = { PSGATE_USER: 'admin', PSGATE_PASSWORD: 'sécret' };

export function addUsers(gateway) {
  gateway.run(['user', 'add', 'admin', '--group', 'mqm'], 'sécret');
  gateway.run(['user', 'add', 'guest'], 'guest', admin);
  gateway.run(['auth', '-t', 'qmgr', '-p', 'guest', '+connect'], '', admin);
}
