// Keeps the reader's place, which is the focus and the scroll position, while content is replaced.
import { find } from './dom.js';

/** @type {Map<string, number>} */
const scrolls = new Map();
/** @type {{focus?: string, scroll?: number}} */
let awaited = {};

/** By which an element is known again once it has been made afresh. @param {Element} element */
const keyOf = (element) => [element.tagName, element.getAttribute('name'), element.closest('tr')?.dataset.key,
  element.getAttribute('aria-label') ?? (element.matches('a, button, summary') ? element.textContent : '')].join('\n');

/** @param {Element} within @param {string} key */
function focusOn(within, key) {
  const found = [...within.querySelectorAll('a, button, input, select, textarea, summary, [tabindex]')].find((one) => keyOf(one) === key);
  if (found instanceof HTMLElement) found.focus({ preventScroll: true });
}

/** @param {Element} holder @param {() => void} change */
export function keepingPlace(holder, change) {
  const focused = document.activeElement;
  const key = focused && holder.contains(focused) ? keyOf(focused) : undefined;
  change();
  if (key) focusOn(holder, key);
  const main = find('main');
  if (key && !holder.contains(document.activeElement)) main.focus({ preventScroll: true });
  if (awaited.focus && document.activeElement === main) focusOn(holder, awaited.focus);
  if (awaited.scroll !== undefined) scrollTo(0, awaited.scroll);
}

/** Content comes later, so the place is taken up as it does. @param {string} from @param {string} to Addresses. */
export function leave(from, to) {
  scrolls.set(from, scrollY);
  const focused = document.activeElement;
  const staysOnPage = from.split('?')[0] === to.split('?')[0] && focused && find('main').contains(focused);
  awaited = { focus: staysOnPage ? keyOf(focused) : undefined, scroll: scrolls.get(to) ?? 0 };
}

for (const event of ['wheel', 'pointerdown', 'keydown']) addEventListener(event, () => (awaited = {}), { capture: true, passive: true });
history.scrollRestoration = 'manual';
