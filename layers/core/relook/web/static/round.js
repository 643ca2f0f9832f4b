// The round's page: what is due, what waits to be sent, and what came of the rest.
// It is drawn from the server's latest answers, which the phone keeps and asks for again while it has a signal.

import { ask } from "./api.js";
import { make, pill, say } from "./elements.js";
import * as offline from "./phone/offline.js";
import { discard, discardOldShots, flush, isFinal, isRunning, queue, refreshShot, stopOf } from "./phone/queue.js";
import { sentRow, stopRow, waitingRow } from "./phone/rows.js";
import { scanLabel } from "./phone/scanner.js";
import { chooseView } from "./phone/sheet.js";
import { shoot, takeSpare } from "./phone/shoot.js";
import { inWalkingOrder, isInReview, listedStops, newestShots, verdicts, viewKey } from "./phone/stops.js";
import { allShots, findShot } from "./phone/storage.js";
import { MAX_KNOWN_STOPS, searchForm } from "./phone/tags.js";
import { showVerdict } from "./phone/verdict.js";
import { t } from "./words.js";

const MAX_DUE_STOPS = 1000;
const BASELINES_KEPT_UNASKED = 100; // about 20 MB, and more stops than one person walks in a day
const ROWS = 40;
const GOOD_VERDICTS_SHOWN = 3;
const LOOK_UP_MS = 3000;
const TICK_MS = 10_000;
// How old an answer may be before it is asked for again.
const MAX_AGE_MS = { verdict: 25_000, round: 5 * 60_000, allStops: 6 * 3600_000 };

const $ = (selector) => document.querySelector(selector);
const isOlder = (time, maxAgeMs) => !(Math.abs(Date.now() - time) < maxAgeMs);
const isUnreachable = (failure) => [0, 502, 503, 504].includes(failure?.status);

let round = (await offline.keptList("round")) ?? { stops: null, site: "", sites: [] };
let chosenRouteId = new URLSearchParams(location.search).get("route") ?? ""; // in the address, so that a reload keeps it
let inReach = true;
let rowsShown = ROWS;
let showsAllVerdicts = false;
let baselinesToKeep = BASELINES_KEPT_UNASKED;
const errors = { action: "", refresh: "" };

// Drawing

const drawnHtml = new Map();

// Replaces a list's rows only if they differ, so that neither the focus nor a finger on its way loses its row.
function fill(list, rows) {
  const html = rows.map((row) => row.outerHTML).join("");
  if (drawnHtml.get(list) !== html) list.replaceChildren(...rows);
  drawnHtml.set(list, html);
}

function drawQueue(shots) {
  const unsent = shots.filter((shot) => !shot.sentAt);
  const shown = unsent.filter((shot) => !unsent.some(({ id }) => id === shot.spareOf));
  const sparesOf = (shot) => unsent.filter(({ spareOf }) => spareOf === shot.id);
  const rowOf = (shot) => waitingRow(shot, sparesOf(shot), () => act(() => openShot(shot.id, { withNote: true })));
  $("#queue").hidden = !shown.length;
  say($("#queue h2"), t("Waiting to be sent: {n}", { n: shown.length }));
  fill($("#queue ol"), shown.map(rowOf));
}

// Only good news is ever folded away. The rest is counted at the top too, since the list of stops can be long.
function drawVerdicts(shots) {
  const { urgent, others } = verdicts(shots);
  const shown = [...urgent, ...(showsAllVerdicts ? others : others.slice(0, GOOD_VERDICTS_SHOWN))];
  $("#sent").hidden = !shown.length;
  $("#sent > button").hidden = shown.length === urgent.length + others.length;
  fill($("#sent ol"), shown.map((shot) => sentRow(shot, () => act(() => openShot(shot.id)))));
  const count = make("a", { className: "note warn", href: "#sent" }, t("Verdicts that need a look: {n}", { n: urgent.length }));
  fill($("#urgent"), urgent.length ? [count] : []);
}

