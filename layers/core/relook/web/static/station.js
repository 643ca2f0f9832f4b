// A station's live page.

import { attempt, pause } from "./api.js";
import { make, pill } from "./elements.js";
import { FATES } from "./part-pieces.js";
import { language, t } from "./words.js";

const EVERY_MS = 200;
const SIGNALS = {
  pass: ["good", t("Pass")],
  reject: ["bad", t("Reject")],
  hold: ["alarm", t("Hold")],
  review: ["warn", t("Review")],
  refused: ["warn", t("Not inspected")],
};
const byId = (id) => document.getElementById(id);
const form = byId("labels");
const { lot, serial } = form.elements;
const shown = {};
let state;

async function request(method, path, body) {
  const headers = { "Content-Type": "application/json", Authorization: `Bearer ${location.hash.slice(1)}` };
  const response = await fetch(`/api${path}`, { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error(t("The station does not answer."));
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(typeof detail === "string" ? detail : t("A lot or a serial is one line of at most 120 characters."));
}

// So that a screen reader hears each thing once.
function whenChanged(name, value, show) {
  const text = JSON.stringify(value);
  if (shown[name] !== text) show(value);
  shown[name] = text;
}

async function load(image, path) {
  const blob = await request("GET", path).then((response) => response.blob(), () => null);
  URL.revokeObjectURL(image.src);
  if (blob) image.src = URL.createObjectURL(blob);
  image.parentElement.hidden = !blob;
}

function signal(tone, title, text) {
  whenChanged("signal", [tone, title, text], () => {
    byId("signal").className = `signal ${tone}`;
    byId("signal").replaceChildren(make("strong", {}, title), make("p", {}, text));
  });
}

const kindOf = ({ kind }) => (kind === "missing part" ? t("Missing feature") : t(kind)).toLowerCase();
const kindsOf = ({ regions }) => [...new Set(regions.filter(({ doubtful }) => !doubtful).map(kindOf))].join(", ");
const twoDecimals = (number) => number.toLocaleString(language, { minimumFractionDigits: 2, maximumFractionDigits: 2 });
const nameOf = (part) => part.serial || `#${part.number}`;

function scoreOf({ score, limit }) {
  if (score === null) return "";
  const title = t("Score {score}, limit {limit}", { score: twoDecimals(score), limit: twoDecimals(limit) });
  return make("span", { className: "quiet", title }, twoDecimals(score));
}

function showLatest(part) {
  if (state.instruction) signal("info", t("Your turn"), state.instruction);
  else if (state.busy) signal("", t("Inspecting"), "");
  else if (!part) signal("", t("Waiting for a part"), "");
  else if (part.outcome === "pass" && (!part.passed || (state.lot_on_hold && part.lot === state.lot))) signal(...SIGNALS.hold, `${nameOf(part)} · ${t("This lot is on hold.")}`);
  else if (part.reason === "repeated_picture") signal(...SIGNALS[part.outcome], `${nameOf(part)} · ${part.message}`);
  else signal(...SIGNALS[part.outcome], `${nameOf(part)} · ${kindsOf(part) || part.message}`);
}

async function show() {
  shown.run ??= state.run;
  if (shown.run !== state.run) return location.reload(); // the station was started again, perhaps for another part
  const [latest] = state.recent;
  showLatest(latest);
  const warnings = [...(state.lot_on_hold ? [t("This lot is on hold.")] : []), ...state.warnings];
  whenChanged("warnings", warnings, () =>
    byId("warnings").replaceChildren(...warnings.map((text) => make("p", { className: "note warn" }, text))),
  );
  whenChanged("lot", state.lot, () => (lot.value = state.lot));
  serial.placeholder = state.serial;
  // Scanned before the lot was known, a serial would stay in the field and run into the next.
  if (serial.disabled) Object.assign(serial, { disabled: false }).focus();
  byId("done").hidden = !state.instruction;
  for (const tally of document.querySelectorAll("[data-fate]")) tally.firstChild.textContent = state.counts[tally.dataset.fate] ?? 0;
  const kept = byId("reporting").dataset.server ? t("Yet to be reported: {n}", { n: state.unreported }) : t("No server. Kept here: {n}", { n: state.unreported });
  byId("reporting").textContent = kept;
  if (latest && latest.id !== shown.id) {
    shown.id = latest.id;
    const row = (part) => make("li", {}, make("span", { className: "name" }, nameOf(part)), make("span", { className: "grow quiet" }, kindsOf(part)), scoreOf(part), pill(...FATES[part.outcome]));
    byId("recent").replaceChildren(...state.recent.map(row));
    byId("recent").parentElement.hidden = false;
    await load(byId("picture"), `/results/${latest.id}/picture`);
  }
  if (state.has_view) await load(byId("view"), "/view");
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (state?.instruction) return byId("done").click();
  // A scanner ends with Enter. That only names the lot, or the serial of a part that will come by itself.
  const scanned = document.activeElement === lot || (document.activeElement === serial && serial.value && !state?.serial_takes);
  const takes = "takes" in event.submitter.dataset && !scanned;
  const labels = { lot: lot.value, serial: serial.value || null };
  serial.value = "";
  serial.focus();
  form.querySelector("[role=alert]")?.remove();
  request(...(takes ? ["POST", "/trigger"] : ["PUT", "/labels"]), labels).catch(complain);
});

function complain(error) {
  attempt(form, () => Promise.reject(error));
}

lot.addEventListener("change", () => request("PUT", "/labels", { lot: lot.value }).catch(complain));
byId("done").addEventListener("click", () => request("POST", "/continue").catch(complain));

for (;;) {
  try {
    state = await (await request("GET", "/state")).json();
    await show();
  } catch (error) {
    signal("", t("Not connected"), error.message); // never leave a stale pass standing
  }
  await pause(EVERY_MS);
}
