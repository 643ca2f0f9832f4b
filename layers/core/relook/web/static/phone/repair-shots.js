// The two photos of a simple job. They go by the queue, so the job can be done with no signal.
//
// A repair is { key, title, id } for a job that the server has, or { key, title, request } for one that is yet to be
// opened. Each of its shots has it as `job`, with `isAfter` added.

import { takePhoto } from "../camera.js";
import { t } from "../words.js";
import { enqueue, fileOf, flush, isMine, isRunning } from "./queue.js";
import { allShots } from "./storage.js";

// `target` has the job's `finding_id` or its `asset_id`.
export function newRepair(target, title) {
  const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  return { key, title, request: { ...target, simple: true, request_id: key } };
}

export const shotsOf = (repair, shots) => shots.filter((shot) => isMine(shot) && shot.job?.key === repair.key);

async function keep(photo, repair, isAfter) {
  const stop = { name: repair.title, view_name: isAfter ? t("Photo after") : t("Photo before") };
  await enqueue(photo, stop, {}, null, { job: { ...repair, isAfter } }).catch((cause) => {
    throw new Error(t("The photo could not be kept on this device, so it was not sent. Free some space and take it again."), { cause });
  });
  flush();
}

// The ghost is the asset's baseline if there is one, since the photo after is to replace that.
export async function photographAfter(repair, ghost) {
  const advice = t("Do the work. Then take the photo after, from the same spot.");
  // `aside` turns the automatic shutter off, which would fire before any work was done.
  const photo = await takePhoto({ title: `${t("Photo after")} · ${repair.title}`, advice, closeText: t("Later"), ghost, aside: true });
  if (photo) await keep(photo, repair, true);
}

// Takes the photo before, unless this phone has it already, and then offers the photo after.
// Resolves to false if the camera was closed before any photo.
export async function photographRepair(repair, ghost) {
  const isUseful = (shot) => !shot.job.isAfter && !shot.refusal && (!shot.sentAt || isRunning(shot) || shot.check.state === "baseline");
  const kept = shotsOf(repair, await allShots()).find(isUseful);
  let before = kept && (await fileOf(kept));
  if (!kept) {
    const advice = t("Show the whole of what you will work on.");
    const photo = await takePhoto({ title: `${t("Photo before")} · ${repair.title}`, advice, ghost });
    if (!photo) return false;
    await keep(photo, repair, false);
    before = photo.file;
  }
  await photographAfter(repair, (await ghost) || before);
  return true;
}