function drawStops(shots, kept) {
  const stops = listedStops(round, shots).filter((stop) => !chosenRouteId || stop.route?.id === chosenRouteId);
  const words = searchForm($("#search").value).split(/\s+/);
  const textOf = (stop) => searchForm(`${stop.name} ${stop.view_name} ${stop.tag} ${stop.site}`);
  const found = stops.filter((stop) => words.every((word) => textOf(stop).includes(word)));
  const withSite = !round.site && round.sites.length > 1;
  const rowOf = (stop) => stopRow(stop, { isKept: kept.has(offline.pictureKey(stop)), withSite }, () => act(() => visit(stop)));
  say($("#due h2"), t("To photograph: {n}", { n: stops.filter((stop) => !isInReview(stop)).length }));
  fill($("#due ol"), found.slice(0, rowsShown).map(rowOf));
  $("#longer").hidden = found.length <= rowsShown;
  $("#nothing").hidden = found.length > 0;
}

function drawKeptBaselines(kept) {
  const baselines = round.stops.map(offline.pictureKey).filter(Boolean);
  const n = baselines.filter((key) => kept.has(key)).length;
  say($("#kept"), baselines.length ? t("Baselines on this phone: {n} of {all}", { n, all: baselines.length }) : "");
  $("#keep").hidden = n === baselines.length || baselines.length <= baselinesToKeep;
}

function drawConnection() {
  const isOffline = !inReach || isUnreachable(queue.failure);
  document.body.classList.toggle("offline", isOffline);
  fill($("#signal"), isOffline ? [pill("warn", t("No signal: keep going"))] : []);
  const message = errors.action || errors.refresh || (!isUnreachable(queue.failure) && queue.failure?.message) || "";
  say($("#trouble"), message);
  $("#trouble").hidden = !message;
}

async function draw() {
  const [shots, kept] = await Promise.all([allShots(), offline.keptKeys()]);
  drawQueue(shots);
  drawVerdicts(shots);
  drawConnection();
  if (!round.stops) return;
  drawStops(shots, kept);
  drawKeptBaselines(kept);
}

function drawSites() {
  $("#site").replaceChildren(new Option(t("All sites"), ""), ...round.sites.map((site) => new Option(site, site)));
  $("#site").value = round.site;
  $("#site").parentElement.hidden = round.sites.length < 2 && !round.site;
}

// The routes that have a stop on the round. The chosen one stays when its last stop is done.
function drawRoutes() {
  const names = new Map(inWalkingOrder(round.stops ?? []).flatMap(({ route }) => (route ? [[route.id, route.name]] : [])));
  const chosen = chosenRouteId;
  if (chosen && !names.has(chosen)) names.set(chosen, $("#route").value === chosen ? $("#route").selectedOptions[0].text : t("This route"));
  $("#route").replaceChildren(new Option(t("All stops"), ""), ...[...names].map(([id, name]) => new Option(name, id)));
  $("#route").value = chosen;
  $("#route").parentElement.hidden = !names.size;
}

// Asking the server

// What is due. If that is more than a phone holds, one's own routes and the chosen one are still there whole.
async function fetchDueStops(site) {
  const fetchSome = (filters) => offline.fetchStops("/api/round", site, MAX_DUE_STOPS, filters);
  const stops = await fetchSome({});
  if (stops.length < MAX_DUE_STOPS) return stops;
  const chosen = chosenRouteId ? await fetchSome({ route_id: chosenRouteId }) : [];
  const all = [...stops, ...(await fetchSome({ own_routes: true })), ...chosen];
  return [...new Map(all.map((stop) => [viewKey(stop), stop])).values()];
}

let newestRefresh = 0;
let keeping = null; // the download for offline use that the last refresh began

