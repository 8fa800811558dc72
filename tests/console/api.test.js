import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { tmpdir } from 'node:os';
import { text } from 'node:stream/consumers';
import test from 'node:test';
import { addUsers, admin, binary, dumped, root, running, until } from './gateway.js';

function ask(gateway, method, path, body, { headers, ...options } = {}) {
  return new Promise((resolve, reject) => {
    const url = new URL(path.startsWith('/') ? path : `api/v1/${path}`, gateway.url);
    (url.protocol === 'https:' ? https : http).request(url, { method, headers: { 'Content-Type': 'application/json', ...headers }, ...options }, async (response) => {
      const content = await text(response);
      const isJson = response.headers['content-type'] === 'application/json';
      resolve({ status: response.statusCode, headers: response.headers, body: isJson ? JSON.parse(content) : content });
    }).on('error', reject).end(typeof body === 'object' ? JSON.stringify(body) : body);
  });
}

function scratch(t) {
  const folder = mkdtempSync(`${tmpdir()}/psgate-`);
  t.after(() => rmSync(folder, { recursive: true }));
  return folder;
}

test('metrics count what happened, have bounded labels, and pass promtool', async (t) => {
  const gateway = await running(t, `DEFINE QLOCAL(Q); DEFINE SUB(S) TOPICSTR('a') DEST(Q); DEFINE SUB(M) TOPICSTR('a') DESTCLAS(MANAGED)
    DEFINE LINK(L) ENABLED(NO) CONNAME('127.0.0.1') XMITQ(X); DEFINE MEDIATION(M) ENABLED(NO) SOURCE(Q) STEPS('DROP')
    DEFINE CHANNEL(C) CHLTYPE(RCVR)`);
  gateway.run(['pub', 'a', 'text', '--dialect', 'rfh1', '--persistent']);
  gateway.run(['pub', 'b', 'text', '--dialect', 'pcf']);
  const { body } = await ask(gateway, 'GET', '/metrics');
  execFileSync(`${root}scripts/promtool`, ['check', 'metrics'], { input: body });
  for (const line of ['commands_total{dialect="RFH1",result="ok"} 1', 'publications_total 2', 'unmatched_publications_total 1', 'deliveries_total 2',
    'queue_depth{queue="Q"} 1', 'queue_puts_total{queue="Q"} 1', 'queue_gets_total{queue="Q"} 0', 'queue_max_depth{queue="Q"} 5000',
    'queue_gets_total{queue="SYSTEM.BROKER.DEFAULT.STREAM"} 2', 'queue_time_seconds_count{queue="SYSTEM.BROKER.DEFAULT.STREAM"} 2',
    'queue_input_handles{queue="SYSTEM.BROKER.DEFAULT.STREAM"} 1', 'queue_output_handles{queue="Q"} 0',
    'queue_depth{queue="SYSTEM.ADMIN.QMGR.EVENT"} 1', 'queued_messages 3', 'link_running{link="L",direction="out",queue="X"} 0']) {
    assert.ok(body.includes(`\npsgate_${line}\n`), `${line} is not in\n${body}`);
  }
  assert.match(body, /commit_seconds_count [1-9]/);
  assert.doesNotMatch(body, /MANAGED/);
  // Only a gateway with --nats or --qsg has the metrics of that.
  for (const [name] of readFileSync(`${root}packaging/monitoring/alerts.yml`, 'utf8').matchAll(/psgate_(?!nats_|group_)\w+/g)) {
    assert.match(body, new RegExp(`^${name}[ {]`, 'm'), `an alert uses ${name}`);
  }
});

