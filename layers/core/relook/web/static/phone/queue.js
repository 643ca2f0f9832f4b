// The queue. A shot is on disk before anything is sent, and its file stays until the server confirms that it has it.
// Its id is its check's `request_id`, so sending it again, from any tab, gives the same check and a freshly signed form.
//
// A shot is { id, owner, stop, request, takenAt }, and then gains `sentAt` and `check`, or `refusal`.
// One with `spareOf` was taken beside another, and is sent only if the server asks for one more photo.

import { ask, upload } from "../api.js";
import { allShots, me, read, write } from "./shelf.js";

const RETRY_MS = 15_000;
const PASSING = [400, 408, 429]; // S3 answers 400 to an upload that stalls
const REMEMBERED_MS = 16 * 3600_000; // a verdict stays on the phone for the rest of the working day

// Fires "change". `failure` is why the last try stopped, and `progress` is of the upload under way.
export const queue = Object.assign(new EventTarget(), { failure: null, progress: null });

const changed = (state = {}) => Object.assign(queue, state).dispatchEvent(new Event("change"));

export const isMine = (shot) => shot.owner.id === me?.id;
export const isRunning = (shot) => shot.sentAt && !shot.refusal && ["running", "awaiting_upload"].includes(shot.check.status);
export const wantsAnother = ({ check }) => check?.status === "awaiting_shot" || check?.outcome === "sent_back";

export async function enqueue({ file, takenAt }, stop, request, spareOf = null) {
  const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const stored = { bytes: await file.arrayBuffer(), type: file.type };
  await write(({ shots, files }) => {
    shots.put({ id, owner: me, stop, request, takenAt, spareOf }, id);
    files.put(stored, id);
  });
  navigator.storage?.persist?.();
  changed();
  return id;
}

export async function fileOf(shot) {
  const stored = await read(({ files }) => files.get(shot.id));
  return stored && new Blob([stored.bytes], { type: stored.type });
}

// Unless it was discarded meanwhile.
export async function update({ id }, changes) {
  await write(({ shots, files }) => {
    shots.get(id).onsuccess = ({ target }) => target.result && shots.put({ ...target.result, ...changes }, id);
    if (changes.sentAt) files.delete(id);
  });
  changed();
}

export async function discard({ id }) {
  await write(({ shots, files }) => {
    shots.delete(id);
    files.delete(id);
  });
  changed();
}

export async function lookUp(shot) {
  const { id, status, outcome, old_photo, subject_id, view_id } = await ask(`/api/checks/${shot.check.id}`);
  if (status !== shot.check.status) await update(shot, { check: { id, status, outcome, old_photo, subject_id, view_id } });
}

async function send(shot) {
  const started = await ask("/api/checks", { ...shot.request, request_id: shot.id, captured_at: shot.takenAt });
  const file = started.upload && (await fileOf(shot));
  if (started.upload && !file) return; // another tab has just sent it
  try {
    if (file) await upload(started.upload, file, (share) => changed({ progress: { id: shot.id, share } }));
  } finally {
    queue.progress = null;
  }
  await update(shot, { sentAt: new Date(), check: { id: started.id, status: "running" } });
}

// Its request is settled and saved before it is sent, so that a repeat is the same request.
async function settleSpare(spare, first) {
  if (first?.check?.status === "awaiting_shot") await update(spare, { spareOf: null, request: { second_to: first.check.id } });
  else if (!first || wantsAnother(first)) await update(spare, { spareOf: null });
  else await discard(spare);
}

// A refusal for good is noted on its shot, and a passing one leaves it for the next try. Neither holds up the others.
async function attempt(shot, work, postponed) {
  try {
    await work(shot);
  } catch (failure) {
    if (!failure.status || failure.status === 401) throw failure;
    if (failure.status < 500 && !PASSING.includes(failure.status)) return update(shot, { refusal: failure.message });
    postponed.add(shot.id);
    changed({ failure });
  }
}

let hurry = () => {};

function pauseUnlessHurried(ms) {
  return new Promise((resolve) => {
    hurry = resolve;
    setTimeout(resolve, ms);
  });
}

async function drain() {
  const postponed = new Set();
  const mine = async () => (await allShots()).filter((shot) => isMine(shot) && !postponed.has(shot.id));
  if ((await mine()).every((shot) => shot.refusal || (shot.sentAt && !isRunning(shot)))) return;
  // This page may be the phone's own copy, and someone else may have signed in since.
  if ((await ask("/api/session")).id !== me.id) return location.reload();
  changed({ failure: null });
  for (let pauseMs = 150; ; pauseMs = Math.min(1.4 * pauseMs, 3000)) {
    for (const shot of (await mine()).filter(isRunning)) await attempt(shot, lookUp, postponed);
    const shots = await allShots();
    for (const spare of shots.filter((shot) => isMine(shot) && shot.spareOf)) {
      const first = shots.find((shot) => shot.id === spare.spareOf);
      if (!first || (first.sentAt && !isRunning(first))) await settleSpare(spare, first);
    }
    const left = await mine();
    const next = left.find((shot) => !shot.sentAt && !shot.refusal && !shot.spareOf);
    if (next) {
      await attempt(next, send, postponed);
      pauseMs = 100;
    } else if (left.some(isRunning)) await pauseUnlessHurried(pauseMs);
    else return;
  }
}

let draining = false, wanted = false;

// Sends what can be sent now. It never throws: see `queue.failure`.
export async function flush() {
  wanted = true;
  hurry();
  if (draining) return;
  draining = true;
  while (wanted) {
    wanted = false;
    await drain().catch((failure) => changed({ failure }));
  }
  draining = false;
}

export async function keepSending() {
  addEventListener("online", flush);
  document.addEventListener("visibilitychange", () => document.hidden || flush());
  setInterval(flush, RETRY_MS);
  const shots = await allShots();
  const isStale = (shot) => Date.now() - shot.sentAt > REMEMBERED_MS && !shots.some((each) => each.spareOf === shot.id);
  await Promise.all(shots.filter((shot) => shot.sentAt && !isRunning(shot) && isStale(shot)).map(discard));
  await flush();
}
