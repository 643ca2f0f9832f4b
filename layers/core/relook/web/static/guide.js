// The guide chat. The server renders the turns; this asks, waits, and adds the new ones.

import { attempt, call } from "./api.js";
import { make } from "./elements.js";
import { restoreDrafts } from "./forms.js";
import { finish } from "./tasks.js";
import { t } from "./words.js";

const panel = document.querySelector("[data-guide]");

async function rendered() {
  const response = await fetch(panel.dataset.guide);
  if (response.status !== 200) return null;
  return make("template", { innerHTML: await response.text() }).content;
}

async function addNewTurns() {
  const turns = panel.querySelector(".turns");
  const all = (await rendered())?.querySelectorAll(".turns > li") ?? [];
  turns.append(...[...all].filter((turn) => !document.getElementById(turn.id)));
  turns.lastElementChild?.scrollIntoView({ block: "nearest" });
}

function listen(form) {
  const { question, photo } = form.elements;
  const caption = form.querySelector(".attach span");
  const unattached = caption.textContent;
  photo.addEventListener("change", () => (caption.textContent = photo.files[0]?.name ?? unattached));
  question.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.querySelector("button").click(); // which does nothing while a turn is under way
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const [file] = photo.files;
    const words = question.value.trim() || (file && t("Check this photo."));
    if (!words) return question.focus();
    question.readOnly = true;
    await attempt(form, async () => {
      const task = await call("POST", `/api${panel.dataset.guide}`, { question: words, with_photo: Boolean(file) });
      await finish(task, { file, bar: form.querySelector("progress") });
      form.reset();
      caption.textContent = unattached;
      await addNewTurns();
    });
    question.readOnly = false;
    document.dispatchEvent(new Event("job-moved"));
  });
}

const content = await rendered().catch(() => null);
if (content) {
  panel.append(content);
  panel.hidden = false;
  restoreDrafts();
  listen(panel.querySelector("form"));
}
