// Asks the server whether one thing can connect to another, and shows the answer with the picture.

import { api } from "./api.js";
import { badge, h, href, truncated, urlState } from "./dom.js";
import { link, typeName } from "./model.js";

/**
 * @typedef {{kind: string, id: string, name: string | null, account: string, region: string}} Resource
 * @typedef {{way: "request" | "reply", resource: Resource, subnet: string | null, verdict: string, text: string}} Hop
 * @typedef {{from: string, to: string, verdict: string, ports: string, hops: Hop[]}} Connection
 * @typedef {{message: string, name?: string, choices?: {resource: Resource, text: string}[]}} Refusal
 * @typedef {{connections?: Connection[], exposed?: Record<string, any>[], error?: Refusal}} Answer
 */

const MOST_ROWS = 30;
/** By verdict, the gravest first. */
const TONES = { blocked: "bad", unknown: "", open: "good" };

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
    const rank = ({ verdict }) => Object.keys(TONES).indexOf(verdict);
    answer.connections?.sort((a, b) => rank(a) - rank(b));
    question.answer = answer;
    onAnswer();
  };
  if (query) api(`reach.json?${query}`).then(keep, (error) => keep({ error: error.cause ?? error }));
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

/** What goes between the question and the picture: the verdicts, and all that stands in the way.
 * @param {import("./model.js").Model} model @param {Answer} answer */
export function answerView(model, answer) {
  const connection = chosenConnection(answer);
  const { port } = urlState();
  const pair = (it, index) =>
    h("li", { "aria-current": it === connection && "true" }, badge(it.verdict, TONES[it.verdict]), " ",
      h("a", { href: href({ pair: String(index), vpc: null }) }, `${it.from} → ${it.to}`), " ", h("code", {}, it.ports),
      answer.connections.length > 1 && h("span.muted", {}, ` ${zones(model, it)}`));
  const exposure = answer.exposed?.length > 0 ? "Exposed to the internet" : "Nothing is exposed to the internet";
  return h("section.answer", { "aria-live": "polite" },
    answer.error && refusalView(answer.error),
    answer.exposed && h("p", {}, exposure, port && ` on ${port}`, answer.exposed.length > 0 ? ":" : ".",
      port && [" ", h("a", { href: href({ port: null }) }, "Ask about every port")]),
    answer.exposed && h("ul", {}, truncated(answer.exposed, MOST_ROWS, "exposed", (it) => exposureView(model, it))),
    answer.connections && h("ul.pairs", {}, truncated(answer.connections, MOST_ROWS, "pairs", pair)),
    connection && connection.verdict !== "open" && hopsView(model, connection, (hop) => hop.verdict !== "open"));
}

/** These tell apart the pairs of ends that have one name, as a service's tasks do.
 * @param {import("./model.js").Model} model @param {Connection} connection */
function zones(model, { hops }) {
  const subnets = hops.filter((hop) => hop.way === "request").flatMap((hop) => model.byId.get(hop.subnet)?.[0] ?? []);
  return [...new Set(subnets.map((subnet) => subnet.details.AvailabilityZone))].join(" → ");
}

/** The whole path, which goes beside the picture. @param {import("./model.js").Model} model @param {Connection} connection */
export function waysView(model, connection) {
  const way = (heading, name) =>
    connection.hops.some((hop) => hop.way === name) && h("div", {}, h("h3", {}, heading), hopsView(model, connection, (hop) => hop.way === name));
  return h("div.ways", {}, way("Request", "request"), way("Reply", "reply"));
}

/** A hop has the same number in each list, and in the picture.
 * @param {import("./model.js").Model} model @param {Connection} connection @param {(hop: Hop) => boolean} isShown */
function hopsView(model, connection, isShown) {
  const item = (hop, index) =>
    h(`li.${hop.verdict}`, { value: String(index + 1) }, h("span.type", {}, typeName(hop.resource.kind)), " ", named(model, hop.resource), " ", hop.text);
  return h("ol.hops", {}, connection.hops.map((hop, index) => isShown(hop) && item(hop, index)));
}

/** @param {Refusal} refusal */
function refusalView({ message, name, choices }) {
  if (!choices) return h("p.refusal", {}, message);
  const end = urlState().from === name ? "from" : "to";
  const choice = ({ resource, text }) =>
    h("a.chip", { href: href({ [end]: text }) }, h("small", {}, `${typeName(resource.kind)} · ${resource.region}`), text.startsWith("arn:") ? text : name);
  return [h("p", {}, `Several resources are called “${name}”. Which is meant?`), h("div.chips.choices", {}, choices.map(choice))];
}

/** @param {import("./model.js").Model} model @param {Resource} resource */
function named(model, resource) {
  const item = model.find(resource, resource.kind, resource.id);
  return item ? link(item) : resource.id;
}

/** @param {import("./model.js").Model} model @param {Record<string, any>} exposure */
function exposureView(model, { resource, verdict, ports, from, except, through }) {
  return h("li", {}, badge(verdict, TONES[verdict]), " ", h("span.muted", {}, typeName(resource.kind)), " ",
    h("a", { href: href({ to: `${resource.kind}:${resource.id}`, vpc: null }) }, resource.name ?? resource.id), " ",
    h("code", {}, ports.map((range) => range.text).join(", ")), ` from ${from.join(", ")}`,
    except.length > 0 && ` but ${except.join(", ")}`, through && [" through ", named(model, through)]);
}
