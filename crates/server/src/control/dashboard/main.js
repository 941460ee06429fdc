// Keeps the page in step with the server and with the URL.

import { DEPLOYMENT, api } from "./api.js";
import { callsView, latest, subjectOfCall } from "./calls.js";
import { connectControls, say, showControls } from "./controls.js";
import { detailsView, missingView } from "./details.js";
import { badge, byId, fill, h, href, number, urlState } from "./dom.js";
import { Model } from "./model.js";
import { networksView } from "./picture.js";
import { answerFor, chosenConnection, onQuestion } from "./reach.js";
import { resourcesView } from "./resources.js";
import { inPlace } from "./scrolling.js";
import { matcher, ranked, subjectOf } from "./search.js";
import { trace } from "./trace.js";
import { verdictView } from "./verification.js";

const POLL_MS = 1000;
/** Where the details cover the whole page, as style.css has it. */
const NARROW = matchMedia("(max-width: 860px)");

let model = new Model([]);
/** @type {import("./calls.js").Call[]} */
let calls = [];
/** Which server the page shows, and at which revision. @type {{server?: string, revision?: number, transitions?: number}} */
let shown = {};
/** The key of the resource whose details are open. @type {string | undefined} */
let opened;
/** Why the latest poll has failed. @type {string | undefined} */
let trouble;
/** While a button is held down, nothing may move under the pointer. */
const pointer = { isDown: false, hasMissedUpdate: false };

function render() {
  const { view, scope, q = "", defaults, open, kind, vpc, sort, from, to, port } = urlState();
  const matches = matcher(q);
  const isInScope = ({ account, region }) => !scope || scope === `${account}/${region}` || (region === "global" && scope.startsWith(account));
  const found = q ? ranked(model.items.filter((item) => matches(subjectOf(item))), q) : model.items;
  const items = found.filter((item) => isInScope(item) && (defaults || view === "networks" || !item.is_pristine));
  const views = new Map([
    ["networks", () => networksView(model, items, answerFor(model, render))],
    ["calls", () => callsView(model, calls.filter((call) => isInScope(call) && (!q || matches(subjectOfCall(call)))))],
    ["verdict", () => (model.verification ? verdictView(model) : null)],
  ]);
  const { sidebar, content } = views.get(view)?.() ?? resourcesView(items, found);
  const previous = opened;
  renderChrome(view, scope ?? "", q, Boolean(defaults));
  renderDetails(open);
  inPlace(byId("sidebar"), [view, scope, q].join(), () => fill(byId("sidebar"), sidebar));
  inPlace(byId("content"), [view, scope, q, defaults, kind, vpc, sort, from, to, port].join(), () => fill(byId("content"), content));
  moveFocus(previous);
  renderTrace();
}

/** It is measured on the picture, so it comes after all that can move that. */
function renderTrace() {
  if (urlState().view === "networks") trace(document.querySelector(".picture"), chosenConnection(answerFor(model, render)));
}

/** @param {string} view @param {string} scope @param {string} query @param {boolean} showsDefaults */
function renderChrome(view, scope, query, showsDefaults) {
  for (const tab of document.querySelectorAll("[data-view]")) {
    tab.href = href({ view: tab.dataset.view, open: null });
    tab.setAttribute("aria-current", String(tab.dataset.view === view));
  }
  const faults = model.verification?.faults.length;
  byId("verdict").hidden = !model.verification;
  fill(byId("verdict"), "Faults ", badge(number(faults ?? 0), faults ? "bad" : ""));
  const owner = DEPLOYMENT ? `deployment ${DEPLOYMENT}` : model.verification && `stack ${model.verification.stack}`;
  fill(byId("owner"), owner);
  document.title = owner ? `${owner} · Mocklord` : "Mocklord";
  const used = model.items.filter((item) => item.region !== "global").map((item) => item.scope);
  const option = (value) => h("option", { value, "data-key": value }, value.replace("/", " · ") || "All accounts and regions");
  fill(byId("scope"), [...new Set(["", scope, ...used])].sort().map(option));
  if (byId("scope").value !== scope) byId("scope").value = scope;
  if (document.activeElement !== byId("search")) byId("search").value = query;
  byId("defaults").checked = showsDefaults;
  fill(byId("defaults-label"), "Show defaults ", h("span.count", {}, model.items.filter((item) => item.is_pristine).length));
}

/** @param {string | undefined} key */
function renderDetails(key) {
  const pane = byId("details");
  for (const covered of document.querySelectorAll("header, .toolbar, #sidebar, #content")) covered.inert = Boolean(key) && NARROW.matches;
  inPlace(pane, key ?? "", () => {
    pane.hidden = !key;
    if (key) fill(pane, model.byKey.has(key) ? detailsView(model, model.byKey.get(key)) : missingView(key));
  });
  opened = key;
}

/** Focus follows the details: into them when they open, and back to the resource's link when they close.
 * @param {string | undefined} previous The key of those that were open. */
function moveFocus(previous) {
  if (opened === previous) return;
  const target = opened ? byId("details") : [...byId("content").querySelectorAll("a")].find((link) => link.dataset.key === previous);
  target?.focus({ preventScroll: true });
}

async function refresh() {
  const lastNumber = () => calls.at(-1)?.number ?? 0;
  const { server, revision, transitions, calls: news } = await api(`calls.json?after=${lastNumber()}`);
  if (shown.server && server !== shown.server) {
    say(DEPLOYMENT ? `The deployment ${DEPLOYMENT} has been built anew, or its server has restarted.` : "The server has restarted.");
    calls = [];
    shown = {};
    return refresh();
  }
  const known = lastNumber();
  calls = latest([...calls, ...news.filter((call) => call.number > known)]);
  const isStale = revision !== shown.revision || transitions !== shown.transitions;
  if (isStale) {
    const verification = shown.server ? model.verification : api("verification.json");
    const [items, found] = await Promise.all([api("resources.json"), verification, showControls()]);
    model = new Model(items, found);
  }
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
    if (byId("status").textContent === trouble) say("");
    document.body.classList.remove("gone");
  } catch (error) {
    onTrouble(error);
  }
  setTimeout(poll, POLL_MS + 4 * (performance.now() - start));
}

/** A server that does not answer may still have its resources. A deployment that it no longer has does not. @param {Error} error */
function onTrouble({ message, cause }) {
  const isGone = cause?.code === "NoSuchDeployment";
  trouble = isGone ? `The deployment ${DEPLOYMENT} has been deleted, or has expired.` : cause ? message : "The server does not answer.";
  say(trouble, true);
  document.body.classList.toggle("gone", isGone);
}

/** @param {Record<string, string | null>} changes */
function refine(changes) {
  history.replaceState(null, "", href({ ...changes, rows: null }));
  render();
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (byId("confirmation").open) return;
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
