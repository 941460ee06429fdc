// Keeps the page in step with the server and with the URL.

import { callText, callsView, latest } from "./calls.js";
import { api, connectControls, say, showControls } from "./controls.js";
import { detailsView, missingView } from "./details.js";
import { byId, fill, h, href, urlState } from "./dom.js";
import { Model, matcher, ranked, searchText } from "./model.js";
import { networksView } from "./picture.js";
import { answerFor, chosenConnection, onQuestion } from "./reach.js";
import { resourcesView } from "./resources.js";
import { trace } from "./trace.js";

const POLL_MS = 1000;
const LOST = "The server does not answer.";
/** Where the details cover the whole page, as style.css has it. */
const NARROW = matchMedia("(max-width: 860px)");

let model = new Model([]);
/** @type {import("./calls.js").Call[]} */
let calls = [];
/** Which server the page shows, and at which revision. @type {{server?: string, revision?: number, transitions?: number}} */
let shown = {};
/** The key of the resource whose details are open. @type {string | undefined} */
let opened;
/** Which list is on show, and how far each earlier one was scrolled. */
const scrolling = { list: "", offsets: new Map() };
/** While a button is held down, nothing may move under the pointer. */
const pointer = { isDown: false, hasMissedUpdate: false };

function render() {
  const { view, scope, q = "", defaults, open, kind, vpc, sort } = urlState();
  const matches = matcher(q);
  const isInScope = ({ account, region }) => !scope || scope === `${account}/${region}` || (region === "global" && scope.startsWith(account));
  const found = q ? ranked(model.items.filter((item) => matches(() => searchText(item))), q) : model.items;
  const items = found.filter((item) => isInScope(item) && (defaults || view === "networks" || !item.is_pristine));
  const views = new Map([
    ["networks", () => networksView(model, items, answerFor(model, render))],
    ["calls", () => callsView(model, calls.filter((call) => isInScope(call) && matches(() => callText(call))))],
  ]);
  const { sidebar, content } = views.get(view)?.() ?? resourcesView(items, found);
  renderPanes([view, scope, q, kind, vpc, sort].join(), sidebar, content);
  renderChrome(view, scope ?? "", q, Boolean(defaults));
  renderDetails(open);
  renderTrace();
}

/** It is measured on the picture, so it comes after all that can move that. */
function renderTrace() {
  if (urlState().view === "networks") trace(document.querySelector(".picture"), chosenConnection(answerFor(model, render)));
}

/** Each list keeps its own scroll position. @param {string} list @param {import("./dom.js").Child} sidebar @param {import("./dom.js").Child} content */
function renderPanes(list, sidebar, content) {
  const pane = byId("content");
  scrolling.offsets.set(scrolling.list, [pane.scrollLeft, pane.scrollTop]);
  fill(byId("sidebar"), sidebar);
  fill(pane, content);
  if (list !== scrolling.list) pane.scrollTo(...(scrolling.offsets.get(list) ?? [0, 0]));
  scrolling.list = list;
}

/** @param {string} view @param {string} scope @param {string} query @param {boolean} showsDefaults */
function renderChrome(view, scope, query, showsDefaults) {
  for (const tab of document.querySelectorAll("[data-view]")) {
    tab.href = href({ view: tab.dataset.view, open: null });
    tab.setAttribute("aria-current", String(tab.dataset.view === view));
  }
  const used = model.items.filter((item) => item.region !== "global").map((item) => item.scope);
  const option = (value) => h("option", { value, "data-key": value }, value.replace("/", " · ") || "All accounts and regions");
  fill(byId("scope"), [...new Set(["", scope, ...used])].sort().map(option));
  if (byId("scope").value !== scope) byId("scope").value = scope;
  if (document.activeElement !== byId("search")) byId("search").value = query;
  byId("defaults").checked = showsDefaults;
  fill(byId("defaults-label"), "Show defaults ", h("span.count", {}, model.items.filter((item) => item.is_pristine).length));
}

/** Focus follows the pane: into it when it opens, and back to the resource's link when it closes. @param {string | undefined} key */
function renderDetails(key) {
  const pane = byId("details");
  pane.hidden = !key;
  for (const covered of document.querySelectorAll("header, .toolbar, #sidebar, #content")) covered.inert = Boolean(key) && NARROW.matches;
  if (key) fill(pane, model.byKey.has(key) ? detailsView(model, model.byKey.get(key)) : missingView(key));
  if (key === opened) return;
  if (key) pane.scrollTop = 0;
  (key ? pane : [...byId("content").querySelectorAll("a")].find((link) => link.dataset.key === opened))?.focus();
  opened = key;
}

async function refresh() {
  const lastNumber = () => calls.at(-1)?.number ?? 0;
  const { server, revision, transitions, calls: news } = await api(`calls.json?after=${lastNumber()}`);
  if (shown.server && server !== shown.server) {
    say("The server has restarted.");
    calls = [];
    shown = {};
    return refresh();
  }
  const known = lastNumber();
  calls = latest([...calls, ...news.filter((call) => call.number > known)]);
  const isStale = revision !== shown.revision || transitions !== shown.transitions;
  if (isStale) [model] = await Promise.all([api("resources.json").then((items) => new Model(items)), showControls()]);
  shown = { server, revision, transitions };
  if (!isStale && !(news.length > 0 && urlState().view === "calls")) return;
  if (pointer.isDown) pointer.hasMissedUpdate = true;
  else render();
}

/** The click comes after this event, so the update waits for one more turn. */
function onPointerUp() {
  if (pointer.hasMissedUpdate) setTimeout(render);
  Object.assign(pointer, { isDown: false, hasMissedUpdate: false });
}

/** A large state is fetched less often, so that the page never takes more than a fraction of anyone's time. */
async function poll() {
  const start = performance.now();
  try {
    await refresh();
    if (byId("status").textContent === LOST) say("");
  } catch {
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
  if (event.key === "Escape" && urlState().open) {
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
addEventListener("submit", onQuestion);
addEventListener("resize", renderTrace);
NARROW.addEventListener("change", render);
document.querySelector(".panes").addEventListener("pointerdown", (event) => (pointer.isDown = event.button === 0));
for (const type of ["pointerup", "pointercancel", "blur"]) addEventListener(type, onPointerUp);
connectControls(refresh);
poll();
