// The MQSC prompt.
import { call } from './api.js';
import { h } from './dom.js';
import { card, form, textarea } from './widgets.js';

export function mqsc() {
  const transcript = h('div', { className: 'transcript', role: 'log' });
  const field = textarea('Command', 'script', 2, { required: true, placeholder: 'DISPLAY QLOCAL(*) WHERE(CURDEPTH GT 0)' });
  const box = /** @type {HTMLTextAreaElement} */ (field.lastChild);
  /** @type {string[]} */
  const history = [];
  let recalled = 0;
  const prompt = form('Run', [field], async ({ script }) => {
    for (const { command, ok, output } of (await call('POST', 'mqsc', {}, { script })).results) {
      transcript.append(h('pre', { className: 'command' }, `> ${command}`), h('pre', { className: ok ? '' : 'error' }, output));
    }
    recalled = history.push(script);
    box.value = '';
    prompt.scrollIntoView({ block: 'nearest' });
  });
  box.onkeydown = (event) => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (event.key === 'Enter' && !event.shiftKey && !event.isComposing) {
      event.preventDefault();
      prompt.requestSubmit();
    } else if (step && box.value === (history[recalled] ?? '')) {
      recalled = Math.min(Math.max(recalled + step, 0), history.length);
      box.value = history[recalled] ?? '';
    }
  };
  return [card('', transcript, prompt, h('p', { className: 'faint' }, 'Enter runs it, Shift+Enter starts a line, and ↑ recalls.'))];
}