test('objects are defined, altered, paged and deleted, and their text stays text', async (t) => {
  const gateway = await running(t, '');
  const description = "') PUT(DISABLED) DESCR('\"<é>";
  for (const name of ['a.1', 'a.2', 'a.3']) {
    assert.equal((await ask(gateway, 'PUT', `objects/qlocal?name=${name}`, { DESCR: description, TRIGGER: true })).status, 200);
  }
  await ask(gateway, 'PATCH', 'objects/QLOCAL?name=a.1', { MAXDEPTH: 7 });
  const { rows, next } = (await ask(gateway, 'GET', 'objects/QLOCAL?name=a.*&limit=2')).body;
  assert.deepEqual(rows.map((row) => [row.QUEUE, row.DESCR, row.PUT, row.MAXDEPTH]), [['a.1', description, 'ENABLED', 7], ['a.2', description, 'ENABLED', 5000]]);
  assert.equal((await ask(gateway, 'GET', `objects/QLOCAL?name=a.*&start=${next}`)).body.rows[0].QUEUE, 'a.3');
  assert.equal((await ask(gateway, 'GET', 'objects/NAMELIST')).status, 200);
  assert.match((await ask(gateway, 'PATCH', 'objects/QLOCAL?name=a.1', { MAXDEPTH: 'many' })).body.error, /MAXDEPTH/);
  for (const status of [200, 404]) assert.equal((await ask(gateway, 'DELETE', 'objects/QLOCAL?name=a.1')).status, status);
});

test('other sites, other names and oversized or malformed requests are refused', async (t) => {
  const gateway = await running(t, '', '--http-name', 'mq.example');
  const statusOf = async (headers, body = { script: 'PING QMGR' }) => (await ask(gateway, 'POST', 'mqsc', body, { headers })).status;
  assert.equal(await statusOf({ Host: 'MQ.example:8414', Origin: 'http://MQ.example:8414' }), 200);
  assert.equal(await statusOf({ Host: 'other.example' }), 421);
  assert.equal(await statusOf({ Origin: 'http://other.example' }), 403);
  assert.equal(await statusOf({ Origin: 'null' }), 403);
  assert.equal(await statusOf({ 'Content-Type': 'text/plain' }), 415);
  assert.equal(await statusOf({}, ' '.repeat(3 << 20)), 413);
  for (const body of ['[', '[]', '{"script": 1}', '['.repeat(100_000)]) assert.equal(await statusOf({}, body), 400);
  assert.equal((await ask(gateway, 'GET', 'message?queue=SYSTEM.DEFAULT.LOCAL.QUEUE&id=x')).status, 400);
  assert.match((await ask(gateway, 'GET', '/')).headers['content-security-policy'], /default-src 'self'/);
  assert.throws(() => execFileSync(binary, ['serve', '--data', scratch(t), '--listen', '127.0.0.1:0', '--http', '0.0.0.0:0'], { stdio: 'pipe' }), /--allow-anonymous/);
});

test('each operation of the OpenAPI file exists, and needs a user with authority', async (t) => {
  const gateway = await running(t, "DEFINE QLOCAL(Q); DEFINE TOPIC(T) TOPICSTR('t')");
  addUsers(gateway);
  for (const path of ['/healthz', '/readyz', '/']) assert.equal((await ask(gateway, 'GET', path)).status, 200);
  const operations = Object.entries((await ask(gateway, 'GET', 'openapi.json')).body.paths).flatMap(([path, methods]) =>
    Object.keys(methods).filter((method) => method !== 'parameters').map((method) => [method.toUpperCase(), path.slice(1)]));
  assert.equal(operations.length, 15);
  for (const [method, path] of [...operations, ['GET', '/metrics']]) {
    const isObject = path.includes('{type}');
    const target = isObject ? 'objects/QLOCAL?name=Q' : path === 'explain' ? 'explain?topic=t' : `${path}?queue=Q&topic=t&id=9-1`;
    const body = method === 'POST' ? { queue: 'Q', script: 'CLEAR QLOCAL(Q)', dump: '00 01' } : undefined;
    assert.equal((await ask(gateway, method, target, body)).status, 401, `${method} ${path}`);
    const answer = await ask(gateway, method, target, body, { auth: 'guest:guest' });
    if (path === 'mqsc') assert.match(answer.body.results[0].output, /Not authorized/);
    else assert.equal(answer.status, path === 'inspect' ? 200 : 403, `${method} ${path}`);
  }
  assert.equal((await ask(gateway, 'GET', '/metrics', undefined, { auth: 'admin:sécret' })).status, 200);
  assert.equal((await ask(gateway, 'GET', '/metrics', undefined, { auth: 'admin:wrong' })).status, 401);
});

