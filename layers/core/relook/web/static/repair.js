// "Repair it now" on the page of an asset or a finding: both photos go by the queue, and then the job's page opens.

import { onSubmit } from "./api.js";
import { say } from "./elements.js";
import { isRunning, queue } from "./phone/queue.js";
import { newRepair, photographRepair, shotsOf } from "./phone/repair-shots.js";
import { allShots } from "./phone/storage.js";
import { t } from "./words.js";

const form = document.getElementById("repair");
const note = form.querySelector("[role=status]");
let awaited = null; // the repair whose job is to be opened

async function showProgress() {
  const shots = awaited ? shotsOf(awaited, await allShots()) : [];
  if (!shots.length) return;
  if (shots.every((shot) => shot.sentAt && !isRunning(shot))) {
    awaited = null;
    return location.assign(`/jobs/${shots[0].job.id}`);
  }
  const kept = queue.failure && t("The photos are kept on this device, and are sent as soon as they can be. The round lists this repair.");
  say(note, shots.find((shot) => shot.refusal)?.refusal ?? (kept || t("Sending…")));
  note.hidden = false;
}

onSubmit(form, async () => {
  const { job, title, ghost } = form.dataset;
  const repair = awaited ?? newRepair(JSON.parse(job), title);
  if (await photographRepair(repair, ghost)) awaited = repair;
  await showProgress();
});
queue.addEventListener("change", showProgress);
