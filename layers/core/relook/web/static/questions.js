// Writing a view's questions. Each keeps its id, so that its plot goes on after an edit.

import { call, onSubmit } from "./api.js";
import { numberIn, written } from "./numbers.js";
import { t } from "./words.js";

const form = document.getElementById("questions");
const [list, addButton] = ["asked", "add"].map((id) => document.getElementById(id));
const { questions, questions_version } = JSON.parse(form.dataset.asked);
let edited = false;

const fieldOf = (item, name) => item.querySelector(`[name=${name}]`);
const linesOf = (field) => field.value.split("\n").map((line) => line.trim()).filter(Boolean);

function tidy() {
  [...list.children].forEach((item, at) => {
    item.querySelector("h2").textContent = t("Question {n}", { n: at + 1 });
    for (const part of item.querySelectorAll("[data-kind]")) part.hidden = part.dataset.kind !== fieldOf(item, "kind").value;
    fieldOf(item, "expected").required = fieldOf(item, "kind").value === "yes_no"; // either default could pass a fault
  });
  addButton.hidden = list.children.length >= Number(form.dataset.most);
  document.getElementById("none").hidden = list.children.length > 0;
}

function add(question) {
  const item = list.appendChild(document.getElementById("question").content.firstElementChild.cloneNode(true));
  for (const [name, value] of Object.entries(question)) {
    const field = fieldOf(item, name);
    if (field.type === "checkbox") field.checked = value;
    else if (Array.isArray(value)) field.value = value.join("\n");
    else if (name === "expected") field.value = question.kind === "yes_no" ? JSON.stringify(value) : "";
    else field.value = typeof value === "number" ? written(value) : (value ?? "");
  }
  return item;
}

function read(item, at) {
  const field = (name) => fieldOf(item, name);
  const limit = (name) => numberIn(field(name), ["questions", at, name]);
  const ofKind = {
    number: () => ({ unit: field("unit").value, minimum: limit("minimum"), maximum: limit("maximum") }),
    yes_no: () => ({ expected: JSON.parse(field("expected").value) }),
    choice: () => ({ choices: linesOf(field("choices")), failing: linesOf(field("failing")) }),
  };
  const kind = field("kind").value;
  return { id: field("id").value || null, text: field("text").value, kind, required: field("required").checked, ...ofKind[kind]() };
}

function noteEdit() {
  edited = true;
  tidy();
}

questions.forEach(add);
tidy();

addButton.onclick = () => {
  fieldOf(add({}), "text").focus();
  noteEdit();
};
list.onclick = ({ target }) => {
  const item = target.closest("li");
  if (target.type !== "button" || !target.value) return;
  if (target.value === "up") item.previousElementSibling?.before(item);
  if (target.value === "down") item.nextElementSibling?.after(item);
  if (target.value === "remove") item.remove();
  noteEdit();
  (target.isConnected ? target : addButton).focus();
};
form.oninput = noteEdit;
addEventListener("beforeunload", (event) => edited && event.preventDefault());

onSubmit(form, async () => {
  const asked = [...list.children].map(read);
  if (asked.flatMap(Object.values).includes(undefined)) return; // a limit is unclear, and its field says so
  await call("PUT", `/api${location.pathname}`, { questions: asked, on_version: questions_version });
  edited = false;
  location.assign(form.dataset.back);
});
