// The form for a test message.
import { call } from './api.js';
import { refresh } from './panels.js';
import { form, input, notify, select, textarea } from './widgets.js';

/** @typedef {{queue: string, topic: string}} Stream A named stream's queue, and a topic as its commands give it. */

/** @param {{topic?: string, queue?: string}} target @param {Stream} [stream] */
export function sendForm(target, stream) {
  const fields = [textarea('Text', 'text', 2), select('Dialect', 'dialect', ['mqi', 'rfh1', 'rfh2', 'pcf'], { value: stream ? 'rfh1' : 'mqi' }),
    target.queue && input('Topic, unless it is mqi', 'topic'),
    input('CCSID', 'ccsid', { value: 1208, size: 5, pattern: '\\d+', required: true }),
    input('Persistent', 'persistent', { type: 'checkbox' }), target.topic && input('Retain', 'retain', { type: 'checkbox' })];
  return form('Send', fields, async (values) => {
    const isCommand = values.dialect !== 'mqi';
    await call('POST', 'messages', {}, { ...values, ...target, ...(isCommand && stream),
      persistent: Boolean(values.persistent), retain: Boolean(values.retain), ccsid: Number(values.ccsid) });
    notify(isCommand ? 'Sent. If the broker refuses the command, it is dead-lettered.' : 'Sent.');
    refresh();
  });
}