async function refreshRound(site = round.site) {
  const turn = ++newestRefresh;
  const askedAt = Date.now();
  try {
    const stops = await fetchDueStops(site);
    if (turn !== newestRefresh) return;
    const sites = site ? round.sites : [...new Set(stops.map((stop) => stop.site).filter(Boolean))].sort();
    round = { stops, site, sites, askedAt };
    inReach = true;
    errors.refresh = "";
    await offline.keepList("round", round);
    keeping = keepForOffline(turn).catch(noteFullDevice);
    if (queue.failure) flush();
  } catch (failure) {
    if (failure.status === 401) return location.reload();
    inReach = !isUnreachable(failure);
    errors.refresh = inReach ? failure.message : "";
  }
  drawSites();
  drawRoutes();
  await draw();
}

// Any other failure of a download is left for the next refresh.
function noteFullDevice(failure) {
  if (failure.name === "QuotaExceededError") errors.refresh = failure.message;
}

// Downloads the round's baselines, and then the names of all views. It stops when a newer refresh begins.
async function keepForOffline(turn) {
  const { stops, site } = round;
  await offline.dropPicturesExcept([...stops, ...(await allShots()).map(stopOf)]);
  const kept = await offline.keptKeys();
  const isChosen = (stop) => stop.route?.id === chosenRouteId;
  const soonestNeeded = inWalkingOrder(stops).sort((one, other) => isChosen(other) - isChosen(one));
  for (const stop of soonestNeeded.filter((each) => each.baseline_url).slice(0, baselinesToKeep)) {
    if (turn !== newestRefresh) return;
    if (!kept.has(offline.pictureKey(stop))) await offline.keepPicture(stop).then(draw);
  }
  const known = await offline.keptList("all-stops");
  if (known?.site === site && !isOlder(known.askedAt, MAX_AGE_MS.allStops)) return;
  const all = await offline.fetchStops("/api/stops", site, MAX_KNOWN_STOPS);
  if (turn === newestRefresh) await offline.keepList("all-stops", { stops: all, site, askedAt: Date.now() });
}

// Asks again about each verdict that may still change, such as one in review.
async function refreshVerdicts(maxAgeMs) {
  const isOpen = (shot) => shot.sentAt && !shot.refusal && !isRunning(shot) && !shot.check.settled;
  for (const shot of newestShots(await allShots()).filter((each) => isOpen(each) && isOlder(each.check.fetchedAt, maxAgeMs))) {
    try {
      await refreshShot(shot);
      flush(); // which follows a check that is running again
    } catch (failure) {
      if (isUnreachable(failure)) inReach = false;
      if (!isFinal(failure)) return;
      if (!shot.notes?.length) await discard(shot); // its asset was deleted, or has left this person's site
    }
  }
}

let isUpdating = false;

// Asks for whatever has grown old, and after a loss of signal for everything. Time alone can make a stop due, too.
async function keepCurrent({ everything = false } = {}) {
  if (isUpdating || document.hidden) return;
  isUpdating = true;
  try {
    if (everything || !inReach || errors.refresh || isOlder(round.askedAt, MAX_AGE_MS.round)) await refreshRound();
    if (inReach) await refreshVerdicts(everything ? 0 : MAX_AGE_MS.verdict);
    await discardOldShots();
    await draw();
  } finally {
    isUpdating = false;
  }
}

// An asset's stops as the server has them now, or null if it cannot be asked.
function fetchStopsOf(subjectId) {
  return ask(`/api/round/${subjectId}`, undefined, LOOK_UP_MS).catch((failure) => {
    if ([404, 422].includes(failure.status)) throw new Error(t("That label is of no asset that you can see here."));
    return null;
  });
}

// An asset's stops as the phone has kept them. If it may not know them all, the last stands for any other view.
async function keptStopsOf(subjectId) {
  const ofSubject = (stops) => (stops ?? []).filter((stop) => stop.subject_id === subjectId);
  const known = ofSubject((await offline.keptList("all-stops"))?.stops);
  const stops = [...new Map([...known, ...ofSubject(round.stops)].map((stop) => [viewKey(stop), stop])).values()];
  return known.length ? stops : [...stops, { subject_id: subjectId, name: stops[0]?.name }];
}

