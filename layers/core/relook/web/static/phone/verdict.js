// The sheet that follows one shot: on its way, and then its verdict. The verdict is the server's own HTML.

import { ask, attempt } from "../api.js";
import { button, make, note, say } from "../elements.js";
import { t } from "../words.js";
import { reportDamage } from "./damage-sheet.js";
import { discard, enqueueNote, flush, isFinal, isRunning, queue, refreshShot, stopOf, update, wantsAnother } from "./queue.js";
import { stateOf } from "./rows.js";
import { nameTheView, openSheet } from "./sheet.js";
import { takesSpare, titleOf } from "./shoot.js";
import { findShot } from "./storage.js";

const MAX_NOTE_LENGTH = 1000;

// The form for a note while there is no verdict, which brings its own.
function noteForm(isOpen) {
  const text = make("textarea", { name: "text", rows: 3, maxLength: MAX_NOTE_LENGTH, required: true });
  const save = make("div", { className: "actions" }, make("button", { className: "button" }, t("Save the note")));
  const form = make("form", { className: "fields" }, make("label", {}, t("What do you see?"), text), save);
  return make("details", { className: "card", open: isOpen }, make("summary", {}, t("Add a note")), form);
}

class VerdictSheet {
  #shot;
  #sheet;
  #shownState = null; // the server's answer for which the verdict was loaded
  #doing = make("h1");
  #bar = make("progress", { max: 1, ariaLabel: t("Sending…") });
  #why = make("p");
  #waiting = make("div", { className: "card stack" }, this.#doing, this.#bar, this.#why);
  #content = make("div", { className: "stack" });
  #unsentNotes = make("div", { className: "stack" });
  #spare = button(t("Take a second shot and move on"), () => this.#sheet.close({ spare: true }), "large");
  #scanNext = button(t("Scan the next label"), () => this.#sheet.close({ scan: true }), "large");
  #remove = button(t("Remove from this list"), () => discard(this.#shot).then(() => this.#sheet.close()));

