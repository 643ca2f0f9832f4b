// The queue of photos and notes to send. A shot is on disk before anything is sent, and its file stays until the server
// confirms that it has it. Its id is its check's `request_id`, so sending it again, from any tab, gives the same check.
//
// A shot is { id, owner, stop, request, takenAt }. It then gains `sentAt` and `check`, or else `refusal`.
// `check` is the server's latest answer about it. `notes` are those that the server does not have yet.
// A shot with `spareOf` was taken beside another, and is sent only if the server asks for one more photo.
// A shot with `job` is one of a simple job's two: see repair-shots.js.

import { ask, upload } from "../api.js";
import { t } from "../words.js";
import { allShots, deliveredShots, findShot, me, read, write } from "./storage.js";

const RETRY_MS = 15_000;
const TEMPORARY_STATUSES = [400, 408, 429]; // S3 answers 400 to an upload that stalls
const REMEMBERED_MS = 16 * 3600_000; // a verdict stays on the phone for the rest of the working day
const LONGEST_FIRST_WAIT_MS = 1500;

// Every request costs on AWS, so a verdict is not asked for much sooner than the last one came.
const uploadedAt = new Map(); // by shot, for those that this page has sent
let firstWaitMs = 0;
const waitedMs = (shot) => performance.now() - (uploadedAt.get(shot.id) ?? -Infinity);

// Fires "change". `failure` is why the last try stopped, and `progress` is that of the upload under way.
export const queue = Object.assign(new EventTarget(), { failure: null, progress: null });

const changed = (state = {}) => Object.assign(queue, state).dispatchEvent(new Event("change"));

export const isMine = (shot) => shot.owner.id === me?.id;
export const isRunning = (shot) => shot.sentAt && !shot.refusal && (!shot.check.state || shot.check.status === "running");
export const wantsAnother = (shot) => ["photo", "second_shot"].includes(shot.check?.next_step?.need);

// Whether the server has refused a request for good, so that sending it again would be of no use.
export const isFinal = ({ status }) => status >= 400 && status < 500 && status !== 401 && !TEMPORARY_STATUSES.includes(status);

// The shot's stop as the server last described it. It may have recognised a photo that named none.
export const stopOf = (shot) => shot.check?.stop ?? shot.stop;

