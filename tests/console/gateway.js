// The built binary, with its console on a free port.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const binary = process.env.PSGATE_BINARY ?? `${root}build/asan/psgate`;

export async function serve(mqsc, ...options) {
  const folder = mkdtempSync(`${tmpdir()}/psgate-`);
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
  return {
    url, address, log, child,
    run: (words, input, env) => execFileSync(binary, [...words, '--connect', address], { input, encoding: 'utf8', env: { ...process.env, ...env } }),
    async stop() {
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

export function addUsers(gateway) {
  gateway.run(['user', 'add', 'admin', '--group', 'mqm'], 'sécret');
  const admin = { PSGATE_USER: 'admin', PSGATE_PASSWORD: 'sécret' };
  gateway.run(['user', 'add', 'guest'], 'guest', admin);
  gateway.run(['auth', '-t', 'qmgr', '-p', 'guest', '+connect'], '', admin);
}
