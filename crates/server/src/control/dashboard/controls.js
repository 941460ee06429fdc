// The recorder, checkpoint, seed and reset controls. Each says what it would undo, and asks first.

import { byId, fill, h, number } from "./dom.js";

/**
 * @typedef {{count: number, examples: string[]}} Affected
 * @typedef {{deleted: Affected, changed: Affected}} Preview
 */

/**
 * Calls a control route, and throws what it says if it refuses.
 * @param {string} route
 * @param {RequestInit} [options]
 */
export async function api(route, options) {
  const reply = await fetch(new URL(route, import.meta.url), options);
  const json = await reply.json();
  if (!reply.ok) throw new Error((json.error.line ? `Line ${json.error.line}: ` : "") + json.error.message);
  return json;
}

/** @param {string} route @param {BodyInit} [body] */
const post = (route, body) => api(route, { method: "POST", body });

/** @param {string} text @param {boolean} [isBad] */
export function say(text, isBad = false) {
  Object.assign(byId("status"), { textContent: text, className: isBad ? "bad" : "" });
}

export async function showControls() {
  const [{ recording, staged, seed }, { checkpoints }] = await Promise.all([api("recorder/status"), api("checkpoints")]);
  byId("record").setAttribute("aria-pressed", String(recording));
  fill(byId("record"), recording ? "Recording" : "Not recording");
  byId("staged").hidden = !staged;
  byId("seed").elements.a.placeholder = seed;
  const row = (name) =>
    h("li", { "data-key": name }, h("span", {}, name),
      h("button", { name: "restore", value: name, "aria-label": `Restore ${name}` }, "Restore"),
      h("button.danger", { name: "forget", value: name, "aria-label": `Delete ${name}` }, "Delete"));
  fill(byId("saved"), checkpoints.map(row), checkpoints.length === 0 && h("li.muted", {}, "A checkpoint keeps the whole state under a name."));
}

/** @param {number} count @param {string} noun */
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** A paragraph that names resources, or nothing if there are none. @param {string} start @param {Affected} affected */
function listed(start, { count, examples }) {
  const rest = count > examples.length ? [`and ${number(count - examples.length)} more`] : [];
  return count > 0 ? `${start} ${counted(count, "resource")}:\n${[...examples, ...rest].join("\n")}\n\n` : "";
}

/** Whether to go on, which needs no question if nothing would be lost. @param {string} step @param {Preview} preview */
function mayUndo(step, { deleted, changed }) {
  const losses = listed(`${step} deletes`, deleted) + listed(`${step} changes`, changed);
  return !losses || confirm(`${losses}Go on?`);
}

/** @param {{applied: number, warnings: string[], refused: {line: number, message: string}[]}} report */
function summary({ applied, warnings, refused }) {
  const [first] = refused;
  const passedOver = first && `Passed over ${counted(refused.length, "line")}, starting with line ${first.line}: ${first.message}`;
  return [`Replayed ${counted(applied, "change")}.`, passedOver, ...warnings].filter(Boolean).join("\n");
}

/** What a replay could do about a reset. */
async function wayBack() {
  const preview = byId("staged").hidden && (await post("preview/replay").catch(() => null));
  if (!preview) return "Replay cannot bring them back.";
  const losses = listed("Replay cannot bring back", preview.deleted) + listed("Replay cannot bring back changes to", preview.changed);
  return losses.trim() || "Until the next change, Replay can bring them back.";
}

/** By the ID of its control. Each returns what to tell the user, if it did anything. */
const ACTIONS = {
  async record(button) {
    await post(`recorder/${button.getAttribute("aria-pressed") === "true" ? "stop" : "start"}-recording`);
  },
  async file(input) {
    const [file] = input.files;
    input.value = "";
    if (file && mayUndo("This file", await post("preview/load", file))) return summary(await post("recorder/load-recording", file));
  },
  async replay() {
    if (mayUndo("Replay", await post("preview/replay"))) return summary(await post("recorder/replay-recording"));
  },
  async erase() {
    if (!confirm("Erase the recording? The resources stay for now, but neither Replay nor a restart can bring them back.")) return;
    await post("recorder/reset-recording");
    return "The recording is erased.";
  },
  async seed(form) {
    await post(`seed?a=${encodeURIComponent(form.elements.a.value)}`);
    form.reset();
    return "New IDs come from that seed.";
  },
  async reset() {
    if (!confirm(`Delete every resource?\n\n${await wayBack()}`)) return;
    await post("reset");
    return "Everything is reset.";
  },
  async save(form) {
    const name = form.elements.checkpoint.value;
    if ((await api("checkpoints")).checkpoints.includes(name) && !confirm(`Overwrite the checkpoint ${name}?`)) return;
    await post(`checkpoints/${encodeURIComponent(name)}`);
    form.reset();
    return `Saved ${name}.`;
  },
  async saved({ name: verb, value: name }) {
    if (verb === "restore" && mayUndo(`Restoring ${name}`, await post(`preview/restore/${name}`))) {
      await post(`checkpoints/${name}/restore`);
      return `Restored ${name}.`;
    }
    if (verb === "forget" && confirm(`Delete the checkpoint ${name}?`)) {
      await api(`checkpoints/${name}`, { method: "DELETE" });
      return `Deleted ${name}.`;
    }
  },
};

/** @param {() => Promise<void>} refresh */
export function connectControls(refresh) {
  byId("upload").addEventListener("click", () => byId("file").click());
  for (const [id, action] of Object.entries(ACTIONS)) {
    byId(id).addEventListener({ FORM: "submit", INPUT: "change" }[byId(id).tagName] ?? "click", async (event) => {
      event.preventDefault();
      try {
        say((await action(event.target)) ?? "");
        await refresh();
      } catch (error) {
        say(error.message, true);
      }
    });
  }
}
