// The round's card of repairs: open findings and the person's simple jobs. It is kept on the phone, like the round.

import { ask, attempt } from "./api.js";
import { make, pill, say } from "./elements.js";
import * as offline from "./phone/offline.js";
import { isMine, isRunning, queue } from "./phone/queue.js";
import { newRepair, photographAfter, photographRepair } from "./phone/repair-shots.js";
import { allShots } from "./phone/storage.js";
import { t } from "./words.js";

const REFRESH_MS = 60_000;
const OTHERS_SHOWN = 3; // of the findings that are not this person's
const STATES = {
  needs_photo: ["info", t("Repair it now")],
  working: ["warn", t("Photo after")],
  checking: ["plain", t("To be signed off")],
  stopped: ["alarm", t("Stopped")],
};

const card = document.getElementById("repairs");
const [list, showAll] = ["ol", "button"].map((tag) => card.querySelector(tag));
let kept = (await offline.keptList("repairs")) ?? { items: [], askedAt: 0 };
let showsAll = false;
let drawn = "";

const asStop = (item) => ({ baseline_url: item.ghost_url });
const ghostOf = async (item) => (await offline.keptPicture(asStop(item))) ?? item.ghost_url;
const isOf = (item, { job }) => (job.id && job.id === item.job_id) || (item.finding_id && job.request?.finding_id === item.finding_id);

// The server's list, moved on by this phone's shots that it did not know of yet.
function itemsWith(shots) {
  const items = kept.items.map((item) => ({ ...item }));
  const isNews = (shot) => !shot.sentAt || isRunning(shot) || shot.check.fetchedAt > kept.askedAt;
  for (const shot of shots.filter((each) => each.job && isMine(each) && !each.refusal && isNews(each))) {
    const { isAfter, ...repair } = shot.job;
    let item = items.find((each) => each.repair?.key === repair.key || isOf(each, shot));
    if (!item) {
      item = { title: repair.title };
      items.unshift(item);
    }
    Object.assign(item, { repair, mine: true, remark: "", state: isAfter ? "checking" : "working" });
  }
  return items;
}

async function carryOn(item) {
  const known = item.repair ?? (item.job_id && { key: item.job_id, id: item.job_id, title: item.title });
  const repair = known || newRepair({ finding_id: item.finding_id }, item.title);
  if (item.state === "needs_photo") await photographRepair(repair, ghostOf(item));
  else if (item.state === "working") await photographAfter(repair, ghostOf(item));
  else if (repair.id && navigator.onLine) location.assign(`/jobs/${repair.id}`);
}

function rowOf(item) {
  const name = make("span", { className: "grow" }, make("span", { className: "name" }, item.title));
  const remark = item.remark && make("span", { className: "reason" }, item.remark);
  const onclick = () => attempt(card, () => carryOn(item));
  return make("li", {}, make("button", { className: "row", onclick }, name, pill(...(STATES[item.state] ?? STATES.checking)), remark));
}

async function draw() {
  const items = itemsWith(await allShots());
  const others = items.filter((item) => !item.mine);
  const shown = [...items.filter((item) => item.mine), ...(showsAll ? others : others.slice(0, OTHERS_SHOWN))];
  card.hidden = !items.length;
  showAll.hidden = shown.length === items.length;
  say(card.querySelector("h2"), t("Repairs: {n}", { n: items.length }));
  // Rows are replaced only if they differ, so that a finger on its way does not lose its row.
  if (drawn !== JSON.stringify(shown)) list.replaceChildren(...shown.map(rowOf));
  drawn = JSON.stringify(shown);
}

async function fetchRepairs() {
  const askedAt = Date.now();
  const items = await ask("/api/repairs");
  if (askedAt < kept.askedAt) return;
  kept = { items, stops: items.map(asStop), askedAt };
  await offline.keepList("repairs", kept);
  await draw();
  const pictures = await offline.keptKeys();
  for (const stop of kept.stops) if (stop.baseline_url && !pictures.has(offline.pictureKey(stop))) await offline.keepPicture(stop);
}

// The round's own lists say when there is no signal, so a failure here only leaves the kept list standing.
const refresh = () => document.hidden || fetchRepairs().catch(() => null);

showAll.onclick = () => {
  showsAll = true;
  draw();
};
queue.addEventListener("change", async () => {
  await draw();
  if ((await allShots()).some((shot) => shot.job && shot.check?.fetchedAt > kept.askedAt)) refresh();
});
addEventListener("online", refresh);
document.addEventListener("visibilitychange", refresh);
setInterval(refresh, REFRESH_MS);
await draw();
refresh();
