// A job's page. The server draws every state; this sends what the person does, waits for the gate, and reloads.

import { ask, attempt, call, onSubmit, pause, until, upload } from "./api.js";
import { takePhoto } from "./camera.js";
import { make } from "./elements.js";
import { reloadKeepingDrafts } from "./forms.js";
import { onAnswer } from "./job-answer.js";
import { t } from "./words.js";
import { zoneEditor } from "./zones.js";

const POLL_MS = 3000;
const POLL_PATIENCE_MS = 5000;

const job = document.getElementById("job").dataset;
const api = `/api/jobs/${job.id}`;
const step = Number(job.step);
let acting = false;

// From the top, where a stop or the next step shows.
function reload() {
  history.scrollRestoration = "manual";
  scrollTo(0, 0);
  reloadKeepingDrafts();
}

// Only the person's own action goes on by itself. A page that is merely opened changes nothing.
async function act(action) {
  acting = true;
  try {
    await action();
    const now = await until(`${api}/progress`, ({ busy, state }) => !busy || state === "planning");
    // If either is refused, the reloaded page says where the job stands.
    if (now.state === "proved") await call("POST", `${api}/advance`, { step: now.step }).catch(() => null);
    if (now.state === "needs_plan") await call("POST", `${api}/plan`, {}).catch(() => null);
  } catch (error) {
    acting = false;
    throw error;
  }
  reload();
}

async function send({ file, requestId }, bar) {
  bar.hidden = false;
  try {
    // The same request id gives the same check, so sending again cannot double it.
    const check = await call("POST", "/api/checks", { subject_id: job.id, request_id: requestId });
    if (check.upload) await upload(check.upload, file, (share) => (bar.value = share));
    bar.removeAttribute("value");
    await until(`/api/checks/${check.id}`, ({ status }) => !["running", "awaiting_upload"].includes(status));
  } catch (error) {
    bar.hidden = true;
    throw error;
  }
}

let unsent = null;
const shutter = document.getElementById("shutter");
shutter?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { title, advice, ghost } = shutter.dataset;
  const shot = unsent ?? (await takePhoto({ title, advice, ghost }));
  if (!shot) return;
  unsent = { requestId: crypto.getRandomValues(new Uint32Array(4)).join("-"), ...shot };
  if (await attempt(shutter, () => act(() => send(unsent, shutter.querySelector("progress"))))) return;
  const again = shutter.querySelector("button");
  again.lastChild.textContent = t("Send the photo again");
  if (shutter.querySelector(".link")) return;
  const anew = make("button", { className: "link", onclick: () => (unsent = null) }, t("Take another photo"));
  again.after(anew);
});

for (const form of document.querySelectorAll("[data-moves]")) {
  onSubmit(form, () => act(() => call("POST", `${api}/${form.dataset.moves}`, { step })));
}
onAnswer(act);

let editor;
const marking = document.querySelector("#marking form");
onSubmit(marking, () => act(() => call("PUT", `${api}/zones`, { step, zones: editor.zones })));

function startMarking() {
  const places = ["work", "keep"].flatMap((role) => JSON.parse(marking.dataset[role]).map((name) => ({ name, role })));
  const { picture, zones } = marking.dataset;
  editor = zoneEditor(document.getElementById("editor"), { picture, zones: JSON.parse(zones), places });
}

addEventListener("click", ({ target }) => {
  const opens = target.closest("[data-opens]")?.dataset.opens;
  if (opens === "marking") startMarking();
  if (opens) document.getElementById(opens).showModal();
  target.closest("[data-closes]")?.closest("dialog").close();
});

// Someone else may answer or stop the job, and the guide may move it. A stop interrupts whatever the person is doing,
// except their own report of a hazard on its way. Any other change waits until they are idle.
function mustReload({ mark, state }) {
  if (mark === job.mark) return false;
  if (state !== job.state && ["stopped", "abandoned"].includes(state)) return !document.querySelector("dialog form.busy");
  return !acting && !unsent && !document.querySelector("dialog[open], form.busy");
}

let missedPolls = 0;

async function poll() {
  const progress = await ask(`${api}/progress`, undefined, POLL_PATIENCE_MS).catch((failure) => {
    if ([401, 404].includes(failure.status)) reload();
  });
  missedPolls = progress ? 0 : missedPolls + 1;
  document.getElementById("out-of-touch").hidden = missedPolls < 2;
  if (progress && mustReload(progress)) reload();
}

// Quick at first, since a page that has just loaded often waits for a check.
async function watch() {
  for (let pauseMs = 200; ; pauseMs = Math.min(1.5 * pauseMs, POLL_MS)) {
    await pause(pauseMs);
    if (!document.hidden) await poll();
  }
}

document.addEventListener("job-moved", poll);
document.addEventListener("visibilitychange", () => document.hidden || poll());
if (!["done", "abandoned", "professional"].includes(job.state)) watch();
