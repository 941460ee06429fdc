// Builds elements, and keeps the view's place in the URL. Text only ever becomes a text node, never markup.

/** @typedef {Node | string | number | false | null | undefined | Child[]} Child */

/**
 * @param {string} tag A name with any classes, such as `a.chip.public`.
 * @param {Record<string, string | boolean | null | undefined | ((event: Event) => void)>} attributes
 * @param {...Child} children
 * @returns {HTMLElement}
 */
export function h(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes.filter(Boolean));
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(key, value);
    else if (value) element.setAttribute(key, String(value));
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

/** @type {(id: string) => HTMLElement} */
export const byId = (id) => document.getElementById(id);

/**
 * Replaces a pane's content. Focus stays on the link or button that had it, so that updates do not disturb a keyboard.
 * @param {HTMLElement} pane
 * @param {...Child} children
 */
export function fill(pane, ...children) {
  const identity = (element) => element.dataset.key ?? element.textContent;
  const focused = pane !== document.activeElement && pane.contains(document.activeElement) && identity(document.activeElement);
  pane.replaceChildren(...h("div", {}, children).childNodes);
  if (focused) [...pane.querySelectorAll("a, button")].find((it) => identity(it) === focused)?.focus({ preventScroll: true });
}

/** @returns {Record<string, string>} */
export const place = () => ({ view: "resources", ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) });

/** The URL of the present place with some of its parts changed. @param {Record<string, string | null>} changes */
export const href = (changes) => `#${new URLSearchParams(Object.entries({ ...place(), ...changes }).filter(([, value]) => value))}`;

/** @param {string} heading @param {...Child} advice */
export const empty = (heading, ...advice) => h("div.empty", {}, h("h2", {}, heading), h("p", {}, advice));

/** @param {number} count */
export const number = (count) => count.toLocaleString("en");
