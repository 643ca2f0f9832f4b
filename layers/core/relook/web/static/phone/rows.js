// The rows of the round's three lists.

import { button, make, pill } from "../elements.js";
import { language, t } from "../words.js";
import { keptPicture, pictureKey } from "./keep.js";
import { discard, fileOf, flush, isMine, queue, update } from "./queue.js";
import { me } from "./shelf.js";
import { titleOf } from "./shoot.js";

// The tone and the text for each outcome and status, from the table in checks/wording.py.
const STATES = JSON.parse(document.getElementById("state-labels").textContent);

const quiet = (text) => make("span", { className: "quiet" }, text);
const timeOf = ({ takenAt }) => takenAt.toLocaleString(language, { weekday: "short", hour: "numeric", minute: "2-digit" });
const described = (title, ...more) => make("span", { className: "grow" }, make("span", { className: "name" }, title), ...more);
// `value` tells apart rows that look alike.
const pressable = (value, onclick, ...children) => make("li", {}, make("button", { className: "row", value, onclick }, ...children));

const addresses = new Map(); // of the kept pictures, each read from disk once

function thumbOf(stop, isKept) {
  if (!isKept) return make("span", { className: "thumb blank" });
  const key = pictureKey(stop), thumb = make("img", { className: "thumb", alt: "", loading: "lazy" });
  if (!addresses.has(key)) addresses.set(key, keptPicture(stop).then((picture) => picture && URL.createObjectURL(picture)));
  addresses.get(key).then((address) => {
    if (address) thumb.src = address;
  });
  return thumb;
}

export function stopRow(stop, { isKept, withSite }, onPress) {
  const isPast = (moment) => new Date(moment) <= new Date();
  const state = !stop.baseline_url ? pill("info", t("First photo"))
    : isPast(stop.overdue_at) ? pill("bad", t("Overdue"))
    : !isPast(stop.due_at) && pill("plain", t("Due soon"));
  const where = quiet([stop.view_name, stop.tag, withSite && stop.site].filter(Boolean).join(" · "));
  return pressable(`${stop.subject_id}/${stop.view_id}/${pictureKey(stop)}`, onPress, thumbOf(stop, isKept), described(stop.name, where), state);
}

export function sentRow(shot, onPress) {
  const { status, outcome, old_photo } = shot.check;
  const state = shot.refusal ? ["bad", t("Not accepted")] : (STATES[outcome ?? status] ?? ["plain", t("Done")]);
  return pressable(shot.id, onPress, described(titleOf(shot.stop), quiet(timeOf(shot))), old_photo && pill("warn", t("Old photo")), pill(...state));
}

async function saveCopy(shot) {
  const file = await fileOf(shot);
  make("a", { href: URL.createObjectURL(file), download: `relook-${shot.id}.${file.type.split("/")[1] || "jpg"}` }).click();
}

// A shot that cannot go by itself stays until someone decides what becomes of it.
function choices(shot, spares) {
  const sendAgain = async () => {
    for (const each of [...spares, shot]) await update(each, { owner: me, refusal: null });
    flush();
  };
  const drop = async () => {
    if (confirm(t("The server does not have this photo. Delete it for good?"))) for (const each of [...spares, shot]) await discard(each);
  };
  return make(
    "div",
    { className: "actions" },
    button(isMine(shot) ? t("Try it again") : t("Send it as mine"), sendAgain, "small"),
    button(t("Save a copy"), () => saveCopy(shot), "small"),
    button(t("Delete"), drop, "small"),
  );
}

export function waitingRow(shot, spares) {
  const stuck = shot.refusal ?? (!isMine(shot) && t("{name} took it, and it goes when they sign in.", { name: shot.owner.name }));
  const about = stuck || [timeOf(shot), (spares.length || shot.spareOf) && t("with a second shot")].filter(Boolean).join(" · ");
  const state = stuck ? choices(shot, spares)
    : queue.progress?.id === shot.id ? pill("info", `${Math.round(100 * queue.progress.share)}%`)
    : pill("warn", t("Waiting"));
  return make("li", { id: shot.id }, described(titleOf(shot.stop), quiet(about)), state);
}
