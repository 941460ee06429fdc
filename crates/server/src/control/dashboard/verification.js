// What `verify --keep` has found: its checks, and each fault with the resources that it is about.

import { badge, counted, h, truncated } from "./dom.js";
import { link } from "./model.js";

/**
 * @typedef {{position: string | null, address: string | null}} Place
 * @typedef {{message: string, code: string | null, hint: string | null, places: Place[]}} Fault
 * @typedef {{name: string, verdict: string, summary: string, details: string[]}} Check
 * @typedef {object} Verification
 * @property {string} stack
 * @property {string} verdict
 * @property {Check[]} checks
 * @property {Fault[]} faults
 * @property {Record<string, string>} addresses By the key of each resource.
 */

const MOST_FAULTS = 100;
const MOST_PLACES = 20;
const TONES = { passed: "good", failed: "bad", "could-not-run": "bad" };

/** @param {string} verdict */
const verdictBadge = (verdict) => badge(verdict.replaceAll("-", " "), TONES[verdict]);

/** @param {import("./model.js").Model} model */
export function verdictView(model) {
  const { stack, verdict, checks, faults } = model.verification;
  const check = (it) => h("li", {}, verdictBadge(it.verdict), " ", h("strong", {}, it.name), ` ${it.summary}`, it.details.length > 0 && h("pre", {}, it.details.join("\n")));
  const content = h("div.verdict", {},
    h("h2", {}, stack, " ", verdictBadge(verdict)),
    h("h3", {}, faults.length > 0 ? counted(faults.length, "fault") : "No faults"),
    truncated(faults, MOST_FAULTS, "faults", (fault) => faultView(model, fault)),
    h("h3", {}, "Checks"),
    h("ul", {}, checks.map(check)),
    h("p.muted", {}, "The resources are as the stack was applied. One that AWS refuses may be among them, since the run goes on past a fault."));
  return { sidebar: null, content };
}

/** @param {import("./model.js").Model} model @param {Fault} fault */
export function faultView(model, fault) {
  const place = ({ position, address }) => {
    const [item] = model.byAddress.get(address) ?? [];
    return h("div", {}, h("code", {}, item ? link(item, "a", address) : address), " ", h("span.muted", {}, position));
  };
  return h("article.fault", {},
    truncated(fault.places, MOST_PLACES, `places-${model.verification.faults.indexOf(fault)}`, place),
    h("p", {}, fault.code && [badge(fault.code, "bad"), " "], fault.message),
    fault.hint && h("p.muted", {}, fault.hint));
}