  constructor(shot, withNote) {
    this.#shot = shot;
    this.#sheet = openSheet(titleOf(stopOf(shot)));
    const { dialog, body, footer, close, answer } = this.#sheet;
    this.answer = answer;
    if (!withNote) this.#waiting.append(this.#spare);
    this.#content.append(this.#waiting, noteForm(withNote));
    body.append(this.#content, this.#unsentNotes, this.#remove);
    footer.append(button(t("Back to the round"), () => close(), "large"), this.#scanNext);
    body.onclick = (event) => this.#click(event);
    body.onsubmit = (event) => this.#submit(event);
    const draw = () => this.#draw();
    queue.addEventListener("change", draw);
    dialog.addEventListener("close", () => queue.removeEventListener("change", draw));
    draw();
    if (withNote) body.querySelector("textarea").focus();
    if (shot.sentAt) refreshShot(shot).catch(() => {}); // it may have moved on since it was last seen
  }

  async #draw() {
    const shot = (await findShot(this.#shot.id)) ?? this.#shot;
    this.#shot = shot;
    const hasVerdict = shot.sentAt && !shot.refusal && !isRunning(shot);
    this.#drawHeading(stopOf(shot));
    this.#drawProgress(shot, hasVerdict);
    const kept = t("This note is kept on this device, and is sent as soon as it can be.");
    const asText = ({ text, damage, refusal }) => [damage ? t("Damage reported.") : `“${text}”`, refusal ?? kept].join(" ");
    const notes = (shot.notes ?? []).map((each) => note(each.refusal ? "bad" : "plain", asText(each)));
    if (notes.map((each) => each.textContent).join("") !== this.#unsentNotes.textContent) this.#unsentNotes.replaceChildren(...notes);
    this.#unsentNotes.hidden = !notes.length;
    const waitsForServer = !shot.refusal && (!hasVerdict || shot.notes?.some((each) => !each.refusal));
    this.#remove.hidden = !shot.sentAt || Boolean(waitsForServer);
    if (hasVerdict) await this.#loadVerdict(shot);
  }

  #drawHeading(stop) {
    const title = [titleOf(stop), stop.tag].filter(Boolean).join(" · ");
    if (this.#sheet.heading.querySelector("a")?.textContent === title || !stop.name) return;
    this.#sheet.dialog.ariaLabel = title;
    this.#sheet.heading.replaceChildren(make("a", { href: `/subjects/${stop.subject_id}` }, title));
  }

  #drawProgress(shot, hasVerdict) {
    const isOver = Boolean(hasVerdict || shot.refusal);
    if (isOver) say(this.#doing, stateOf(shot)[1]);
    else say(this.#doing, shot.sentAt ? t("Checking…") : t("Sending…"));
    const isHeldUp = queue.failure && !shot.sentAt;
    say(this.#why, shot.refusal ?? (isHeldUp ? t("The photo is kept on this device, and is sent as soon as it can be.") : ""));
    if (queue.progress?.id === shot.id) this.#bar.value = queue.progress.share;
    else this.#bar.removeAttribute("value");
    this.#bar.hidden = isOver;
    this.#spare.hidden = isOver || !takesSpare(shot);
  }

  async #loadVerdict(shot) {
    const { id, status, state } = shot.check;
    const wanted = [id, status, state, shot.notes?.length].join();
    if (wanted === this.#shownState) return;
    this.#shownState = wanted;
    const html = await fetch(`/checks/${id}/verdict`).then((response) => response.ok && response.text()).catch(() => null);
    if (wanted !== this.#shownState) return;
    if (!html) {
      this.#shownState = null;
      return say(this.#why, t("The server cannot be reached. Check the connection and try again."));
    }
    const typed = this.#content.querySelector("details[open] textarea")?.value;
    this.#content.innerHTML = html; // the template has escaped all that people wrote
    this.#scanNext.classList.toggle("primary", !wantsAnother(shot) && !this.#content.querySelector(".verdict .primary"));
    const field = this.#content.querySelector("textarea");
    if (typed && field) {
      field.value = typed;
      field.closest("details").open = true;
      field.focus();
    } else (this.#content.querySelector(".verdict .primary") ?? this.#scanNext).focus({ preventScroll: true });
  }

  #click(event) {
    const link = event.target.closest("a[href^='/upload?']");
    if (link) {
      event.preventDefault();
      this.#sheet.close({ request: Object.fromEntries(new URL(link.href).searchParams), shot: this.#shot });
    }
    const reporter = event.target.closest("[data-reports-on]");
    if (reporter) {
      event.preventDefault();
      reportDamage(this.#shot, reporter.dataset.reportsOn);
    }
    const chooser = event.target.closest("[data-choose-view]");
    if (chooser) attempt(chooser.parentElement, () => this.#chooseView(chooser));
  }

  async #chooseView(chooser) {
    const check = await nameTheView(chooser);
    if (!check) return;
    this.#shownState = null;
    this.#content.replaceChildren(this.#waiting);
    const notes = this.#shot.notes?.map(({ refusal, ...each }) => each); // damage can be reported now that it has a view
    await update(this.#shot, { check: { id: check.id, status: "running" }, notes });
    flush();
  }

  #submit(event) {
    const form = event.target;
    if (form.dataset.then) return; // it leads to another page
    event.preventDefault();
    const values = { ...Object.fromEntries(new FormData(form)), ...JSON.parse(event.submitter?.dataset.sends ?? "{}") };
    attempt(form, async () => {
      const isSent = await this.#post(form, values);
      form.reset();
      form.closest("details")?.removeAttribute("open");
      if (!isSent) return enqueueNote(this.#shot, values);
      this.#shownState = null;
      await refreshShot(this.#shot);
      flush();
    });
  }

  // Resolves to false for a note that cannot be sent yet. Any other failure is thrown.
  async #post(form, values) {
    if (!form.dataset.post) return false;
    try {
      await ask(form.dataset.post, values);
      return true;
    } catch (failure) {
      if ("text" in values && !isFinal(failure)) return false;
      throw failure;
    }
  }
}

// Resolves to what the photographer wants next: { request, shot } for another photo, { spare }, { scan }, or null.
export const showVerdict = (shot, { withNote = false } = {}) => new VerdictSheet(shot, withNote).answer;
