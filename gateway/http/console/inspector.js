// The page for a dump from elsewhere.
import { call } from './api.js';
import { fill, h } from './dom.js';
import { hintFields, hintsIn, inspection } from './inspection.js';
import { card, empty, form, input, textarea } from './widgets.js';

/** @typedef {import('./api.js').Row} Row */

const largestFile = 500_000; // In hex it must fit a request.

/** @param {File} file */
async function inHex(file) {
  if (file.size > largestFile) throw new Error(`${file.name} is over 500 kB; psgate inspect takes a file of any size.`);
  return Array.from(new Uint8Array(await file.arrayBuffer()), (byte) => byte.toString(16).padStart(2, '0')).join('');
}

// They are made once, so that they are still there when one comes back.
const results = h('div', {}, card('', empty('Paste the output of amqsbcg, dmpmqmsg, xxd or the like, or choose a file.')));
const fields = form('Inspect', [textarea('Dump', 'dump', 7), input('Or a file', 'file', { type: 'file' }), ...hintFields()], async (values) => {
  fill(results);
  const { messages, more } = await call('POST', 'inspect', hintsIn(values), values.file.name ? { file: await inHex(values.file) } : { dump: values.dump });
  fill(results, messages.map((/** @type {Row} */ view, /** @type {number} */ index) => card(`Message ${index + 1}`, inspection(view))),
    more && empty('There are more; psgate inspect shows all.'));
});
fields.dump.oninput = () => (fields.file.value = '');
fields.file.oninput = () => (fields.dump.value = '');
addEventListener('signedout', () => {
  fields.reset();
  fill(results);
});

export const inspector = () => [card('', fields), results];
