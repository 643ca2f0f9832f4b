// Talking to the server, over a signal that may come and go, and showing why it refused.

import { clearErrors, namedSentence, showError } from "./forms.js";
import { t } from "./words.js";

const PATIENCE_MS = 20_000;
const STALLED_MS = 60_000; // of an upload with no progress at all
const UPLOADS_AT_ONCE = 3;

// `status` is 0 where the server was not reached. `fields` are the faults of the request's fields, if it had any.
class Failure extends Error {
  constructor(status = 0, detail = undefined, fields = []) {
    const reason = fields.length ? fields.map(namedSentence).join(" ") : detail;
    super(reason ?? (status ? t("The server answered {status}.", { status }) : t("The server cannot be reached. Check the connection and try again.")));
    this.status = status;
    this.fields = fields;
  }
}

export async function call(method, url, body, signal) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(url, { method, headers, body: JSON.stringify(body), signal }).catch(() => null);
  const answer = response?.status === 204 ? {} : await response?.json().catch(() => null);
  if (response?.ok && answer) return answer;
  throw response && !response.ok ? new Failure(response.status, answer?.detail, answer?.fields) : new Failure();
}

// For what can be tried again later, and so need not wait long.
export const ask = (url, body, patienceMs = PATIENCE_MS) => call(body ? "POST" : "GET", url, body, AbortSignal.timeout(patienceMs));

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// A poll that fails is tried again, since the server may be restarting. Being signed out, or the thing gone, is final.
export async function until(url, holds) {
  for (let pauseMs = 100; ; pauseMs = Math.min(1.4 * pauseMs, 4000)) {
    const answer = await call("GET", url).catch((failure) => {
      if ([401, 404].includes(failure.status)) throw failure;
    });
    if (answer && holds(answer)) return answer;
    await pause(pauseMs);
  }
}

// Sends a file, as it is, to a signed upload form. Once this returns, the server has it for good.
export function upload({ url, fields }, file, onProgress = () => {}) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) body.append(name, value);
  body.append("file", file); // last, since S3 ignores what follows it
  return new Promise((resolve, reject) => {
    const request = Object.assign(new XMLHttpRequest(), { responseType: "json" }); // fetch cannot report progress
    let stalled = setTimeout(() => request.abort(), STALLED_MS);
    request.upload.onprogress = ({ loaded, total }) => {
      clearTimeout(stalled);
      stalled = setTimeout(() => request.abort(), STALLED_MS);
      onProgress(loaded / total);
    };
    request.onloadend = () => {
      clearTimeout(stalled);
      if (request.status === 204) resolve(); // not any success: a hotel's login page answers 200 to everything
      else if (request.status < 400) reject(new Failure());
      else reject(new Failure(request.status, request.response?.detail ?? t("The file was refused. It may be too large.")));
    };
    request.open("POST", url);
    request.send(body);
  });
}

// Sends a file to each upload form that `url` lists. `fileFor` gives a listed entry's file. Those in the set `sent` are
// skipped, and the others are added to it as they arrive, which the <progress> element `bar` counts.
export async function uploadAll(url, fileFor, sent, bar) {
  for (let start = 0; ; ) {
    const listed = await call("GET", `${url}?start=${start}`);
    if (!listed.length) return;
    const waiting = listed.map((entry, at) => [start + at, entry]).filter(([number]) => !sent.has(number));
    start += listed.length;
    const sender = async () => {
      while (waiting.length) {
        const [number, entry] = waiting.shift();
        await upload(entry.form, fileFor(entry));
        bar.value = sent.add(number).size;
      }
    };
    await Promise.all(Array.from({ length: UPLOADS_AT_ONCE }, sender));
  }
}

// Runs `work` with the form's controls off. If it fails, the form says why, and the answer is false.
export async function attempt(form, work) {
  const controls = form.querySelectorAll("button:enabled, [type=file]:enabled");
  clearErrors(form);
  form.classList.add("busy");
  for (const control of controls) control.disabled = true;
  try {
    await work();
    return true;
  } catch (error) {
    showError(form, error);
    return false;
  } finally {
    form.classList.remove("busy");
    for (const control of controls) control.disabled = false;
  }
}

// Attempts `work` in place of submitting the form, if there is one, after asking its `data-confirm`, if it has one.
export function onSubmit(form, work) {
  form?.addEventListener("submit", (event) => {
    event.preventDefault();
    if (!form.dataset.confirm || confirm(form.dataset.confirm)) attempt(form, () => work(event));
  });
}
