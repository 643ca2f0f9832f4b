// Showing what is wrong with a form beside its fields, and keeping what was typed in it.

import { make } from "./elements.js";
import { t } from "./words.js";

const DRAFTS = `drafts ${location.pathname}`;
const drafts = new Map(JSON.parse(sessionStorage.getItem(DRAFTS)));
sessionStorage.removeItem(DRAFTS);
const sentForms = new WeakSet();
let errorCount = 0;

function errorNote(text, className) {
  const note = make("span", { className, id: `form-error-${errorCount++}` }, text);
  note.setAttribute("role", "alert");
  return note;
}

function clearError(field) {
  field.errorNote?.remove();
  field.errorNote = null;
  field.removeAttribute("aria-invalid");
  field.removeAttribute("aria-errormessage");
}

export function clearErrors(form) {
  for (const field of form.querySelectorAll("[aria-invalid]")) clearError(field);
  for (const note of form.querySelectorAll(".form-error")) note.remove();
}

// Puts the sentence under the field, and moves the focus to the form's first field with an error.
function showBeside(field, text) {
  if (field.errorNote) return;
  field.errorNote = errorNote(text, "field-error");
  field.setAttribute("aria-invalid", "true");
  field.setAttribute("aria-errormessage", field.errorNote.id);
  const label = field.closest("label");
  if (field.type === "radio" && field.closest("fieldset")) field.closest("fieldset").append(field.errorNote);
  else if (["checkbox", "radio"].includes(field.type)) (label ?? field).after(field.errorNote);
  else if (field.matches("input, select, textarea")) field.after(field.errorNote);
  else field.append(field.errorNote);
  for (let fold = field.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  const first = field.closest("form")?.querySelector("[aria-invalid]") ?? field;
  first.focus();
  first.scrollIntoView({ block: "center" });
}

// The element that a fault's path leads to, or null. A key is a field's `name`, and two keys may be one dotted name.
// An index picks a child of an element that has the key before it as its `data-list`.
function fieldAt(form, path) {
  let found = form;
  for (const [at, key] of path.entries()) {
    if (typeof key === "number") {
      if (found === form) break;
      if (found.dataset.list) found = found.children[key] ?? found;
    } else {
      const [name, dotted] = [key, `${key}.${path[at + 1]}`].map(CSS.escape);
      found = found.querySelector(`[name="${name}"], [name="${dotted}"], [data-list="${name}"]`) ?? found;
    }
  }
  return found === form || found.type === "hidden" || found.closest("[hidden]") ? null : found;
}

// A fault's sentence for where its field is not in sight.
export function namedSentence({ path, message, standalone }) {
  const keys = path.map((key) => (typeof key === "number" ? key + 1 : key.replaceAll("_", " ")));
  return standalone || !keys.length ? message : `${keys.join(" › ")}: ${message}`;
}

// Shows each of the error's `fields` beside its field, and whatever has none at the end of the form.
export function showError(form, error) {
  const unplaced = error.fields?.length ? [] : [error.message];
  for (const fault of error.fields ?? []) {
    const field = fieldAt(form, fault.path);
    if (field) showBeside(field, fault.message);
    else unplaced.push(namedSentence(fault));
  }
  if (!unplaced.length) return;
  const note = form.appendChild(errorNote([...new Set(unplaced)].join(" "), "note bad form-error"));
  note.scrollIntoView({ block: "nearest" });
}

// What the browser found wrong with a field. Its own sentence would be in its language, and not in the page's.
function validitySentence({ validity, type, min, max, step, maxLength }) {
  if (validity.badInput) return type === "number" ? t("Enter a number.") : t("Enter a valid date.");
  if (validity.valueMissing && type === "checkbox") return t("Tick this to go on.");
  if (validity.valueMissing && ["radio", "select-one"].includes(type)) return t("Choose one of the options.");
  if (validity.valueMissing) return type === "file" ? t("Choose a file.") : t("Fill this in.");
  if (validity.tooLong) return t("Use at most {n} characters.", { n: maxLength });
  if (validity.typeMismatch && type === "email") return t("Enter one email address, such as name@example.com.");
  if (validity.typeMismatch) return t("Enter a web address that starts with https://.");
  if (validity.rangeUnderflow) return type === "number" ? t("Enter {n} or more.", { n: min }) : t("Choose {day} or later.", { day: min });
  if (validity.rangeOverflow) return type === "number" ? t("Enter {n} or less.", { n: max }) : t("Choose {day} or earlier.", { day: max });
  if (validity.stepMismatch) return Number(step || 1) === 1 ? t("Enter a whole number.") : t("Enter a multiple of {n}.", { n: step });
  return t("This value cannot be used here.");
}

// A radio group's error is held by its first button.
const holderOf = (field) => (field.type === "radio" && field.form?.querySelector(`[name="${CSS.escape(field.name)}"]`)) || field;

function onInvalid(event) {
  event.preventDefault();
  clearError(holderOf(event.target));
  showBeside(holderOf(event.target), validitySentence(event.target));
}

// A browser silently cuts a pasted text to the field's length. Left whole, it is reported as too long instead.
function pasteWhole({ target }) {
  const limit = target.getAttribute("maxlength");
  if (!limit) return;
  target.removeAttribute("maxlength");
  setTimeout(() => target.setAttribute("maxlength", limit));
}

// Whether a field no longer holds what the page came with. A hidden one counts, since it is there to be sent.
export function isEdited(field) {
  if (field.options) return field.value !== ([...field.options].find((option) => option.defaultSelected) ?? field.options[0])?.value;
  if (["checkbox", "radio"].includes(field.type)) return field.checked !== field.defaultChecked;
  return ["hidden", "fieldset"].includes(field.type) || field.value !== field.defaultValue;
}

// Each text field of the page's forms, with a key by which the reloaded page finds it again.
function textFields() {
  const fields = document.querySelectorAll("form :is(textarea, input:not([type]), [type=text], [type=email], [type=number])[name]");
  const keyOf = (field, form) => [form.getAttribute("id"), { ...form.dataset }, field.name, [...form.elements].indexOf(field)];
  return [...fields].map((field) => [JSON.stringify(keyOf(field, field.form)), field]);
}

// Reloads the page. What was typed in its forms is there again afterwards, but for a form that has just been sent.
export function reloadKeepingDrafts() {
  for (const form of document.querySelectorAll("form.busy")) sentForms.add(form);
  const typed = textFields().filter(([, field]) => !sentForms.has(field.form) && field.value !== field.defaultValue);
  if (typed.length) sessionStorage.setItem(DRAFTS, JSON.stringify(typed.map(([key, field]) => [key, field.value])));
  location.reload();
}

// A script that adds a form to the page calls this again.
export function restoreDrafts() {
  for (const [key, field] of textFields()) {
    if (drafts.has(key)) field.value = drafts.get(key);
    drafts.delete(key);
  }
}

// A chip adds its words to the field that its `data-fills` names, once.
function addChip(chip) {
  const field = chip.form.elements[chip.dataset.fills];
  const typed = field.value.trim();
  if (typed.includes(chip.textContent)) return;
  const separator = /(^|[.,;:!?])$/.test(typed) ? " " : ". ";
  field.value = `${typed}${separator}${chip.textContent}`.trim();
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

export function setUpForms() {
  document.addEventListener("invalid", onInvalid, { capture: true }); // it does not bubble
  document.addEventListener("input", ({ target }) => clearError(holderOf(target)));
  document.addEventListener("paste", pasteWhole);
  document.addEventListener("click", ({ target }) => target.dataset.fills && addChip(target));
  restoreDrafts();
}
