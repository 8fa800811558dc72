// The MQSC prompt. It is made once, so that its text, its history and its output are still there when one comes back.
import { call } from './api.js';
import { fill, h } from './dom.js';
import { actions, button, card, counted, form, hint, textarea } from './widgets.js';

/** @type {string[]} */
const history = [];
let recalled = 0;
const transcript = h('div', { className: 'transcript', role: 'log' });
const tally = h('p', { role: 'status' });

/** @param {string} script */
async function runScript(script) {
  fill(tally, h('span', { className: 'busy' }, 'Running…'));
  if (script !== history.at(-1)) history.push(script);
  recalled = history.length;
  const { results } = await call('POST', 'console/script', {}, { script }).finally(() => fill(tally));
  let failed = 0;
  for (const { command, ok, output } of results) {
    transcript.append(h('pre', { className: 'command' }, `> ${command}`), h('pre', { className: ok ? '' : 'error' }, output));
    if (!ok) ++failed;
  }
  fill(tally, h('span', { className: failed > 0 ? 'bad' : '' }, `${counted(results.length, 'command')} ran, and ${failed || 'none'} failed.`));
  if (failed === 0 && box.value === script) box.value = '';
  prompt.scrollIntoView({ block: 'nearest' });
}

const prompt = form('Run', [textarea('Command', 'script', 4, { required: true, placeholder: 'DISPLAY QLOCAL(*) WHERE(CURDEPTH GT 0)' })], () => runScript(box.value));
/** @type {HTMLTextAreaElement} */
const box = prompt.script;
box.onkeydown = (event) => {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (event.key === 'Enter' && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    if (!event.repeat) prompt.requestSubmit();
  } else if (step && (box.value === '' || history.includes(box.value)) && !(step < 0 ? box.value.slice(0, box.selectionStart) : box.value.slice(box.selectionEnd)).includes('\n')) {
    event.preventDefault();
    if (step < 0 && box.value === history[recalled - 1]) --recalled;
    recalled = Math.min(Math.max(recalled + step, 0), history.length);
    box.value = history[recalled] ?? '';
  }
};

addEventListener('signedout', () => {
  [history.length, recalled, box.value] = [0, 0, ''];
  [transcript, tally].forEach((one) => fill(one));
});

export const mqsc = () => [card('', transcript, tally, prompt,
  hint('Enter runs it, Shift+Enter starts a line, and ↑ recalls. A DELETE that something depends on names that, and needs FORCE.'),
  actions(button('Clear the output', () => [transcript, tally].forEach((one) => fill(one)))))];
