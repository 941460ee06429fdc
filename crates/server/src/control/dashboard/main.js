// Keeps the page in step with the server and with the URL.

import { callsView } from "./calls.js";
import { api, connectControls, say, showRecorder } from "./controls.js";
import { detailsView } from "./details.js";
import { byId, fill, h, href, place } from "./dom.js";
import { Model, matcher, searchText } from "./model.js";
import { networksView } from "./picture.js";
import { resourcesView } from "./resources.js";

const POLL_MS = 1000;
const CALLS_KEPT = 1000;
const LOST = "The server does not answer.";

let model = new Model([]);
/** @type {import("./calls.js").Call[]} */
let calls = [];
/** @type {number | undefined} */
let revision;
/** The key of the resource whose details are open. @type {string | undefined} */
let opened;

function render() {
  const { view, scope, q = "", defaults, open } = place();
  const matches = matcher(q);
  const isInScope = ({ account, region }) => !scope || scope === `${account}/${region}` || (region === "global" && scope.startsWith(account));
  const items = model.items.filter((item) => isInScope(item) && (defaults || view === "networks" || !item.is_pristine) && matches(() => searchText(item)));
  const views = new Map([
    ["networks", () => networksView(model, items)],
    ["calls", () => callsView(model, calls.filter((call) => isInScope(call) && matches(() => JSON.stringify(call).toLowerCase())))],
  ]);
  const { sidebar, content } = views.get(view)?.() ?? resourcesView(items);
  fill(byId("sidebar"), sidebar);
  fill(byId("content"), content);
  renderChrome(view, scope ?? "", q, Boolean(defaults));
  renderDetails(model.byKey.get(open));
}

/** @param {string} view @param {string} scope @param {string} query @param {boolean} showsDefaults */
function renderChrome(view, scope, query, showsDefaults) {
  for (const tab of document.querySelectorAll("[data-view]")) {
    tab.href = href({ view: tab.dataset.view, open: null });
    tab.setAttribute("aria-current", String(tab.dataset.view === view));
  }
  const scopes = [...new Set(model.items.filter((item) => item.region !== "global").map((item) => item.scope))].sort();
  if (byId("scope").dataset.scopes !== scopes.join()) {
    byId("scope").dataset.scopes = scopes.join();
    fill(byId("scope"), new Option("All accounts and regions", ""), scopes.map((it) => new Option(it.replace("/", " · "), it)));
  }
  byId("scope").value = scope;
  if (document.activeElement !== byId("search")) byId("search").value = query;
  byId("defaults").checked = showsDefaults;
  fill(byId("defaults-label"), "Show defaults ", h("span.count", {}, model.items.filter((item) => item.is_pristine).length));
}

/** Focus follows the pane: into it when it opens, and back to the resource's link when it closes. */
function renderDetails(item) {
  const pane = byId("details");
  pane.hidden = !item;
  if (item) fill(pane, detailsView(model, item));
  if (item?.key === opened) return;
  if (item) pane.scrollTop = 0;
  (item ? pane : [...byId("content").querySelectorAll("a")].find((link) => link.dataset.key === opened))?.focus();
  opened = item?.key;
}

async function refresh() {
  const news = await api(`calls.json?after=${calls.at(-1)?.number ?? 0}`);
  const isStale = news.revision !== revision;
  const known = calls.at(-1)?.number ?? 0;
  calls = [...calls, ...news.calls.filter((call) => call.number > known)].slice(-CALLS_KEPT);
  if (isStale) [model] = await Promise.all([api("resources.json").then((items) => new Model(items)), showRecorder()]);
  revision = news.revision;
  if (isStale || (news.calls.length > 0 && place().view === "calls")) render();
}

/** A large state is fetched less often, so that the page never takes more than a fraction of anyone's time. */
async function poll() {
  const start = performance.now();
  try {
    await refresh();
    if (byId("status").textContent === LOST) say("");
  } catch {
    // The next server to answer may be another one.
    [calls, revision] = [[], undefined];
    say(LOST, true);
  }
  setTimeout(poll, POLL_MS + 4 * (performance.now() - start));
}

/** @param {Record<string, string | null>} changes */
function refine(changes) {
  history.replaceState(null, "", href({ ...changes, rows: null }));
  render();
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const isTyping = event.target.matches("input:not([type=checkbox]), select");
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const list = event.target.closest("#sidebar, .list");
  if (event.key === "Escape" && place().open) {
    location.hash = href({ open: null });
  } else if (event.key === "/" && !isTyping) {
    byId("search").select();
    byId("search").focus();
  } else if (step === 1 && event.target === byId("search")) {
    byId("content").querySelector("a")?.focus();
  } else if (step && list) {
    const links = [...list.querySelectorAll("a")];
    links[links.indexOf(event.target) + step]?.focus();
  } else {
    return;
  }
  event.preventDefault();
}

byId("search").addEventListener("input", (event) => refine({ q: event.target.value }));
byId("scope").addEventListener("change", (event) => refine({ scope: event.target.value, vpc: null }));
byId("defaults").addEventListener("change", (event) => refine({ defaults: event.target.checked ? "1" : null }));
addEventListener("hashchange", render);
addEventListener("keydown", onKey);
connectControls(refresh);
poll();