test("the console's own routes need authority too", async (t) => {
  const gateway = await running(t, "DEFINE QLOCAL(Q); DEFINE QLOCAL(TO); DEFINE TOPIC(T) TOPICSTR('t')");
  addUsers(gateway);
  const asGuest = async (method, path) => {
    const body = method === 'POST' ? { ids: ['9-1'], password: 'x', script: 'DEFINE QLOCAL(A)', command: 'DEFINE QLOCAL(A)' } : undefined;
    assert.equal((await ask(gateway, method, `/console/${path}`, body)).status, 401, path);
    return ask(gateway, method, `/console/${path}`, body, { auth: 'guest:guest' });
  };
  for (const [method, path] of [['GET', 'rights?user=admin&type=QMGR'], ['GET', 'dependants?type=QLOCAL&name=Q'], ['GET', 'dead-letters?queue=Q'],
    ['GET', 'live?topic=t'], ['POST', 'password'], ['POST', 'take?queue=Q&action=delete'], ['POST', 'export?queue=Q'], ['POST', 'assess']]) {
    assert.equal((await asGuest(method, path)).status, 403, path);
  }
  for (const path of ['script', 'command']) assert.match((await asGuest('POST', path)).body.results[0].output, /not authorized/i);
  for (const path of ['browsable', 'streams']) assert.deepEqual((await asGuest('GET', path)).body.rows, []);
  gateway.mqsc("SET AUTHREC PROFILE('**') OBJTYPE(QUEUE) PRINCIPAL('guest') AUTHADD(GET, PUT)", admin);
  assert.match((await asGuest('POST', 'take?queue=Q&action=move&to=TO')).body.error, /lacks \+passall/);
  assert.match((await asGuest('POST', 'take?queue=Q&action=move&to=SYSTEM.ADMIN.COMMAND.QUEUE')).body.error, /is a command queue/);
});

test('a revocation takes no more than it names, and says what it did', async (t) => {
  const gateway = await running(t, '');
  addUsers(gateway);
  gateway.mqsc("SET AUTHREC PROFILE('APP.**') OBJTYPE(QUEUE) PRINCIPAL('guest') AUTHADD(GET, PUT, BROWSE)", admin);
  const revoke = async (PROFILE, PRINCIPAL, right) =>
    (await ask(gateway, 'PUT', 'objects/AUTHREC', { OBJTYPE: 'QUEUE', PROFILE, PRINCIPAL, AUTHRMV: [right] }, { auth: 'admin:sécret' })).body.output;
  const records = () => gateway.mqsc('DISPLAY AUTHREC OBJTYPE(QUEUE)', admin).match(/AUTHLIST\(.*\)/g);
  for (const output of [await revoke('APP.A', 'guest', 'SET'), await revoke('APP.A', 'stranger', 'GET')]) assert.match(output, /^PSG1000: nothing changed/);
  assert.deepEqual(records(), ['AUTHLIST(BROWSE,GET,PUT)']);
  assert.match(await revoke('APP.A', 'guest', 'PUT'), /profile APP\.\*\* gave/);
  assert.deepEqual(records(), ['AUTHLIST(BROWSE,GET,PUT)', 'AUTHLIST(BROWSE,GET)']);
  // MQSC keeps to MQ, and warns.
  assert.match(gateway.mqsc("SET AUTHREC PROFILE(APP.B) OBJTYPE(QUEUE) PRINCIPAL('guest') AUTHRMV(PUT)", admin), /also loses \+browse \+get on APP\.B/);
});

