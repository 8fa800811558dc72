// Forms, users, authority, the MQSC page and the assessment.
import assert from 'node:assert/strict';
import test from 'node:test';
import { open } from '../browser.js';
import { addUsers, admin, dumped, running, until } from '../gateway.js';

test('every type of object is defined, changed and deleted by a form that shows its MQSC', async (t) => {
  const gateway = await running(t, 'DEFINE QLOCAL(Q); DEFINE QLOCAL(X) USAGE(XMITQ)');
  const page = await open(t, gateway);
  const awkward = "it's; a + (test) -";
  for (const [list, noun, type, values] of [
    ['Queues', 'local queue', 'QLOCAL', { MAXDEPTH: '7' }], ['Queues', 'alias queue', 'QALIAS', { TARGET: 'Q' }],
    ['Queues', 'remote queue', 'QREMOTE', { RNAME: 'far' }], ['Queues', 'model queue', 'QMODEL', {}],
    ['Other objects', 'topic object', 'TOPIC', { TOPICSTR: 'a/b' }], ['Other objects', 'namelist', 'NAMELIST', { NAMES: 'A\nb' }], ['Other objects', 'process', 'PROCESS', {}],
    ['Subscriptions', 'subscription', 'SUB', { TOPICSTR: 'a/#', DEST: 'Q' }], ['Channels', 'channel', 'CHANNEL', { CONNAME: gateway.conname, XMITQ: 'X' }],
    ['Links and clusters', 'link', 'LINK', { CONNAME: gateway.conname, XMITQ: 'X' }], ['Mediations', 'mediation', 'MEDIATION', { SOURCE: 'Q', STEPS: 'DROP' }]]) {
    const changed = type === 'SUB' ? 'USERDATA' : 'DESCR';
    await page.go(list);
    await page.go(`New ${noun}`);
    await page.enter('Name', 'made');
    if (type === 'CHANNEL') await page.choose('CHLTYPE', 'SDR');
    for (const [keyword, value] of Object.entries(values)) await page.enter(keyword, value);
    await page.sees(`DEFINE ${type}('made')`);
    await page.push('Define');
    await page.go('made');
    if (type === 'QLOCAL') await page.go('Attributes');
    await page.enter(changed, awkward);
    await page.sees(`${changed}('it''s; a + (test) -')`);
    if (type === 'CHANNEL') await page.audit('form');
    await page.push('Save');
    await page.sees('changed.');
    const shown = gateway.mqsc(`DISPLAY ${type}('made') ALL`);
    for (const [keyword, value] of Object.entries({ ...values, [changed]: awkward })) assert.ok(shown.includes(`${keyword}(${value.replace('\n', ',')})`), shown);
    await page.getByRole('link', { name: `New ${noun}`, exact: true }).waitFor();
    await page.goBack();
    await page.sees('As it is now');
    await page.push('Delete…');
    await page.confirm('Delete');
    await page.sees('deleted.');
    await page.getByRole('link', { name: `New ${noun}`, exact: true }).waitFor();
  }

  await page.go('Channels');
  await page.go('New channel rule');
  for (const [label, value] of [['Name', 'SHOP*'], ['ADDRESS', '10.1.*'], ['MCAUSER', 'shop']]) await page.enter(label, value);
  await page.push('Define');
  await page.go('SHOP*');
  await page.enter('MCAUSER', 'till');
  await page.push('Save');
  await page.row('till').getByRole('link').click();
  await page.push('Delete…');
  await page.confirm('Delete');
  await page.sees('There are none');

  await page.go('Other objects');
  await page.audit('objects');
  await page.go('The queue manager');
  await page.enter('MAXMSGL', '1');
  await page.push('Save');
  await page.sees('MAXMSGL must be from 32768');
  await page.goto(`${gateway.url}#object?type=LINK`);
  for (const [label, value] of [['Name', 'L'], ['CONNAME', 'host(14'], ['XMITQ', 'X']]) await page.enter(label, value);
  await page.push('Define');
  await page.getByRole('alert').filter({ hasText: 'host(14' }).waitFor();
});

