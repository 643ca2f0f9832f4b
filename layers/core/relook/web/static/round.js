// The round: what is due, what waits to be sent, and what came of the rest. All of it is drawn from what the phone keeps.

import { ask } from "./api.js";
import { pill, say } from "./elements.js";
import * as keep from "./phone/keep.js";
import { flush, isMine, queue, wantsAnother } from "./phone/queue.js";
import { sentRow, stopRow, waitingRow } from "./phone/rows.js";
import { scanLabel } from "./phone/scanner.js";
import { chooseView, showVerdict } from "./phone/sheet.js";
import { allShots } from "./phone/shelf.js";
import { shoot, takeSpare } from "./phone/shoot.js";
import { t } from "./words.js";

const KEPT_UNASKED = 100; // baselines: about 20 MB, and more stops than one person walks in a day
const ROWS = 40;
const VERDICTS_SHOWN = 3;
const STALE_MS = 5 * 60_000;
const LOOK_UP_MS = 3000;

const $ = (selector) => document.querySelector(selector);
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const viewOf = ({ stop, check }) => `${check?.subject_id ?? stop.subject_id}/${check?.view_id ?? stop.view_id}`;

let round = (await keep.keptRound()) ?? { stops: null, site: "", sites: [] };
let inReach = true, rows = ROWS, allVerdicts = false;

function complain(message) {
  Object.assign($("#trouble"), { textContent: message, hidden: !message });
}

// Only if something in it differs, so that neither the focus nor a finger on its way loses its row.
const looks = new Map();
function fill(list, items) {
  const look = items.map((item) => item.outerHTML).join("");
  if (looks.get(list) !== look) list.replaceChildren(...items);
  looks.set(list, look);
}

function drawQueue(shots) {
  const unsent = shots.filter((shot) => !shot.sentAt);
  const shown = unsent.filter((shot) => !unsent.some(({ id }) => id === shot.spareOf));
  $("#queue").hidden = !shown.length;
  say($("#queue h2"), t("Waiting to be sent: {n}", { n: shown.length }));
  fill($("#queue ol"), shown.map((shot) => waitingRow(shot, unsent.filter(({ spareOf }) => spareOf === shot.id))));
}

// Those that ask for another photo come first, and are never folded away.
function drawVerdicts(latest) {
  const sent = latest.filter((shot) => shot.sentAt).reverse();
  const others = sent.filter((shot) => !wantsAnother(shot));
  const shown = [...sent.filter(wantsAnother), ...others.slice(0, allVerdicts ? Infinity : VERDICTS_SHOWN)];
  $("#sent").hidden = !sent.length;
  $("#sent > button").hidden = shown.length === sent.length;
  fill($("#sent ol"), shown.map((shot) => sentRow(shot, () => act(() => follow(shot.id)))));
}

function drawDue(latest, kept) {
  const done = new Set(latest.filter((shot) => !(shot.refusal || wantsAnother(shot) || shot.check?.old_photo)).map(viewOf));
  const due = round.stops.filter((stop) => !done.has(viewOf({ stop })));
  const words = folded($("#search").value).split(/\s+/);
  const found = due.filter((stop) => words.every((word) => folded(`${stop.name} ${stop.view_name} ${stop.tag} ${stop.site}`).includes(word)));
  say($("#due h2"), t("To photograph: {n}", { n: due.length }));
  const withSite = !round.site && round.sites.length > 1;
  const rowOf = (stop) => stopRow(stop, { isKept: kept.has(keep.pictureKey(stop)), withSite }, () => act(() => visit(stop)));
  fill($("#due ol"), found.slice(0, rows).map(rowOf));
  $("#longer").hidden = found.length <= rows;
  $("#nothing").hidden = found.length > 0;
  const baselines = round.stops.map(keep.pictureKey).filter(Boolean);
  const n = baselines.filter((key) => kept.has(key)).length;
  say($("#kept"), baselines.length ? t("Baselines on this phone: {n} of {all}", { n, all: baselines.length }) : "");
  $("#keep").hidden = n === baselines.length || baselines.length <= KEPT_UNASKED;
}

async function draw() {
  const [shots, kept] = await Promise.all([allShots(), keep.keptKeys()]);
  const latest = new Map(); // of each view, in the order of their taking
  for (const shot of shots.filter((each) => isMine(each) && !each.spareOf)) {
    const key = shot.check?.view_id || shot.stop.view_id ? viewOf(shot) : shot.id;
    latest.delete(key);
    latest.set(key, shot);
  }
  drawQueue(shots);
  drawVerdicts([...latest.values()]);
  if (round.stops) drawDue([...latest.values()], kept);
  const offline = !inReach || queue.failure?.status === 0;
  document.body.classList.toggle("offline", offline);
  fill($("#signal"), offline ? [pill("warn", t("No signal: keep going"))] : []);
  if (queue.failure && queue.failure.status !== 0) complain(queue.failure.message);
}