test('nobody is locked out, or let in, by mistake', async (t) => {
  const gateway = await running(t, '');
  assert.match((await ask(gateway, 'PUT', 'objects/USER?name=first', { GROUPS: ['mqm'] })).body.error, /nobody can sign in.*FORCE/);
  const { hash } = (await ask(gateway, 'POST', '/console/password', { password: 'sécret' })).body;
  assert.match((await ask(gateway, 'PUT', 'objects/USER?name=a:b', { GROUPS: ['mqm'], PWHASH: hash })).body.error, /colon.*FORCE/);
  gateway.run(['user', 'add', 'admin', '--group', 'mqm'], 'sécret');
  const auth = { auth: 'admin:sécret' };
  assert.match((await ask(gateway, 'PATCH', 'objects/USER?name=admin', { PWHASH: ' ' }, auth)).body.error, /nobody can sign in/);
  assert.match((await ask(gateway, 'DELETE', 'objects/USER?name=admin', undefined, auth)).body.error, /last user.*FORCE/);
  assert.match((await ask(gateway, 'DELETE', 'objects/USER?name=admin&FORCE', undefined, auth)).body.output, /deleted.*warning: without its last user/s);
  assert.match(gateway.mqsc("DEFINE USER('first') GROUPS('mqm')"), /created.*warning: with no password/s);
});

test('a search reads what has left memory, in any code page and behind any header', async (t) => {
  const gateway = await running(t, `DEFINE QLOCAL(Q); DEFINE SUB(S) TOPICSTR('#') DEST(Q) PSPROP(COMPAT)
    DEFINE QLOCAL(FULL) MAXDEPTH(0); DEFINE SUB(F) TOPICSTR('Lost/#') DEST(FULL); ALTER TOPIC(SYSTEM.BASE.TOPIC) USEDLQ(YES)`, '--body-memory', '64KiB');
  gateway.run(['put', 'Q'], Array.from({ length: 600 }, (_, index) => dumped(`filler ${index} `.repeat(100), { FMT: 'MQSTR', PER: index % 2 })).join(''));
  gateway.run(['pub', 'Prices/Apple', 'ふじりんご 120円', '--dialect', 'rfh1', '--ccsid', '939']);
  gateway.run(['pub', 'Prices/Pear', 'Conference', '--dialect', 'pcf', '--ccsid', '500']);
  gateway.run(['pub', 'Lost/Plum', 'Victoria', '--dialect', 'rfh2', '--ccsid', '1200']);
  const positions = async (query, queue = 'Q') => {
    const found = [];
    for (let start = ''; start !== null;) {
      const { body } = await ask(gateway, 'GET', `messages?${new URLSearchParams({ queue, start, ...query })}`);
      found.push(...body.rows.map((row) => row.position));
      start = body.next;
    }
    return found;
  };
  for (const [query, expected] of [[{ text: 'FILLER 599 ' }, [600]], [{ text: 'りんご' }, [601]], [{ text: 'Conference' }, [602]], [{ text: 'victoria' }, [603]],
    [{ topic: 'Prices/+' }, [601, 602]], [{ topic: 'plum' }, [603]], [{ position: 602 }, [602, 603]], [{ text: 'nowhere' }, []]]) {
    assert.deepEqual(await positions(query), expected, JSON.stringify(query));
  }
  assert.equal((await positions({ selector: "JMSDeliveryMode = 'PERSISTENT'" })).length, 300);
  for (const query of [{ topic: 'Lost/#' }, { text: 'Victoria' }, { reason: 2053, destination: 'FULL' }]) {
    assert.deepEqual(await positions(query, 'SYSTEM.DEAD.LETTER.QUEUE'), [1], JSON.stringify(query));
  }
  assert.match((await ask(gateway, 'GET', 'messages?queue=Q&selector=a+=')).body.reason_name, /SELECTOR_SYNTAX/);
});

