// Reading a message field by field.
import assert from 'node:assert/strict';
import test from 'node:test';
import { open } from '../browser.js';
import { dumped, running } from '../gateway.js';

const lit = async (page, column) => (await page.locator(`mark.${column}`).allTextContents()).join(column === 'hex' ? ' ' : '');
const line = (page, name) => page.getByRole('row').filter({ has: page.getByRole('rowheader', { name, exact: true }) }).first();

async function inspect(page, dump) {
  await page.enter('Dump', dump);
  await page.push('Inspect');
}

test('each pair, element and PCF parameter has its own bytes, value and type', async (t) => {
  const gateway = await running(t, '');
  const page = await open(t, gateway, '#inspector');
  const message = (Format, CodedCharSetId, part) => gateway.compose({ mqmd: { fields: { Format, CodedCharSetId, Encoding: 273 } }, parts: [part] });

  await inspect(page, message('MQHRF', 939, { type: 'MQRFH', pairs: [{ name: 'Fruit', value: 'りんご' }, { name: 'Note', value: 'two words' }, { name: 'Last', value: '1' }] }));
  await line(page, 'Note').hover();
  assert.equal(await lit(page, 'characters'), 'Note "two words"');
  await line(page, 'Note').focus();
  await page.keyboard.press('ArrowDown');
  assert.equal(await lit(page, 'hex'), 'D3 81 A2 A3 40 F1');

  for (const NameValueCCSID of [1208, 1200]) {
    const elements = [{ name: 'word', value: 'é<>' }, { name: 'count', type: 'i8', value: `${NameValueCCSID}` }, { name: 'word2', value: '' }];
    await inspect(page, message('MQHRF2', 1208, { type: 'MQRFH2', fields: { NameValueCCSID }, folders: [{ name: 'usr', elements }] }));
    await page.sees(`'${NameValueCCSID}' (i8)`);
    await line(page, 'count').focus();
    const bytes = Buffer.from((await lit(page, 'hex')).replaceAll(' ', ''), 'hex');
    assert.equal(NameValueCCSID === 1208 ? bytes.toString() : bytes.swap16().toString('utf16le'), `<count dt='i8'>${NameValueCCSID}</count>`);
  }

  await inspect(page, Buffer.from('plain text, with no label').toString('hex'));
  await page.sees('reads as text (see the format field)');

  const words = (...numbers) => numbers.map((number) => number.toString(16).padStart(8, '0')).join('');
  const pcf = `${words(7, 36, 3, 44, 1, 1, 0, 0, 1, 20, 16, 8001, 1, 23, 24, 748, 0)}7fffffffffffffff`;
  await inspect(page, dumped(Buffer.from(pcf, 'hex'), { FMT: 'MQEVENT', ENC: 273 }));
  const member = page.row('9223372036854775807');
  await member.getByText('MQCFIN64').focus();
  assert.equal(await member.getAttribute('data-depth'), '1');
  await page.row('group of 1').focus();
  assert.equal((await lit(page, 'hex')).split(' ').length, 40);
  await page.audit('inspector');
});

test('listed properties are shown, a label can be overruled, and a refusal clears the last result', async (t) => {
  const gateway = await running(t, '');
  const page = await open(t, gateway, '#inspector');
  await inspect(page, [' MQGET of message number 1', '****Message descriptor****', '', "  Format : 'MQSTR   '", '', '****Message properties****', '', "  colour : 'red'", '',
    '****   Message      ****', '', ' length - 2 of 2 bytes', '', "00000000:  6869                                    'hi              '"].join('\n'));
  await line(page, 'colour').getByText("'red'").waitFor();

  await page.getByLabel('Or a file').setInputFiles({ name: 'message.bin', mimeType: 'application/octet-stream', buffer: Buffer.from('c8859393964a', 'hex') });
  await page.enter('Format', 'mqstr');
  for (const [ccsid, text] of [['37', 'Hello¢'], ['500', 'Hello[']]) {
    await page.enter('CCSID', ccsid);
    await page.push('Inspect');
    await line(page, 'Text').getByText(text).waitFor();
  }
  await page.enter('CCSID', '4242');
  await page.push('Inspect');
  await page.sees('CCSID 4242 is not supported');
  await page.misses('Message 1');

  for (const label of ['CCSID', 'Format']) await page.enter(label, '');
  await inspect(page, '52 46 48 20 00 00 00 02 00 00 00 FF 00 00 01 11\n00 00 04 B8 4D 51 53 54 52 20 20 20 00 00 00 00\n00 00 04 B8');
  await page.getByRole('alert').filter({ hasText: 'StrucLength' }).waitFor();
});

test('a long message and a delivery in PCF are not called faulty', async (t) => {
  const gateway = await running(t, "DEFINE QLOCAL(Q); DEFINE SUB(S) TOPICSTR('#') DEST(Q) PSPROP(NONE)");
  for (const ccsid of ['1208', '939', '943']) gateway.run(['pub', 'Long', '--ccsid', ccsid], `x${'りんご'.repeat(20_000)}`);
  gateway.run(['pub', 'Short', 'by PCF', '--dialect', 'pcf']);
  const page = await open(t, gateway, '#queues?queue=Q');
  for (const [index, words] of [...Array(3).fill(['Showing the first 64 KiB', /^xりんごりんご/]), ['A publication in PCF, as a broker delivers it']].entries()) {
    await page.getByRole('link', { name: 'Inspect', exact: true }).nth(index).click();
    await page.getByRole('group', { name: 'Bytes' }).waitFor();
    for (const expected of words) await page.sees(expected);
    assert.equal(await page.getByRole('main').getByRole('alert').count(), 0);
    await page.goBack();
  }
});
