// Photographing one stop: the shot, and where there is no signal a spare one too.

import { ask } from "../api.js";
import { takePhoto } from "../camera.js";
import { t } from "../words.js";
import { enqueue, flush } from "./queue.js";
import { withReadings } from "./readings.js";

const SIGNAL_MS = 3000; // a server that takes longer to say hello will not give a verdict worth waiting for

export function titleOf({ subject_id, name, view_name }) {
  if (name) return [name, view_name].filter(Boolean).join(" · ");
  return subject_id ? t("Scanned label") : t("Photo with no label");
}

const isFirstBaseline = (stop, request) => stop.baseline_url === null || Boolean(request.retake);

// Whether a spare may be of use. A baseline is compared with nothing, so it raises no doubt for a second shot to settle.
export const takesSpare = ({ stop, request }) => !(request.second_to || request.as_baseline || request.closes || isFirstBaseline(stop, request));

export async function takeSpare(first, ghost) {
  const { id, stop, request } = first;
  const advice = t("Move a small step to one side, and keep the same things in the picture.");
  const options = { title: t("One more, to save a walk back"), advice, closeText: t("Skip"), aside: true };
  const photo = await takePhoto({ ...options, ghost, thermal: stop.thermal });
  if (photo) await enqueue(photo, stop, request, id);
  flush();
}

// Opens the camera and queues the photo. `nextStep` is the server's advice after the last photo, if it gave any.
// Resolves to the shot's id and whether the server is in reach, or to null if the camera was closed.
export async function shoot(stop, request, ghost, nextStep = null) {
  const firstAdvice = isFirstBaseline(stop, request) && t("Choose a spot that is easy to find again, and include an edge or a feature.");
  const photo = await takePhoto({
    title: titleOf(stop),
    advice: (!request.retake && nextStep?.advice) || firstAdvice,
    aside: nextStep?.step_aside,
    ghost: request.retake ? null : ghost,
    thermal: stop.thermal,
  });
  const answered = photo && (await withReadings(stop, request, photo.file));
  if (!answered) return null;
  const id = await enqueue(photo, stop, answered).catch((cause) => {
    throw new Error(t("The photo could not be kept on this device, so it was not sent. Free some space and take it again."), { cause });
  });
  flush();
  const inReach = await ask("/healthz", undefined, SIGNAL_MS).then(() => true, () => false);
  if (!inReach && takesSpare({ stop, request })) await takeSpare({ id, stop, request: answered }, ghost);
  return { id, inReach };
}