// A stop's baseline for the camera. One that is not kept needs an address that was signed just now.
async function ghostOf(stop) {
  const kept = await offline.keptPicture(stop);
  if (kept || !stop.baseline_url) return kept;
  const fresh = await fetchStopsOf(stop.subject_id).catch(() => null);
  return fresh?.find(({ view_id }) => view_id === stop.view_id)?.baseline_url;
}

// What the photographer does

async function photograph(stop, request, nextStep) {
  const taken = await shoot(stop, request, ghostOf(stop), nextStep);
  if (!taken) return;
  if (taken.inReach) await openShot(taken.id);
  else inReach = false;
}

// Photographs a stop. If an earlier photo of it waits for a second shot, this is that shot.
function visit(stop, { scanned = false } = {}) {
  const { subject_id, view_id, next_step } = stop;
  const second_to = next_step?.need === "second_shot" ? next_step.check_id : undefined;
  return photograph(stop, { subject_id, view_id, scanned, second_to }, next_step);
}

async function openShot(id, options) {
  const shot = await findShot(id);
  const wish = shot && (await showVerdict(shot, options));
  if (wish?.scan) await scan();
  else if (wish?.spare) await takeSpare(shot, ghostOf(shot.stop));
  else if (wish?.request) await photograph(stopOf(wish.shot), wish.request, wish.shot.check.next_step);
}

async function scan() {
  const label = await scanLabel({ inReach });
  if (!label) return;
  if (!label.subjectId) return visit({});
  const kept = await keptStopsOf(label.subjectId);
  const worthAsking = inReach || !kept[0].view_id;
  const stops = (worthAsking && (await fetchStopsOf(label.subjectId))) || kept;
  if (!stops.length) throw new Error(t("That asset is retired, and takes no more photos."));
  const stop = stops.length > 1 ? await chooseView(stops) : stops[0];
  if (stop) await visit(stop, { scanned: true });
}

// Runs what a button does, and shows its error if it has one.
async function act(work) {
  errors.action = "";
  await work().catch((error) => (errors.action = error.message));
  await draw();
  if (errors.action) $("#trouble").scrollIntoView({ block: "center" });
}

$("#scan").onclick = () => act(scan);
$("#send").onclick = () => act(() => Promise.all([flush(), refreshRound()]));
$("#search").oninput = draw;
$("#site").onchange = () => refreshRound($("#site").value);
$("#route").onchange = () => {
  chosenRouteId = $("#route").value;
  history.replaceState(null, "", chosenRouteId ? `?route=${chosenRouteId}` : location.pathname);
  draw();
  refreshRound();
};
$("#keep").onclick = () => {
  baselinesToKeep = Infinity;
  refreshRound();
};
$("#longer").onclick = () => {
  rowsShown += 2 * ROWS;
  draw();
};
$("#sent > button").onclick = () => {
  showsAllVerdicts = true;
  draw();
};
queue.addEventListener("change", () => {
  if (queue.progress && !inReach) keepCurrent();
  draw();
});
addEventListener("online", () => keepCurrent({ everything: true }));
addEventListener("offline", () => {
  inReach = false;
  draw();
});
document.addEventListener("visibilitychange", () => keepCurrent());
addEventListener("beforeinstallprompt", (offer) => Object.assign($("#install"), { hidden: false, onclick: () => offer.prompt() }));

drawSites();
drawRoutes();
await draw();
await refreshRound();
setInterval(keepCurrent, TICK_MS);
keepCurrent();
if (inReach) {
  const isKept = await offline.keepPage().catch(() => null); // null: it broke off, and any earlier copy stands
  $("#no-worker").hidden = isKept !== false;
  $("#not-kept").hidden = isKept !== null || (await offline.hasKeptPage());
  await keeping;
  document.body.dataset.kept = Boolean(isKept);
}