test('a deletion first names what depends on it, on the MQSC page too', async (t) => {
  const gateway = await running(t, "DEFINE QLOCAL(Q); DEFINE QALIAS(A) TARGET(Q); DEFINE SUB('tills') TOPICSTR('Prices') DEST(Q)");
  gateway.run(['put', 'Q'], dumped('one'));
  const page = await open(t, gateway, '#queues?queue=Q');
  await page.push('Delete the queue…');
  for (const words of ['It holds 1 message', "Subscription 'tills' on 'Prices' delivers to it", 'Alias A leads to it', "DELETE QLOCAL('Q') PURGE"]) await page.sees(words);
  await page.audit('delete');
  await page.confirm('Cancel');

  await page.go('MQSC');
  await page.enter('Command', 'DISPLAY QLOCAL(Q) CURDEPTH\nDELETE QLOCAL(Q) PURGE\nDISPLAY QLOCAL(NONE)');
  await page.go('Queues');
  await page.audit('queues');
  await page.go('MQSC');
  gateway.child.kill('SIGSTOP');
  await page.push('Run');
  await page.sees('Running…');
  gateway.child.kill('SIGCONT');
  for (const words of ['3 commands ran, and 2 failed', 'CURDEPTH(1)', /'tills'.*Say FORCE/]) await page.sees(words);
  await page.audit('mqsc');
  await page.enter('Command', 'DELETE QLOCAL(Q) PURGE FORCE');
  await page.push('Run');
  await page.sees("warning: subscription 'tills'");
  await page.go('Overview');
  await page.go('MQSC');
  await page.sees('1 command ran, and none failed');
  await page.getByLabel('Command').press('ArrowUp');
  assert.equal(await page.getByLabel('Command').inputValue(), 'DELETE QLOCAL(Q) PURGE FORCE');
});

test('a deletion names only what its caller may display, and an administrator\'s takes the authority records', async (t) => {
  const gateway = await running(t, "DEFINE QLOCAL(Q); DEFINE QALIAS(SHOWN) TARGET(Q); DEFINE QALIAS(SECRET) TARGET(Q); DEFINE SUB('tills') TOPICSTR('payroll') DEST(Q)");
  addUsers(gateway);
  gateway.mqsc(`SET AUTHREC PROFILE(Q) OBJTYPE(QUEUE) PRINCIPAL('guest') AUTHADD(DLT, DSP, BROWSE)
    SET AUTHREC PROFILE(SHOWN) OBJTYPE(QUEUE) PRINCIPAL('guest') AUTHADD(DSP)`, admin);
  const guests = await open(t, gateway, '#queues?queue=Q');
  await guests.signIn('guest', 'guest');
  await guests.push('Delete the queue…');
  for (const words of ['Alias SHOWN leads to it', 'named by 2 object(s) that you may not display']) await guests.sees(words);
  assert.doesNotMatch(await guests.locator('dialog').textContent(), /SECRET|tills|AUTHREC/);
  await guests.confirm('Cancel');
  await guests.go('MQSC');
  await guests.enter('Command', "DISPLAY SUB('tills')\nDELETE SUB('tills')\nDEFINE SUB(COPY) LIKE('tills')");
  await guests.push('Run');
  for (const words of ['3 commands ran, and 3 failed', 'needs +dsp on the topic of that subscription']) await guests.sees(words);
  assert.doesNotMatch(await guests.locator('main').textContent(), /payroll/);

  const page = await open(t, gateway, '#queues?queue=SHOWN');
  await page.signIn('admin', 'sécret');
  await page.sees('It is a QALIAS');
  await page.misses('Clear…');
  await page.goto(`${gateway.url}#queues?queue=Q`);
  await page.push('Delete the queue…');
  for (const words of ['Alias SECRET', 'Its 1 authority record will be deleted too', "DELETE QLOCAL('Q') AUTHREC(YES)"]) await page.sees(words);
  await page.confirm('Delete');
  await page.sees('queue deleted');
  assert.deepEqual(gateway.mqsc('DISPLAY AUTHREC OBJTYPE(QUEUE)', admin).match(/PROFILE\((Q|SHOWN)\)/g), ['PROFILE(SHOWN)']);
});

test('the first user needs a password, and the last goes only after a warning', async (t) => {
  const gateway = await running(t, '');
  const page = await open(t, gateway);
  await page.go('No users: everybody here may do everything');
  await page.go('New user');
  await page.enter('Name', 'ann');
  await page.enter('GROUPS', 'mqm');
  await page.push('Define');
  await page.sees('nobody can sign in');
  await page.confirm('Cancel');
  await page.enter('Password', 'pässword');
  await page.push('Define');
  await page.getByRole('heading', { name: 'Sign in' }).waitFor();
  await page.signIn('ann', 'pässword');
  await page.sees('Signed in as ann');
  await page.go('Users');
  await page.audit('users');
  await page.go('ann');
  await page.push('Delete…');
  await page.sees('lets every caller on this host do everything');
  await page.confirm('Delete');
  await page.sees('No users: everybody');
});

