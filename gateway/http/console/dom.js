// All content enters the page through here, as text nodes: nothing is ever parsed as markup.

/** @typedef {Node | string | number | false | null | undefined} Child */

/** Controls, and the marks that would reorder the text around them, become escapes. @param {string} text */
export const printable = (text) => text.replace(/(?![\t\n]|\r\n)[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu,
  (mark) => `\\u${mark.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`);

/** @param {(Child | Child[])[]} children */
const nodesOf = (children) => children.flat().filter((child) => child || child === 0)
  .map((child) => (child instanceof Node ? child : printable(String(child))));

/** @param {Element} element @param {...(Child | Child[])} children */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const node of nodesOf(children)) element.append(node);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Record<string, any>} [properties] @param {...(Child | Child[])} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, { dataset, ...properties } = {}, ...children) {
  const element = document.createElement(tag);
  fill(element, ...children);
  Object.assign(element.dataset, dataset);
  return Object.assign(element, properties);
}

/** @param {string} tag @param {Record<string, string>} attributes @param {...Node} children */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** @param {string} selector */
export const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** A view's address. @param {string} page @param {Record<string, any>} [parameters] */
export function address(page, parameters = {}) {
  const query = String(new URLSearchParams(Object.entries(parameters).filter(([, value]) => value !== undefined)));
  return `#${page}${query && `?${query}`}`;
}

/** @param {string} page @param {Record<string, any>} parameters @param {Child} label @param {Record<string, any>} [properties] */
export const link = (page, parameters, label, properties) => h('a', { href: address(page, parameters), ...properties }, label);

/** @param {string} name @param {BlobPart[]} pieces */
export function download(name, pieces) {
  const href = URL.createObjectURL(new Blob(pieces, { type: 'application/octet-stream' }));
  h('a', { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