function drawSites() {
  $("#site").replaceChildren(new Option(t("All sites"), ""), ...round.sites.map((site) => new Option(site, site)));
  $("#site").value = round.site;
  $("#site").parentElement.hidden = round.sites.length < 2 && !round.site;
}

let refreshes = 0, refreshedAt = 0;

async function refresh({ site = round.site, most = KEPT_UNASKED } = {}) {
  const turn = ++refreshes;
  try {
    const stops = await keep.fetchRound(site);
    if (turn !== refreshes) return;
    const sites = site ? round.sites : [...new Set(stops.map((stop) => stop.site).filter(Boolean))].sort();
    round = { stops, site, sites };
    await keep.keepRound(round);
    [inReach, refreshedAt] = [true, Date.now()];
    drawSites();
    await draw();
    await keep.dropPicturesBut([...stops, ...(await allShots()).map((shot) => shot.stop)]);
    const kept = await keep.keptKeys();
    for (const stop of stops.filter((each) => each.baseline_url).slice(0, most)) {
      if (turn === refreshes && !kept.has(keep.pictureKey(stop))) await keep.keepPicture(stop).then(draw);
    }
  } catch (failure) {
    if (failure.status === 401) return location.reload();
    if (failure.status || failure.name === "QuotaExceededError") complain(failure.message);
    else inReach = false;
    drawSites();
    draw();
  }
}

// Null where the server cannot be asked.
function lookUpStops(subjectId) {
  return ask(`/api/round/${subjectId}`, undefined, LOOK_UP_MS).catch((failure) => {
    if ([404, 422].includes(failure.status)) throw new Error(t("That label is of no asset that you can see here."));
    return null;
  });
}

// A baseline that is not kept needs an address that was signed just now.
async function ghostOf(stop) {
  const kept = await keep.keptPicture(stop);
  if (kept || !stop.baseline_url) return kept;
  const fresh = await lookUpStops(stop.subject_id).catch(() => null);
  return fresh?.find(({ view_id }) => view_id === stop.view_id)?.baseline_url;
}

async function visit(stop, more = {}, advice = "") {
  const taken = await shoot(stop, { subject_id: stop.subject_id, view_id: stop.view_id, ...more }, ghostOf(stop), advice);
  if (!taken) return;
  inReach = taken.inReach;
  if (inReach) await follow(taken.id);
}

async function follow(id) {
  const shot = (await allShots()).find((each) => each.id === id);
  const next = await showVerdict(shot);
  if (next?.scan) await scan();
  else if (next?.spare) await takeSpare(shot, ghostOf(shot.stop));
  else if (next?.again) {
    const { subject_id, view_id } = next.again; // the server may have recognised a photo that named no view
    const stops = view_id && !shot.stop.view_id ? await lookUpStops(subject_id) : null;
    await visit(stops?.find((stop) => stop.view_id === view_id) ?? shot.stop, next.again, next.advice);
  }
}

async function visitLabelled(subject_id) {
  const due = (round.stops ?? []).filter((stop) => stop.subject_id === subject_id);
  const stops = (inReach || !due.length ? await lookUpStops(subject_id) : null) ?? (due.length ? due : [{ subject_id }]);
  if (!stops.length) throw new Error(t("That asset is retired, and takes no more photos."));
  const stop = stops.length > 1 ? await chooseView(stops) : stops[0];
  if (stop) await visit(stop, { scanned: true });
}

async function scan() {
  const label = await scanLabel();
  if (label) await (label.subjectId ? visitLabelled(label.subjectId) : visit({}));
}

async function act(work) {
  complain("");
  await work().catch((error) => {
    complain(error.message);
    $("#trouble").scrollIntoView({ block: "center" });
  });
  draw();
}

$("#scan").onclick = () => act(scan);
$("#send").onclick = () => act(() => Promise.all([flush(), refresh()]));
$("#search").oninput = draw;
$("#site").onchange = () => refresh({ site: $("#site").value });
$("#keep").onclick = () => refresh({ most: Infinity });
$("#longer").onclick = () => {
  rows += 2 * ROWS;
  draw();
};
$("#sent > button").onclick = () => {
  allVerdicts = true;
  draw();
};
queue.addEventListener("change", () => {
  if (queue.progress) inReach = true;
  draw();
});
addEventListener("online", () => refresh());
addEventListener("offline", () => {
  inReach = false;
  draw();
});
document.addEventListener("visibilitychange", () => document.hidden || Date.now() - refreshedAt < STALE_MS || refresh());
addEventListener("beforeinstallprompt", (offer) => Object.assign($("#install"), { hidden: false, onclick: () => offer.prompt() }));

drawSites();
await draw();
refresh();
if (await ask("/healthz").catch(() => null)) {
  const isKept = await keep.keepPage().catch(() => null); // null: the signal broke off, and the last copy stands
  $("#no-worker").hidden = isKept !== false;
  document.body.dataset.kept = Boolean(isKept);
}