test('a watch sees a publication once, and messages are exported and taken by their ids', async (t) => {
  const gateway = await running(t, "DEFINE QLOCAL(Q); DEFINE QLOCAL(TO); DEFINE SUB(S) TOPICSTR('#') DEST(Q)");
  const own = async (method, path, body) => (await ask(gateway, method, `/console/${path}`, body)).body;
  const { watch, seen } = await own('GET', 'live?topic=a/%23');
  for (const topic of ['a/1', 'b', 'a/2']) gateway.run(['pub', topic, 'text']);
  assert.deepEqual((await own('GET', `live?topic=a/%23&watch=${watch}&seen=${seen}`)).rows.map((row) => row.topic), ['a/1', 'a/2']);

  const ids = (await ask(gateway, 'GET', 'messages?queue=Q&brief')).body.rows.map((row) => row.id);
  assert.deepEqual(await own('POST', 'take?queue=Q&action=move&to=TO', { ids: [ids[0]] }), { taken: 1, commands: 0, failures: [] });
  const { dump, finished, gone } = await own('POST', 'export?queue=Q', { ids });
  assert.deepEqual([dump.match(/^A FMT/gm).length, finished, gone], [2, 3, 1]);
  const { taken, failures } = await own('POST', 'take?queue=Q&action=delete', { ids });
  assert.deepEqual([taken, failures.length, gateway.depth('Q'), gateway.depth('TO')], [2, 1, 0, 1]);
  assert.match((await own('POST', 'take?queue=SYSTEM.BROKER.DEFAULT.STREAM&action=delete', { ids })).reason_name, /OBJECT_IN_USE/);
  assert.ok((await own('POST', 'assess', { script: 'DEFINE QLOCAL(A) CLUSTER(C)' })).findings.some(({ verdict }) => verdict === 'will break'));
});

test('what depends on a queue includes what does not name it as such', async (t) => {
  const gateway = await running(t, `DEFINE QLOCAL(FAR) USAGE(XMITQ); DEFINE QREMOTE(R) RNAME(X) RQMNAME(FAR)
    SET AUTHREC PROFILE(FAR) OBJTYPE(QUEUE) GROUP('apps') AUTHADD(PUT)`);
  const dependants = async (name) => (await ask(gateway, 'GET', `/console/dependants?type=QLOCAL&name=${name}`)).body;
  assert.deepEqual(await dependants('FAR'), { rows: ['remote queue R sends through it'], records: 1 });
  assert.match((await dependants('SYSTEM.BROKER.CONTROL.QUEUE')).rows.join(), /the broker reads/);
});

test("the advice for a mediation's dead letter does not blame its source", async (t) => {
  const gateway = await running(t, 'DEFINE QLOCAL(IN); DEFINE QLOCAL(OUT) MAXMSGL(1); DEFINE MEDIATION(M) SOURCE(IN) TARGET(OUT)');
  gateway.run(['put', 'IN'], dumped('too long'));
  await until(() => gateway.depth('SYSTEM.DEAD.LETTER.QUEUE') === 1);
  const [group] = (await ask(gateway, 'GET', '/console/dead-letters?queue=SYSTEM.DEAD.LETTER.QUEUE')).body.rows;
  assert.match(group.cause, /OUT/);
  assert.match(group.advice, /^Remove the cause.*back to IN/);
});

test('a script that is cut short runs none of its last command', async (t) => {
  const gateway = await running(t, '');
  const { results } = (await ask(gateway, 'POST', 'mqsc', { script: 'DEFINE QLOCAL(WHOLE)\nDEFINE QLOCAL(HALF) +\n' })).body;
  assert.deepEqual(results.map((result) => result.ok), [true, false]);
  assert.match(results[1].output, /cut short/);
  assert.deepEqual((await ask(gateway, 'GET', 'objects/QLOCAL?name=HALF')).body.rows, []);
});

test('HTTPS is set up by a configuration file as an editor on Windows saves it', async (t) => {
  const keys = scratch(t);
  execFileSync(`${root}tests/support/make_certificates`, [keys]);
  const example = readFileSync(`${root}packaging/psgate.toml`, 'utf8');
  writeFileSync(`${keys}/psgate.toml`, `\uFEFF${example}tls-cert = "${keys}/server.pem"\nhttps = true\n`.replaceAll('\n', '\r\n'));
  const gateway = await running(t, '', '--config', `${keys}/psgate.toml`);
  assert.match(gateway.url, /^https/);
  assert.equal((await ask(gateway, 'GET', 'overview', undefined, { ca: readFileSync(`${keys}/ca.crt`) })).body.qmgr, 'QM1');
  writeFileSync(`${keys}/psgate.toml`, '# Lines that end in CR alone.\r[serve]\rlisen = "x"\r');
  assert.throws(() => execFileSync(binary, ['serve', '--config', `${keys}/psgate.toml`], { stdio: 'pipe', timeout: 20_000 }), /lisen/);
});
