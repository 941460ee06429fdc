// The latest calls, newest first, with what each changed or why it was refused.

import { badge, empty, h, href, number, urlState } from "./dom.js";
import { link, spansAccounts } from "./model.js";

/**
 * @typedef {object} Call
 * @property {number} number
 * @property {string} time
 * @property {string} account
 * @property {string} region
 * @property {string} name
 * @property {string[]} unmodelled
 * @property {string[]} faults Those that were injected.
 * @property {{verb: string, kind: string, id: string}[]} [changes]
 * @property {number} [more]
 * @property {{code: string, message: string, hint: string | null}} [error]
 */

/** @type {Record<string, (call: Call) => unknown>} */
const SORTS = {
  "changes and refusals": (call) => call.changes || call.error || call.faults.length,
  changes: (call) => call.changes,
  refusals: (call) => call.error,
  "not modelled": (call) => call.unmodelled.length,
  "injected faults": (call) => call.faults.length,
  everything: () => true,
};

const CALLS_KEPT = 1000;

/** As on the server, the most numerous sort of call loses its oldest first. @param {Call[]} calls Oldest first. */
export function latest(calls) {
  const sortOf = (call) => (call.error ? "refusal" : call.changes || call.unmodelled.length || call.faults.length ? "change" : "read");
  const sorts = [...Map.groupBy(calls, sortOf).values()];
  for (let count = calls.length; count > CALLS_KEPT; count--) sorts.reduce((a, b) => (b.length > a.length ? b : a)).shift();
  return sorts.flat().sort((a, b) => a.number - b.number);
}

/** @param {Call} call @returns {import("./search.js").Subject} */
export function subjectOfCall({ name, account, region, error, changes, unmodelled, faults }) {
  const changed = (changes ?? []).flatMap(Object.values);
  const parts = [name, account, region, error && Object.values(error), changed, unmodelled.length > 0 && "not modelled", unmodelled,
    faults.length > 0 && "injected", faults];
  return { text: parts.flat().filter(Boolean).join(" ").toLowerCase(), nouns: name.split(/:|(?=[A-Z][a-z])/).map((word) => word.toLowerCase()) };
}

/** @param {import("./model.js").Model} model @param {Call[]} calls Those that pass the toolbar's filters. */
export function callsView(model, calls) {
  const chosen = Object.hasOwn(SORTS, urlState().sort) ? urlState().sort : Object.keys(SORTS)[0];
  const entry = ([sort, fits]) =>
    h("a", { href: href({ sort }), "aria-current": sort === chosen && "true", "data-key": `sort ${sort}` },
      h("span", {}, sort), h("span.count", {}, number(calls.filter(fits).length)));
  const shown = calls.filter(SORTS[chosen]).reverse();
  const hasAccounts = spansAccounts(calls);
  const table = h("table.list.calls", {},
    h("thead", {}, h("tr", {}, ["Time", "Action", "Region", "Result"].map((text) => h("th", { scope: "col" }, text)))),
    h("tbody", {}, shown.map((call) => row(model, call, hasAccounts))));
  return {
    sidebar: [h("h2", {}, "Latest calls"), Object.entries(SORTS).map(entry)],
    content: shown.length > 0 ? table : none(calls),
  };
}

/** @param {Call[]} others The calls of other sorts. */
function none(others) {
  const { q, scope } = urlState();
  if (!q && !scope && others.length === 0) return empty("No calls yet", "They appear here as clients make them.");
  return empty("No such calls", h("a", { href: href({ q: null, scope: null, sort: "everything" }) }, "Show all calls"));
}

/** @param {import("./model.js").Model} model @param {Call} call @param {boolean} hasAccounts */
function row(model, call, hasAccounts) {
  const [service, action] = call.name.split(":");
  const resource = ({ kind, id }) => {
    const item = model.find(call, kind, id);
    return [" ", item ? link(item) : h("span.muted", {}, id)];
  };
  const changes = [...Map.groupBy(call.changes ?? [], (change) => change.verb)].map(([verb, all]) =>
    h("div", {}, badge(verb, verb === "created" ? "good" : ""), h("span.resources", {}, all.map(resource))));
  return h("tr", { "data-key": call.number },
    h("td.muted", {}, new Date(call.time).toLocaleTimeString("en-GB")),
    h("td", {}, h("span.muted", {}, `${service} `), h("strong", {}, action)),
    h("td.muted", { title: call.account }, call.region, hasAccounts && h("code.id", {}, call.account)),
    h("td", {},
      call.faults.length > 0 && h("div", {}, badge("injected"), " ", call.faults.join(", ")),
      changes,
      call.more > 0 && h("div.muted", {}, `and ${number(call.more)} more`),
      call.error && [badge(call.error.code, "bad"), " ", call.error.message, h("div.muted", {}, call.error.hint)],
      call.unmodelled.length > 0 && h("div", {}, badge("not modelled"), " ", call.unmodelled.join(", "))));
}
