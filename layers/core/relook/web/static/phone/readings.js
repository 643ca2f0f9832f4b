// The sheet on which a view's questions are answered, beside the photo that was just taken. It needs no signal.

import { button, make, note, say } from "../elements.js";
import { clearErrors, showError } from "../forms.js";
import { meaningsOf, numberIn, written } from "../numbers.js";
import { t } from "../words.js";
import { isMine } from "./queue.js";
import { openSheet } from "./sheet.js";
import { unsentShots } from "./storage.js";

const SAME_VISIT_MS = 3600_000; // answers that are older are not offered again

const pathOf = (question) => ["readings", question.id];
const nameOf = (question) => pathOf(question).join(".");
const captionOf = ({ text, unit, required }) => [text, unit && `(${unit})`, !required && `· ${t("optional")}`].filter(Boolean).join(" ");

function isWithinLimits({ kind, minimum, maximum, expected, failing }, value) {
  if (kind === "number") return value >= (minimum ?? value) && value <= (maximum ?? value);
  return kind === "yes_no" ? value === (expected ?? value) : !failing.includes(value);
}

// A field has `element`, `peek` for the answer so far, and `read`, which also says what is wrong with it.
function numberField(question, given) {
  const value = typeof given === "number" ? written(given) : "";
  const input = make("input", { name: nameOf(question), inputMode: "decimal", autocomplete: "off", value });
  // A phone's number pad may have no minus.
  const flip = button("±", () => {
    input.value = input.value.startsWith("-") ? input.value.slice(1) : `-${input.value}`;
    input.dispatchEvent(new Event("input", { bubbles: true }));
    input.focus();
  });
  flip.ariaLabel = t("Change the sign");
  const peek = () => {
    const meanings = meaningsOf(input.value);
    return meanings.length === 1 ? meanings[0] : null;
  };
  const element = make("div", { className: "reading" }, make("label", {}, captionOf(question), input), flip);
  return { element, peek, read: () => numberIn(input, pathOf(question)) };
}

function optionsField(question, given) {
  const options = question.kind === "choice" ? question.choices.map((choice) => [choice, choice]) : [[true, t("Yes")], [false, t("No")]];
  const radios = options.map(([value]) => make("input", { type: "radio", name: nameOf(question), checked: value === given }));
  const labels = options.map(([, text], at) => make("label", {}, radios[at], text));
  const element = make("fieldset", {}, make("legend", {}, captionOf(question)), make("div", { className: "segments" }, ...labels));
  const peek = () => options[radios.findIndex((radio) => radio.checked)]?.[0] ?? null;
  return { element, peek, read: peek };
}

function fieldFor(question, given) {
  const field = (question.kind === "number" ? numberField : optionsField)(question, given);
  const warning = note("warn", "");
  const warn = () => {
    warning.hidden = field.peek() === null || isWithinLimits(question, field.peek());
    say(warning, warning.hidden ? "" : t("Out of limits. Look again: if it is right, a reviewer will be asked."));
  };
  warn();
  return { ...field, question, element: make("div", { className: "stack", oninput: warn }, field.element, warning) };
}

// The answers of this visit's earlier photo, by their questions' ids: one that waits on the phone, or one sent back.
async function answersSoFar(stop) {
  const isOfThisVisit = ({ request, takenAt }) => request.view_id === stop.view_id && request.subject_id === stop.subject_id && Date.now() - takenAt < SAME_VISIT_MS;
  const waiting = (await unsentShots()).filter(isMine).findLast(isOfThisVisit)?.request;
  if (waiting?.readings && waiting.questions_version === stop.questions_version) return waiting.readings;
  const isStillAsked = ({ question }) => stop.questions.some(({ id, text, unit }) => id === question.id && text === question.text && unit === question.unit);
  const isFresh = !(Date.now() - stop.fetchedAt > SAME_VISIT_MS);
  return Object.fromEntries((isFresh ? stop.answered : []).filter(isStillAsked).map(({ question, value }) => [question.id, value]));
}

// Resolves to the answers by their questions' ids, or to null if the photo is given up.
function askOnSheet(stop, file, given) {
  const { dialog, body, footer, answer, close } = openSheet([stop.name, stop.view_name].join(" · "));
  const fields = stop.questions.map((question) => fieldFor(question, given[question.id]));
  const form = make("form", { className: "card fields readings", id: "readings" }, ...fields.map(({ element }) => element));
  const photo = make("img", { className: "asked-beside", src: URL.createObjectURL(file), alt: t("The photo"), onerror: () => photo.remove() });
  photo.onclick = () => photo.classList.toggle("whole"); // to read a gauge from it
  const anyway = Object.assign(button(t("I cannot answer: ask a reviewer"), () => save({ withBlanks: true })), { hidden: true });
  function save({ withBlanks = false } = {}) {
    clearErrors(form);
    const values = fields.map((field) => field.read());
    const blank = fields.filter(({ question }, at) => question.required && values[at] === null);
    if (blank.length && !withBlanks) {
      anyway.hidden = false;
      showError(form, { fields: blank.map(({ question }) => ({ path: pathOf(question), message: t("This needs an answer.") })) });
    } else if (!values.includes(undefined)) close(Object.fromEntries(fields.map(({ question }, at) => [question.id, values[at]])));
  }
  form.append(anyway, make("button", { hidden: true })); // a form of several fields needs one for Enter to work
  form.oninput = () => (anyway.hidden ||= fields.every(({ question, peek }) => !question.required || peek() !== null));
  form.onsubmit = (event) => {
    event.preventDefault();
    save();
  };
  const giveUp = () => confirm(t("Discard this photo and its answers?")) && close();
  dialog.oncancel = (event) => {
    event.preventDefault();
    giveUp();
  };
  const again = Object.keys(given).length > 0 && note("info", t("These are the answers that came with the last photo."));
  body.ariaLive = "off";
  body.append(...[photo, again, form].filter(Boolean));
  footer.append(button(t("Discard"), giveUp, "large"), button(t("Save"), () => save(), "large primary"));
  if (!again) form.querySelector("input").focus();
  const holdPage = (event) => event.preventDefault(); // the photo is stored only with its answers
  addEventListener("beforeunload", holdPage);
  return answer.finally(() => {
    removeEventListener("beforeunload", holdPage);
    URL.revokeObjectURL(photo.src);
  });
}

// The request with the answers to the stop's questions, if it has any. Null if the photographer gives the photo up.
// For a second shot and for a baseline's retake the server keeps the first photo's answers, so nothing is asked.
export async function withReadings(stop, request, file) {
  const hasAnswers = request.retake || (request.second_to && stop.answered?.length);
  if (!stop.questions?.length || hasAnswers || (request.as_baseline && !request.closes)) return request;
  const readings = await askOnSheet(stop, file, await answersSoFar(stop));
  const { subject_id, view_id, questions_version } = stop;
  return readings && { ...request, subject_id, view_id, readings, questions_version };
}