// Stores a photo for sending, and resolves to the shot's id.
export async function enqueue({ file, takenAt }, stop, request, spareOf = null, more = {}) {
  const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const stored = { bytes: await file.arrayBuffer(), type: file.type };
  await write(({ shots, files }) => {
    shots.put({ id, owner: me, stop, request, takenAt, spareOf, ...more }, id);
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

// Changes a shot's fields, unless it was discarded meanwhile. `changes` may be a function of the stored shot.
export async function update({ id }, changes) {
  await write(({ shots, files }) => {
    shots.get(id).onsuccess = ({ target: { result: stored } }) => {
      if (stored) shots.put({ ...stored, ...(typeof changes === "function" ? changes(stored) : changes) }, id);
    };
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

export async function discardOldShots() {
  const isOld = (shot) => Date.now() - shot.sentAt > REMEMBERED_MS && !isRunning(shot);
  await Promise.all((await deliveredShots()).filter(isOld).map(discard));
}

// Asks the server what became of a sent shot, and stores the answer.
export async function refreshShot(shot) {
  const check = await ask(`/api/checks/${shot.check.id}/state`);
  if (check.status === "running" && isRunning(shot)) return;
  if (uploadedAt.has(shot.id)) firstWaitMs = Math.min(0.6 * waitedMs(shot), LONGEST_FIRST_WAIT_MS);
  uploadedAt.delete(shot.id);
  check.fetchedAt = Date.now();
  if (check.stop) check.stop.fetchedAt = check.fetchedAt;
  await update(shot, (stored) => stored.check.id === check.id && { check });
}

// `note` is { text, disputed }, or { text, damage } for a report of damage. It is sent once the photo has its verdict.
export async function enqueueNote(shot, note) {
  await update(shot, ({ notes = [] }) => ({ notes: [...notes, note] }));
  flush();
}

const nextNote = (shot) => shot.notes?.find((note) => !note.refusal);

// A dispute that the server refuses is sent as a plain note. Anything else that it refuses stays, with the reason.
async function sendNote(shot) {
  const { text, disputed, damage } = nextNote(shot);
  let left = [];
  try {
    if (damage) await ask(`/api/checks/${shot.check.id}/findings`, damage);
    else await ask(`/api/checks/${shot.check.id}/notes`, { text, disputed });
  } catch (failure) {
    if (!isFinal(failure)) throw failure;
    left = [disputed ? { text } : { text, damage, refusal: failure.message }];
  }
  const isOther = (note) => note.text !== text || note.disputed !== disputed || JSON.stringify(note.damage) !== JSON.stringify(damage);
  await update(shot, ({ notes }) => ({ notes: [...notes.filter(isOther), ...left] }));
  await refreshShot(shot);
}

// The id of the shot's job, which is opened first if need be. Opening it again gives the same job.
async function jobOf(shot) {
  const { id, request, isAfter } = shot.job;
  const job = await (id ? ask(`/api/jobs/${id}`) : ask("/api/jobs", request));
  await update(shot, { job: { ...shot.job, id: job.id } });
  if (!(isAfter && job.state === "needs_photo")) return job.id;
  throw Object.assign(new Error(t("Its job has no photo before. Take that, and then try this one again.")), { status: 409 });
}

// Whether a job's photo must wait, since the one before it has no verdict yet.
const waitsItsTurn = (shot, shots) =>
  shot.job && shots.some((other) => other.job?.key === shot.job.key && other.takenAt < shot.takenAt && !other.refusal && (!other.sentAt || isRunning(other)));

async function sendPhoto(shot) {
  const request = shot.job ? { subject_id: await jobOf(shot) } : shot.request;
  const started = await ask("/api/checks", { ...request, request_id: shot.id, captured_at: shot.takenAt });
  const file = started.upload && (await fileOf(shot));
  if (started.upload && !file) return; // another tab has just sent it
  try {
    if (file) await upload(started.upload, file, (share) => changed({ progress: { id: shot.id, share } }));
  } finally {
    queue.progress = null;
  }
  uploadedAt.set(shot.id, performance.now());
  await update(shot, { sentAt: new Date(), check: { id: started.id, status: "running" } });
}

// Makes a spare an ordinary shot if its first shot needs another, and discards it otherwise.
// Its request is saved before it is sent, so that a repeat is the same request.
async function settleSpare(spare, first) {
  if (first && !wantsAnother(first)) return discard(spare);
  const request = first?.check.status === "awaiting_shot" ? { second_to: first.check.id } : spare.request;
  await update(spare, { spareOf: null, request, notes: first?.notes?.filter((note) => !note.damage) ?? spare.notes });
}

async function settleSpares() {
  for (const spare of (await allShots()).filter((shot) => isMine(shot) && shot.spareOf)) {
    const first = await findShot(spare.spareOf);
    if (!first || (first.sentAt && !isRunning(first))) await settleSpare(spare, first);
  }
}

// Runs `work` for a shot. A final refusal is stored on it, and a temporary one postpones it. Neither holds up others.
async function tryFor(shot, work, postponed) {
  try {
    await work(shot);
  } catch (failure) {
    if (!failure.status || failure.status === 401) throw failure;
    if (isFinal(failure)) return update(shot, { refusal: failure.message });
    postponed.add(shot.id);
    changed({ failure });
  }
}

let endPause = () => {};

function pauseUntilFlush(ms) {
  return new Promise((resolve) => {
    endPause = resolve;
    setTimeout(resolve, ms);
  });
}

// Sends photos and notes, and waits for verdicts, until nothing is left that can be done now.
async function drain() {
  const postponed = new Set();
  const hasWork = (shot) => isMine(shot) && !shot.refusal && (!shot.sentAt || isRunning(shot) || nextNote(shot));
  const pending = async () => (await allShots()).filter((shot, _at, shots) => hasWork(shot) && !postponed.has(shot.id) && !waitsItsTurn(shot, shots));
  if (!(await pending()).length) return queue.failure && changed({ failure: null });
  // This page may be the phone's own copy, and someone else may have signed in since.
  if ((await ask("/api/session")).id !== me.id) return location.reload();
  changed({ failure: null });
  for (let pauseMs = 150; ; pauseMs = Math.min(1.4 * pauseMs, 3000)) {
    const mayHaveEnded = (await pending()).filter((shot) => isRunning(shot) && waitedMs(shot) >= firstWaitMs);
    for (const shot of mayHaveEnded) await tryFor(shot, refreshShot, postponed);
    await settleSpares();
    const left = await pending();
    const next = left.find((shot) => !isRunning(shot) && !shot.spareOf);
    if (next) {
      await tryFor(next, next.sentAt ? sendNote : sendPhoto, postponed);
      pauseMs = 100;
    } else if (left.some(isRunning)) await pauseUntilFlush(pauseMs);
    else return;
  }
}

let isDraining = false;
let mustDrain = false;

// Sends what can be sent now. It never throws: see `queue.failure`.
export async function flush() {
  mustDrain = true;
  endPause();
  if (isDraining) return;
  isDraining = true;
  while (mustDrain) {
    mustDrain = false;
    await drain().catch((failure) => changed({ failure }));
  }
  isDraining = false;
}

// Flushes the queue now, and whenever that may have become possible.
export async function keepSending() {
  addEventListener("online", flush);
  document.addEventListener("visibilitychange", () => document.hidden || flush());
  setInterval(flush, RETRY_MS);
  await discardOldShots();
  await flush();
}
