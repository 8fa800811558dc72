// The form for a test message.
import { call } from './api.js';
import { form, input, notify, select, textarea } from './widgets.js';

/** @param {{topic?: string, queue?: string}} target @param {() => unknown} [then] */
export function sendForm(target, then) {
  const fields = [textarea('Text', 'text', 2), select('Dialect', 'dialect', ['mqi', 'rfh1', 'rfh2', 'pcf']),
    target.queue && input('Topic, unless it is mqi', 'topic'),
    input('CCSID', 'ccsid', { value: 1208, size: 5, pattern: '\\d+', required: true }),
    input('Persistent', 'persistent', { type: 'checkbox' }), target.topic && input('Retain', 'retain', { type: 'checkbox' })];
  return form('Send', fields, async (values) => {
    const flags = { persistent: Boolean(values.persistent), retain: Boolean(values.retain) };
    await call('POST', 'messages', {}, { ...values, ...target, ...flags, ccsid: Number(values.ccsid) });
    notify(values.dialect === 'mqi' ? 'Sent.' : 'Sent. If the broker refuses the command, it is dead-lettered.');
    then?.();
  });
}
