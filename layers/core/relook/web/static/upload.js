// One photo for one view, from the camera or from a file. It goes by the queue, and then its result is opened.

import { attempt } from "./api.js";
import { discard, enqueue, flush, queue } from "./phone/queue.js";
import { withReadings } from "./phone/readings.js";
import { shoot } from "./phone/shoot.js";
import { findShot } from "./phone/storage.js";
import { t } from "./words.js";

const form = document.getElementById("upload");
const progress = form.querySelector("progress");
const note = form.querySelector("[role=status]");
const { camera, photo, again } = form.elements;
const [request, stop, nextStep] = ["request", "stop", "nextStep"].map((name) => JSON.parse(form.dataset[name]));
let awaited = null; // the id of the shot whose result is to be opened
let fromFile = null; // the id of the last shot that came from a file

// Shows how far the awaited shot has come, and opens its result once the server has it.
async function showProgress() {
  const shot = awaited && (await findShot(awaited));
  if (!shot) return;
  if (shot.sentAt) {
    awaited = null;
    return location.assign(`/checks/${shot.check.id}`);
  }
  const kept = queue.failure && t("The photo is kept on this device, and is sent as soon as it can be.");
  note.textContent = shot.refusal ?? (kept ? `${queue.failure.message} ${kept}` : "");
  note.hidden = !note.textContent;
  again.hidden = !kept || Boolean(shot.refusal);
  progress.hidden = !note.hidden;
  progress.value = queue.progress?.id === shot.id ? queue.progress.share : 0;
  if (shot.refusal && shot.id === fromFile) discard(shot); // the refusal was seen, and the file is still where it was
}

function sendFile(file) {
  const maxBytes = Number(form.dataset.maxBytes);
  if (!file) return;
  attempt(form, async () => {
    if (file.size > maxBytes) throw new Error(t("The file is larger than {size} MB.", { size: maxBytes / 1e6 }));
    const answered = await withReadings(stop, request, file);
    if (answered) awaited = fromFile = await enqueue({ file, takenAt: new Date() }, stop, answered);
    form.reset();
    flush();
  });
}

camera.onclick = () =>
  attempt(form, async () => {
    awaited = (await shoot(stop, request, stop.baseline_url, nextStep))?.id ?? awaited;
    showProgress();
  });
photo.onchange = () => sendFile(photo.files[0]);
form.onsubmit = (event) => {
  event.preventDefault();
  flush();
};
for (const kind of ["dragover", "dragleave", "drop"]) {
  form.addEventListener(kind, (event) => {
    event.preventDefault();
    form.classList.toggle("over", kind === "dragover");
    if (kind === "drop") sendFile(event.dataTransfer.files[0]);
  });
}
queue.addEventListener("change", showProgress);
addEventListener("pageshow", () => (progress.hidden = true));
