// The rows of the round's three lists.

import { button, make, pill } from "../elements.js";
import { language, t } from "../words.js";
import { reportDamage } from "./damage-sheet.js";
import { keptPicture, pictureKey } from "./offline.js";
import { discard, fileOf, flush, isMine, queue, stopOf, update } from "./queue.js";
import { hasCome, viewKey } from "./stops.js";
import { me } from "./storage.js";
import { titleOf } from "./shoot.js";

// The tone and the text for each outcome and status, from the table in checks/wording.py.
const STATES = JSON.parse(document.getElementById("state-labels").textContent);

const details = (...parts) => make("span", { className: "quiet" }, parts.filter(Boolean).join(" · "));
const timeOf = ({ takenAt }) => takenAt.toLocaleString(language, { weekday: "short", hour: "numeric", minute: "2-digit" });
const titled = (title, ...more) => make("span", { className: "grow" }, make("span", { className: "name" }, title), ...more);
// A row that is one large button. `value` tells apart rows that look alike.
const buttonRow = (value, onclick, ...children) => make("li", {}, make("button", { className: "row", value, onclick }, ...children));

const addresses = new Map(); // object URLs of the kept pictures, so that each is read from disk once

function thumbOf(stop, isKept) {
  if (!isKept) return make("span", { className: "thumb blank" });
  const key = pictureKey(stop), thumb = make("img", { className: "thumb", alt: "", loading: "lazy" });
  if (!addresses.has(key)) addresses.set(key, keptPicture(stop).then((picture) => picture && URL.createObjectURL(picture)));
  addresses.get(key).then((address) => {
    if (address) thumb.src = address;
  });
  return thumb;
}

function stopPill(stop) {
  if (stop.next_step?.need === "review") return pill(...STATES.in_review);
  if (stop.next_step?.need === "second_shot") return pill(...STATES.awaiting_shot);
  if (!stop.baseline_url) return pill("info", t("First photo"));
  if (hasCome(stop.overdue_at, stop)) return pill("bad", t("Overdue"));
  return hasCome(stop.due_at, stop) ? pill("warn", t("Due")) : pill("plain", t("Due soon"));
}

export function stopRow(stop, { isKept, withSite }, onPress) {
  const where = details(stop.view_name, stop.tag, withSite && stop.site, stop.route && t("{route}, stop {n}", { route: stop.route.name, n: stop.route.position }));
  const why = stop.next_step?.advice && make("span", { className: "reason" }, stop.next_step.advice);
  return buttonRow(`${viewKey(stop)}/${pictureKey(stop)}`, onPress, thumbOf(stop, isKept), titled(stop.name, where), stopPill(stop), why);
}

// The tone and the text of a sent shot's state.
export const stateOf = (shot) => (shot.refusal ? ["bad", t("Not accepted")] : (STATES[shot.check.label ?? shot.check.state] ?? STATES.running));

export function sentRow(shot, onPress) {
  const stop = stopOf(shot);
  const flags = (shot.check.flags ?? []).map(({ tone, text }) => pill(tone, text));
  const about = details(stop.tag, timeOf(shot), unsentText(shot));
  return buttonRow(shot.id, onPress, titled(titleOf(stop), about), make("span", { className: "pills upright" }, ...flags, pill(...stateOf(shot))));
}

async function saveCopy(shot) {
  const file = await fileOf(shot);
  make("a", { href: URL.createObjectURL(file), download: `relook-${shot.id}.${file.type.split("/")[1] || "jpg"}` }).click();
}

// The buttons for a shot that cannot be sent by itself. It stays until someone decides what becomes of it.
function stuckShotButtons(shot, spares) {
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

const unsentText = ({ notes }) => notes?.length && (notes.some((note) => note.damage) ? t("with damage to report") : t("with a note to send"));

export function waitingRow(shot, spares, onAddNote) {
  const title = titleOf(shot.stop);
  const whyStuck = isMine(shot) ? shot.refusal : t("{name} took it, and it goes when they sign in.", { name: shot.owner.name });
  if (whyStuck) return make("li", { id: shot.id }, titled(title, details(whyStuck)), stuckShotButtons(shot, spares));
  const hasSpare = spares.length || shot.spareOf;
  const about = details(timeOf(shot), hasSpare && t("with a second shot"), unsentText(shot));
  const report = button(shot.stop.baseline_url === null ? t("Already damaged?") : t("Report damage"), () => reportDamage(shot), "small");
  const isUploading = queue.progress?.id === shot.id;
  const state = isUploading ? pill("info", `${Math.round(100 * queue.progress.share)}%`) : pill("warn", t("Waiting"));
  return make("li", { id: shot.id }, titled(title, about), state, make("div", { className: "actions" }, button(t("Add a note"), onAddNote, "small"), report));
}
