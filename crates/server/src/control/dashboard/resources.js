// The table of resources, and the list of types beside it.

import { ENDPOINT } from "./api.js";
import { badge, counted, empty, h, href, number, urlState } from "./dom.js";
import { label, link, spansAccounts, typeName } from "./model.js";
import { status, summary } from "./summary.js";

const PAGE = 200;

/**
 * @param {import("./model.js").Item[]} items Those that pass the toolbar's filters.
 * @param {import("./model.js").Item[]} found Those that the search finds, whatever the other filters are.
 */
export function resourcesView(items, found) {
  const { kind, rows } = urlState();
  const chosen = kind ? items.filter((item) => item.kind === kind) : items;
  return { sidebar: types(items, kind), content: chosen.length > 0 ? table(chosen, Number(rows) || PAGE) : nothing(found) };
}

/** Says which filters stand in the way, with a link past them. @param {import("./model.js").Item[]} found */
function nothing(found) {
  const { kind, scope, q } = urlState();
  const own = found.filter((item) => !item.is_pristine);
  const hidden = own.length > 0 || !(kind || scope || q) ? own : found;
  if (hidden.length > 0) {
    const filters = [kind && `the type ${typeName(kind)}`, scope && `the region ${scope}`, hidden !== own && "hidden defaults"];
    const all = href({ kind: null, scope: null, ...(hidden !== own && { defaults: "1" }) });
    return empty("Hidden by filters", `In the way: ${filters.filter(Boolean).join(", ")}. `, h("a", { href: all }, `Show ${number(hidden.length)} more`));
  }
  const advice = q?.includes("=") && "A tag has to fit as a whole, unless it ends in a *. ";
  if (q) return empty("No match", `No resource matches “${q}”. `, advice, h("a", { href: href({ q: null }) }, "Clear the search"));
  return empty("Nothing here", "Point a client at this server with ", h("code", {}, `AWS_ENDPOINT_URL=${ENDPOINT}`), ".");
}

/** @param {import("./model.js").Item[]} items @param {string | undefined} chosen */
function types(items, chosen) {
  const entry = (kind, text, count) =>
    h("a", { href: href({ kind, rows: null }), "aria-current": kind === (chosen ?? null) && "true", "data-key": `kind ${kind}` },
      h("span", {}, text), h("span.count", {}, number(count)));
  const byKind = Map.groupBy(items, (item) => item.kind);
  if (chosen && !byKind.has(chosen)) byKind.set(chosen, []);
  const kinds = [...byKind].sort(([a], [b]) => a.localeCompare(b));
  const services = [...Map.groupBy(kinds, ([kind]) => kind.split(":")[0])];
  return [
    entry(null, "everything", items.length),
    services.map(([service, own]) => [h("h2", { "data-key": service }, service), own.map(([kind, all]) => entry(kind, typeName(kind), all.length))]),
  ];
}

/** @param {import("./model.js").Item[]} items @param {number} limit */
function table(items, limit) {
  const { open } = urlState();
  const hasScopes = items.some((item) => item.scope !== items[0].scope);
  const hasAccounts = spansAccounts(items);
  const row = (item) => {
    const [type, facts, below] = [typeName(item.kind), summary(item), item.address ?? (item.name && item.id)];
    const place = hasScopes ? [item.region, hasAccounts && item.account] : [];
    // A narrow table has the type and the place under the name.
    return h(`tr.${item.standing}.${item.key === open ? "open" : ""}`, { "data-key": item.key },
      h("td.name", { title: [label(item), below].filter(Boolean).join("\n") },
        link(item, /-[0-9a-f]{17}$/.test(label(item)) ? "a.bare" : "a.name"), below && h(`code.id.${item.address ? "address" : ""}`, {}, below),
        h("small.muted", {}, [type, ...place].filter(Boolean).join(" · "))),
      h("td.type.muted", {}, h("div", {}, type)),
      h("td.summary", { title: facts }, h("div", {}, facts)),
      hasScopes && h("td.region.muted", { title: item.account }, item.region, hasAccounts && h("code.id", {}, item.account)),
      h("td.state", {}, item.faults.length > 0 ? badge(counted(item.faults.length, "fault"), "bad") : stateBadge(status(item))));
  };
  const headings = ["Name", "Type", "Summary", hasScopes && "Region", "State"].filter(Boolean);
  return [
    h("table.list.items", {},
      h("thead", {}, h("tr", {}, headings.map((text) => h(`th.${text.toLowerCase()}`, { scope: "col" }, text)))),
      h("tbody", {}, items.slice(0, limit).map(row))),
    items.length > limit &&
      h("p.more", {}, `${number(limit)} of ${number(items.length)}. `, h("a", { href: href({ rows: String(limit + PAGE) }) }, "Show more")),
  ];
}

/** @param {string | undefined} state */
export function stateBadge(state) {
  if (typeof state !== "string") return null;
  const tone = /^(available|running|active|in-use|attached|associated|enabled|completed|create-complete|issued|deployed|ok)$/i.test(state) ? "good" : /fail|fault|blackhole|reject|alarm/i.test(state) ? "bad" : "";
  return badge(state.replaceAll("_", " ").toLowerCase(), tone);
}
