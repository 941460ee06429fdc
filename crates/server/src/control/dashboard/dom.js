// Builds elements, and keeps the view's state in the URL. Text only ever becomes a text node, never markup.

/** @typedef {Node | string | number | false | null | undefined | Child[]} Child */

/**
 * @param {string} tag A name with any classes, such as `a.chip.public`.
 * @param {Record<string, string | boolean | null | undefined>} attributes
 * @param {...Child} children
 * @returns {HTMLElement}
 */
export function h(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes.filter(Boolean));
  for (const [key, value] of Object.entries(attributes)) if (value || value === "") element.setAttribute(key, String(value));
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

/** @type {(id: string) => HTMLElement} */
export const byId = (id) => document.getElementById(id);

/**
 * Gives a pane this content. Nodes that are already right stay untouched, and with them the focus and selected text.
 * @param {HTMLElement} pane
 * @param {...Child} children
 */
export function fill(pane, ...children) {
  updateChildren(pane, h("div", {}, children));
}

/** Siblings are told apart by `data-key`, and otherwise by their order. @param {Node} parent @param {Node} model */
function updateChildren(parent, model) {
  const identity = (node) => `${node.nodeName} ${node.dataset?.key}`;
  const unused = Map.groupBy(parent.childNodes, identity);
  const wanted = [...model.childNodes].map((node) => update(unused.get(identity(node))?.shift(), node));
  for (const node of [...unused.values()].flat()) node.remove();
  let next = parent.firstChild;
  for (const node of wanted) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** The old node, made like the model, or the model if there is none. @param {Node | undefined} old @param {Node} model */
function update(old, model) {
  if (!old || old.isEqualNode(model)) return old ?? model;
  if (old instanceof Text) return Object.assign(old, { data: model.data });
  for (const name of old.getAttributeNames()) if (!model.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of model.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  updateChildren(old, model);
  return old;
}

/** @returns {Record<string, string>} */
export const urlState = () => ({ view: "resources", ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) });

/** The URL of the present view with some of its parts changed. @param {Record<string, string | null>} changes */
export const href = (changes) => `#${new URLSearchParams(Object.entries({ ...urlState(), ...changes }).filter(([, value]) => value))}`;

/** @param {string} heading @param {...Child} advice */
export const empty = (heading, ...advice) => h("div.empty", {}, h("h2", {}, heading), h("p", {}, advice));

/** @param {string} text @param {"good" | "bad" | ""} tone */
export const badge = (text, tone = "") => h(`span.badge.${tone}`, {}, text);

/** @param {number} count */
export const number = (count) => count.toLocaleString("en");

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** The first items of a long list, and a link that shows the rest. @template T @param {T[]} items @param {number} limit
 * @param {string} name Tells the list from the page's others. @param {(item: T) => Child} show */
export function truncated(items, limit, name, show) {
  const expanded = urlState().expand?.split(" ") ?? [];
  const shown = expanded.includes(name) ? items : items.slice(0, limit);
  const rest = items.length - shown.length;
  return [shown.map(show), rest > 0 && h("a.rest", { href: href({ expand: [...expanded, name].join(" ") }) }, `and ${number(rest)} more`)];
}
