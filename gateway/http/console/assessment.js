// What would break if a queue manager moved here.
import { call } from './api.js';
import { download, fill, h } from './dom.js';
import { table } from './panels.js';
import { actions, button, card, counted, empty, form, hint, input, shown, textarea } from './widgets.js';

/** @typedef {import('./api.js').Row} Row */

const longestScript = 900_000; // As JSON it must fit a request.

/** Unlike Blob.text(), it heeds a byte order mark for UTF-16. @param {File} file @returns {Promise<string>} */
const textOf = (file) => new Promise((resolve, reject) => {
  const reader = Object.assign(new FileReader(), { onload: () => resolve(String(reader.result)), onerror: () => reject(reader.error) });
  reader.readAsText(file);
});

/** @param {string} text @returns {Promise<Row>} */
async function reportFrom(text) {
  if (text.trimStart().startsWith('{')) {
    const report = JSON.parse(text);
    if (!Array.isArray(report.findings)) throw new Error('That is JSON, but no report of psgate assess.');
    return report;
  }
  if (text.length > longestScript) throw new Error('That script is too long for this page. Run psgate assess --json on it, and give this page the report.');
  return call('POST', 'console/assess', {}, { script: text });
}

/** @param {Row} report */
function reportView(report) {
  const sections = ['will break', 'differs', 'harmless'].map((verdict) => ({ verdict, rows: report.findings.filter((/** @type {Row} */ one) => one.verdict === verdict) }));
  return card(`Queue manager ${report.qmgr}`,
    h('p', {}, `${counted(report.commands, 'command')} and ${counted(report.messages, 'message')} were tried.`),
    actions(button('Save as JSON', () => download('assessment.json', [JSON.stringify(report)]))),
    sections.map(({ verdict, rows }) => h('details', { open: verdict !== 'harmless' && rows.length > 0 },
      h('summary', { className: verdict === 'will break' && rows.length > 0 ? 'bad' : '' }, `${verdict[0].toUpperCase()}${verdict.slice(1)}: ${shown(rows.length)}`),
      rows.length === 0 ? empty('Nothing.') : table(rows, { Object: (row) => [row.object, h('div', { className: 'faint' }, row.place)], Reason: 'reason', 'What to do': 'advice' }))));
}

// They are made once, so that they are still there when one comes back.
const result = h('div');
const fields = form('Assess', [textarea('Script', 'script', 7), input('Or a file', 'file', { type: 'file' })], async ({ script, file }) => {
  fill(result);
  fill(result, reportView(await reportFrom(file.name ? await textOf(file) : script)));
});
fields.script.oninput = () => (fields.file.value = '');
fields.file.oninput = () => (fields.script.value = '');

export const assessment = () => [card('', hint('Give the output of dmpmqcfg, or a report of psgate assess --json. A script is tried on a scratch gateway, and changes nothing here.'), fields), result];
