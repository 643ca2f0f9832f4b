// What the round shows over itself: a shot on its way and then its verdict, or a choice between views.

import { attempt, call } from "../api.js";
import { button, make, say } from "../elements.js";
import { t } from "../words.js";
import { flush, isRunning, lookUp, queue, wantsAnother } from "./queue.js";
import { allShots } from "./shelf.js";
import { takesSpare, titleOf } from "./shoot.js";

// Closes with whatever is passed to `close`, and with null by Escape.
function sheet(title) {
  const body = make("div", { className: "stack sheet-body", ariaLive: "polite" }), footer = make("div", { className: "actions" });
  const dialog = make("dialog", { className: "sheet", ariaLabel: title }, make("p", { className: "name" }, title), body, footer);
  let chosen = null;
  const answer = new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(chosen);
    };
  });
  function close(choice = null) {
    chosen = choice;
    dialog.close();
  }
  document.body.append(dialog);
  dialog.showModal();
  return { dialog, body, footer, answer, close };
}

export function chooseView(stops) {
  const { body, footer, answer, close } = sheet(stops[0].name);
  body.append(make("h1", {}, t("Which view?")), ...stops.map((stop) => button(stop.view_name, () => close(stop), "large")));
  footer.append(button(t("Close"), () => close(), "large"));
  body.querySelector("button").focus();
  return answer;
}

// Gives what the photographer wants next: { again: request, advice }, { spare: true }, { scan: true }, or null.
export function showVerdict(shot) {
  const { dialog, body, footer, answer, close } = sheet(titleOf(shot.stop));
  const doing = make("h1"), bar = make("progress", { max: 1, ariaLabel: t("Sending…") }), why = make("p");
  const spare = takesSpare(shot) && button(t("Take a second shot and move on"), () => close({ spare: true }), "large");
  const waiting = make("div", { className: "card stack" }, doing, bar, why, spare);
  const next = button(t("Scan the next label"), () => close({ scan: true }), "large");
  footer.append(button(t("Back to the round"), () => close(), "large"), next);
  body.append(waiting);
  let shown = null; // the status that the verdict was loaded in

  async function loadVerdict() {
    const response = await fetch(`/checks/${shot.check.id}/verdict`).catch(() => null);
    if (!response?.ok) return say(why, t("The server cannot be reached. Check the connection and try again."));
    body.innerHTML = await response.text(); // the server's own template, which has escaped all that people wrote
    next.classList.toggle("primary", !wantsAnother(shot));
    (body.querySelector(".primary[href]") ?? next).focus({ preventScroll: true });
  }

  async function follow() {
    shot = (await allShots()).find(({ id }) => id === shot.id) ?? shot;
    say(doing, shot.refusal ? t("Not accepted") : shot.sentAt ? t("Checking…") : t("Sending…"));
    say(why, shot.refusal ?? (queue.failure ? t("The photo is kept on this device, and is sent as soon as it can be.") : ""));
    if (queue.progress?.id === shot.id) bar.value = queue.progress.share;
    else bar.removeAttribute("value");
    bar.hidden = Boolean(shot.refusal);
    if (!shot.sentAt || shot.refusal || isRunning(shot) || shot.check.status === shown) return;
    shown = shot.check.status;
    if (spare) spare.remove();
    await loadVerdict();
  }

  body.onclick = (event) => {
    const link = event.target.closest("a[href^='/upload?']");
    if (!link) return;
    event.preventDefault();
    close({ again: Object.fromEntries(new URL(link.href).searchParams), advice: body.querySelector("h1 + p").textContent });
  };
  body.onsubmit = (event) => {
    const form = event.target;
    if (form.dataset.then) return; // it leads to another page
    event.preventDefault();
    const values = { ...Object.fromEntries(new FormData(form)), ...JSON.parse(event.submitter?.dataset.sends ?? "{}") };
    attempt(form, async () => {
      await call("POST", form.dataset.post, values);
      await lookUp(shot);
      shown = null;
      flush();
      await follow();
    });
  };
  queue.addEventListener("change", follow);
  dialog.addEventListener("close", () => queue.removeEventListener("change", follow));
  follow();
  if (shot.sentAt) lookUp(shot).catch(() => {}); // it may have moved on since it was last seen
  return answer;
}
