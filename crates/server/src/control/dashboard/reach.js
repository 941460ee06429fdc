// Asks the server whether one thing can connect to another, and lists the answer under the picture.

import { api } from "./controls.js";
import { h, href, truncated, urlState } from "./dom.js";
import { link } from "./model.js";

/**
 * @typedef {{kind: string, id: string, name: string | null, account: string, region: string}} Resource
 * @typedef {{way: "request" | "reply", resource: Resource, subnet: string | null, verdict: string, text: string}} Hop
 * @typedef {{from: string, to: string, verdict: string, ports: string, hops: Hop[]}} Connection
 * @typedef {{connections?: Connection[], exposed?: Record<string, any>[], error?: string}} Answer
 */

const MOST_ROWS = 30;
const TONES = { open: "good", blocked: "bad", unknown: "" };

/** The latest question, the model that it was about, and the answer once it has come. */
let asked = { query: "", model: undefined, answer: {} };

/** The answer to the URL's question, as far as it is known. @param {import("./model.js").Model} model
 * @param {() => void} onAnswer @returns {Answer} */
export function answerFor(model, onAnswer) {
  const { from, to = "", port = "" } = urlState();
  const query = from ? String(new URLSearchParams({ from, to, port })) : "";
  if (query === asked.query && model === asked.model) return asked.answer;
  const question = { query, model, answer: query === asked.query ? asked.answer : {} };
  asked = question;
  const keep = (answer) => {
    question.answer = answer;
    onAnswer();
  };
  if (query) api(`reach.json?${query}`).then(keep, (error) => keep({ error: error.message }));
  return question.answer;
}

/** @param {Answer} answer @returns {Connection | undefined} */
export const chosenConnection = ({ connections }) => connections?.[urlState().pair ?? 0];

export function questionForm() {
  const field = (name, label, placeholder) => h("label", {}, label, h("input", { name, placeholder, value: urlState()[name] }));
  return h("form.question", { id: "question", "data-key": `question ${urlState().from} ${urlState().to} ${urlState().port}` },
    field("from", "From", "name, ID, tag, block or internet"), field("to", "To", "empty for all that is exposed"),
    field("port", "Port", "any"), h("button", {}, "Trace"));
}

/** @param {SubmitEvent} event */
export function onQuestion(event) {
  if (event.target.id !== "question") return;
  event.preventDefault();
  location.hash = href({ ...Object.fromEntries(new FormData(event.target)), pair: null, vpc: null });
}

/** @param {import("./model.js").Model} model @param {Answer} answer */
export function answerView(model, answer) {
  const connection = chosenConnection(answer);
  const pair = (it, index) =>
    h("li", { "aria-current": it === connection && "true" }, badge(it.verdict), " ",
      h("a", { href: href({ pair: String(index) }) }, `${it.from} → ${it.to}`), " ", h("code", {}, it.ports));
  const hops = (way) => h("ol.hops", {}, connection.hops.filter((hop) => hop.way === way).map((hop) => hopView(model, hop)));
  return h("section.answer", {},
    answer.error && h("p.refusal", {}, answer.error),
    answer.exposed?.length === 0 && h("p", {}, "Nothing is exposed to the internet."),
    answer.exposed && h("ul", {}, truncated(answer.exposed, MOST_ROWS, "exposed", (it) => exposureView(model, it))),
    answer.connections && h("ul", {}, truncated(answer.connections, MOST_ROWS, "pairs", pair)),
    connection && h("div.ways", {}, h("div", {}, h("h3", {}, "Request"), hops("request")), h("div", {}, h("h3", {}, "Reply"), hops("reply"))));
}

/** @param {string} verdict */
const badge = (verdict) => h(`span.badge.${TONES[verdict]}`, {}, verdict);

/** @param {import("./model.js").Model} model @param {Resource} resource */
function named(model, resource) {
  const item = model.find(resource, resource.kind, resource.id);
  return item ? link(item) : resource.id;
}

/** @param {import("./model.js").Model} model @param {Hop} hop */
const hopView = (model, hop) => h(`li.${hop.verdict}`, {}, named(model, hop.resource), " ", hop.text);

/** @param {import("./model.js").Model} model @param {Record<string, any>} exposure */
function exposureView(model, { resource, verdict, ports, from, through }) {
  return h("li", {}, badge(verdict), " ", h("a", { href: href({ to: resource.id }) }, resource.name ?? resource.id), " ",
    h("code", {}, ports.map((range) => range.text).join(", ")), ` from ${from.join(", ")}`, through && [" through ", named(model, through)]);
}
