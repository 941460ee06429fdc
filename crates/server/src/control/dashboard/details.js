// One resource: its tags, its neighbours, and all that its Describe action shows.

import { h, href, truncated } from "./dom.js";
import { label, link, typeName } from "./model.js";
import { stateBadge } from "./resources.js";
import { status } from "./summary.js";
import { faultView } from "./verification.js";

const MOST_NEIGHBOURS = 60;
const SHOWN_AS_TAGS = ["Tags", "TagList", "TagSet", "tags"];

/** @param {import("./model.js").Model} model @param {import("./model.js").Item} item */
export function detailsView(model, item) {
  const section = (heading, content) => content && [h("h3", {}, heading), content];
  const members = Object.entries(item.details).filter(([name]) => !SHOWN_AS_TAGS.includes(name));
  return [
    close(),
    h("p.muted", {}, `${typeName(item.kind)} · ${item.region} · ${item.account}`),
    h("h2", {}, label(item), " ", stateBadge(status(item))),
    item.name && h("code.id", {}, item.id),
    item.kind === "ec2:vpc" && h("p", {}, h("a", { href: href({ view: "networks", vpc: item.key, open: null }) }, "See its picture")),
    section("Terraform address", item.address && h("code.address", {}, item.address)),
    section("Faults", item.faults.length > 0 && item.faults.map((fault) => faultView(model, fault))),
    section("Tags", pairs(Object.entries(item.tags), (text) => text)),
    section("Uses", neighbours("uses", model.targets(item))),
    section("Used by", neighbours("used-by", item.referrers)),
    section("Attributes", pairs(members.filter(isWorthShowing), (json) => value(model, item, json))),
  ];
}

/** For a link to a resource that is not there. @param {string} key */
export function missingView(key) {
  const id = key.split("/").slice(3).join("/") || key;
  return [
    close(),
    h("h2", {}, id),
    h("p.muted", {}, "This resource does not exist. It may have been deleted, or the server reset."),
    h("p", {}, h("a", { href: href({ view: "calls", q: id, sort: null, scope: null, open: null }) }, "Look for it in the calls")),
  ];
}

const close = () => h("a.close", { href: href({ open: null }), "aria-label": "Close details", title: "Close (Esc)" }, "×");

/** @param {[string, any]} member */
const isWorthShowing = ([, json]) => typeof json !== "object" || Object.keys(json ?? {}).length > 0;

/** @param {[string, any][]} entries @param {(json: any) => import("./dom.js").Child} show */
function pairs(entries, show) {
  const pair = ([name, json]) => h(`div.${typeof json === "object" ? "nested" : ""}`, { "data-key": name }, h("dt", {}, name), h("dd", {}, show(json)));
  return entries.length > 0 && h("dl", {}, entries.map(pair));
}

/** @param {import("./model.js").Model} model @param {import("./model.js").Item} owner @param {any} json */
function value(model, owner, json) {
  const show = (inner) => value(model, owner, inner);
  if (Array.isArray(json)) return h("ul", {}, json.map((inner) => h("li", {}, show(inner))));
  if (typeof json === "object") return pairs(Object.entries(json).filter(isWorthShowing), show);
  const target = typeof json === "string" && model.named(owner, json);
  return target && target !== owner ? link(target, "a", json) : String(json);
}

/** @param {string} name @param {import("./model.js").Item[]} items */
function neighbours(name, items) {
  const chip = (item) => link(item, "a.chip", h("small", {}, typeName(item.kind)), label(item));
  return items.length > 0 && h("div.chips", {}, truncated(items, MOST_NEIGHBOURS, name, chip));
}