test('rights are shown with the record that gives them, and change no more than is asked', async (t) => {
  const gateway = await running(t, 'DEFINE QLOCAL(APP.IN)');
  addUsers(gateway);
  gateway.mqsc(`ALTER USER('guest') GROUPS('apps'); SET AUTHREC PROFILE('APP.**') OBJTYPE(QUEUE) PRINCIPAL('guest') AUTHADD(GET, PUT)
    SET AUTHREC PROFILE('APP.*') OBJTYPE(QUEUE) GROUP('apps') AUTHADD(BROWSE)`, admin);
  const page = await open(t, gateway, '#authorities?user=guest&type=QUEUE&name=APP.IN');
  await page.signIn('admin', 'sécret');
  const shows = (right, words) => page.row(new RegExp(`^${right}${words}$`)).waitFor();
  await shows('get', 'yesProfile APP\\.\\*\\* of user guest');
  await shows('browse', 'yesProfile APP\\.\\* of group apps');

  await page.choose('Change', 'Revoke');
  for (const [right, answer] of [['inq', 'nothing changed'], ['browse', /nothing changed.*still has \+browse, by profile APP\.\* of group 'apps'/s],
    ['fly', /AUTHRMV takes/], ['put', /profile APP\.\*\* gave user 'guest' \+get \+put/]]) {
    await page.enter('Authorities', right);
    await page.push('Apply');
    await page.sees(answer);
  }
  await shows('put', 'no');
  await shows('get', 'yesProfile APP\\.IN of user guest');
  await page.audit('authorities');

  await page.enter('User, group or profile contains', 'apps');
  await page.push('Find');
  await page.row('PRINCIPAL').waitFor({ state: 'detached' });
  await page.push('Remove…');
  await page.confirm('Remove');
  await shows('browse', 'no');

  gateway.run(['user', 'remove', 'guest'], '', admin);
  gateway.run(['user', 'add', 'guest'], 'another', admin);
  await shows('get', 'no');
});

test('a script is assessed on a scratch gateway, and a report can be opened again', async (t) => {
  const gateway = await running(t, '');
  const page = await open(t, gateway, '#assessment');
  const script = '\uFEFF* Queue manager name: OLD\r\n\r\ndefine qlocal(ORDERS) +\r\n  cluster(SALES)\r\n';
  await page.getByLabel('Or a file').setInputFiles({ name: 'old.mqsc', mimeType: 'text/plain', buffer: Buffer.from(script, 'utf16le') });
  await page.push('Assess');
  await page.row('QLOCAL(ORDERS)').getByText('define a QREMOTE').waitFor();
  await page.audit('assessment');
  assert.throws(() => gateway.depth('ORDERS'), { status: 10 });
  const report = await page.saved('Save as JSON');
  await page.enter('Script', 'Dear all');
  await page.push('Assess');
  await page.sees('holds no MQSC');
  await page.misses('Queue manager OLD');
  await page.enter('Script', report);
  await page.push('Assess');
  await page.sees('Queue manager OLD');
});

test('a form keeps what was typed, and follows what others change', async (t) => {
  const gateway = await running(t, 'DEFINE QLOCAL(Q); DEFINE QLOCAL(X) USAGE(XMITQ)');
  const page = await open(t, gateway, '#object?type=QLOCAL&name=Q');
  await page.push('Save');
  await page.sees('You have changed nothing');
  await page.enter('DESCR', 'typed');
  gateway.mqsc('ALTER QLOCAL(Q) MAXDEPTH(77)');
  await page.push('Refresh');
  await until(async () => await page.getByLabel('MAXDEPTH', { exact: true }).inputValue() === '77');
  await page.push('Save');
  await page.sees('changed.');
  assert.match(gateway.mqsc('DISPLAY QLOCAL(Q) DESCR MAXDEPTH'), /DESCR\(typed\).*MAXDEPTH\(77\)|MAXDEPTH\(77\).*DESCR\(typed\)/s);

  await page.goto(`${gateway.url}#object?type=CHANNEL`);
  await page.enter('Name', 'C');
  await page.enter('DESCR', 'kept');
  await page.choose('CHLTYPE', 'SDR');
  await page.enter('XMITQ', 'X');
  await page.sees(/DEFINE CHANNEL\('C'\).*DESCR\('kept'\)/s);
});

test('what one user typed and saw is not shown to the next', async (t) => {
  const gateway = await running(t, '');
  addUsers(gateway);
  gateway.run(['user', 'add', 'ann', '--group', 'mqm'], 'hers', admin);
  const page = await open(t, gateway, '#mqsc');
  await page.signIn('ann', 'hers');
  await page.enter('Command', 'DISPLAY USER(*)');
  await page.push('Run');
  await page.sees('USER(guest)');
  gateway.run(['user', 'remove', 'ann'], '', admin);
  await page.sees('You are signed out');
  await page.signIn('admin', 'sécret');
  await page.getByLabel('Command').press('ArrowUp');
  assert.equal(await page.getByLabel('Command').inputValue(), '');
  assert.equal(await page.getByRole('log').textContent(), '');
});
