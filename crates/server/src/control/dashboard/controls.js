// The recorder, seed and reset controls.

import { byId } from "./dom.js";

/**
 * Calls a control route, and throws what it says if it refuses.
 * @param {string} route
 * @param {RequestInit} [options]
 */
export async function api(route, options) {
  const reply = await fetch(`/moto-api/${route}`, options);
  const json = await reply.json();
  if (!reply.ok) throw new Error((json.error.line ? `Line ${json.error.line}: ` : "") + json.error.message);
  return json;
}

/** @param {string} text @param {boolean} [isBad] */
export function say(text, isBad = false) {
  Object.assign(byId("status"), { textContent: text, title: text, className: isBad ? "bad" : "" });
}

export async function showRecorder() {
  const { recording, seed } = await api("recorder/status");
  byId("record").setAttribute("aria-pressed", String(recording));
  byId("record").textContent = recording ? "Recording" : "Not recording";
  byId("seed").elements.a.placeholder = seed;
}

/** @param {() => Promise<void>} refresh */
export function connectControls(refresh) {
  const post = (route, body) => api(route, { method: "POST", body });
  /** `work` returns what to tell the user, if it did anything. */
  const on = (id, type, work) =>
    byId(id).addEventListener(type, async (event) => {
      event.preventDefault();
      try {
        say((await work(event.target)) ?? "");
        await refresh();
      } catch (error) {
        say(error.message, true);
      }
    });
  const replay = async () => {
    const { applied, warnings, refused } = await post("recorder/replay-recording");
    return [`Replayed ${applied} changes.`, refused.length > 0 && `${refused.length} lines were refused.`, ...warnings].filter(Boolean).join(" ");
  };

  on("record", "click", async (button) => {
    await post(`recorder/${button.getAttribute("aria-pressed") === "true" ? "stop" : "start"}-recording`);
  });
  byId("upload").addEventListener("click", () => byId("file").click());
  on("file", "change", async (input) => {
    await post("recorder/upload-recording", input.files[0]).finally(() => (input.value = ""));
    return replay();
  });
  on("replay", "click", replay);
  on("erase", "click", async () => {
    if (!confirm("Erase the recording? The resources stay.")) return;
    await post("recorder/reset-recording");
    return "The recording is erased.";
  });
  on("seed", "submit", async (form) => {
    await post(`seed?a=${encodeURIComponent(form.elements.a.value)}`);
    form.reset();
    return "New IDs come from that seed.";
  });
  on("reset", "click", async () => {
    if (!confirm("Delete every resource? Replay can bring them back.")) return;
    await post("reset");
    return "Everything is reset.";
  });
}
