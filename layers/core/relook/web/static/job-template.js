// Editing one language of a template. What the form has no field for, such as a citation, is carried along.

import { call, onSubmit } from "./api.js";
import { referenceEditor } from "./job-reference.js";
import { t } from "./words.js";

const form = document.getElementById("template");
const [about, list] = ["about", "steps"].map((id) => document.getElementById(id));
const draft = JSON.parse(form.dataset.draft);
const { written } = form.dataset;
const plan = draft.plans[written] ?? Object.values(draft.plans)[0] ?? { steps: [{}] };
const PLACES = ["work", "keep"];
let edited = false;

function fill(group, values) {
  group.values = values;
  for (const field of group.querySelectorAll("[name]")) {
    const value = values[field.name];
    if (field.type === "checkbox") field.checked = Boolean(value);
    else field.value = PLACES.includes(field.name) ? (value ?? []).map(({ name }) => name).join("\n") : value ?? "";
  }
  return group;
}

function hintsOf(field, before = []) {
  const names = field.value.split("\n").map((line) => line.trim()).filter(Boolean);
  return names.map((name) => before.find((hint) => hint.name === name) ?? { name });
}

function read(group) {
  const valueIn = (field) =>
    field.type === "checkbox" ? field.checked : PLACES.includes(field.name) ? hintsOf(field, group.values[field.name]) : field.value;
  return { ...group.values, ...Object.fromEntries([...group.querySelectorAll("[name]")].map((field) => [field.name, valueIn(field)])) };
}

function tidy() {
  [...list.children].forEach((item, at) => {
    item.querySelector("h2").textContent = t("Step {step}", { step: at + 1 });
    const shows = item.querySelector("[name=must_show]");
    const attested = item.querySelector("[name=attested]").checked;
    shows.parentElement.hidden = attested;
    shows.required = !attested;
  });
}

function add(step) {
  const item = list.appendChild(fill(document.getElementById("step").content.firstElementChild.cloneNode(true), step));
  tidy();
  return item;
}

fill(about, plan);
plan.steps.forEach(add);

// Each place that a step names, in the role that it has where it first comes.
function places() {
  const named = [...list.children].map(read).flatMap((step) => PLACES.flatMap((role) => step[role].map(({ name }) => ({ name, role }))));
  return named.filter(({ name }, at) => named.findIndex((other) => other.name === name) === at);
}

const referenceToSave = referenceEditor(draft.reference, places, () => (edited = true));

document.getElementById("add")?.addEventListener("click", () => add({}).querySelector("input").focus());
list.addEventListener("click", ({ target }) => {
  if (target.type !== "button") return;
  const item = target.closest("li");
  if (target.value === "up") item.previousElementSibling?.before(item);
  if (target.value === "down") item.nextElementSibling?.after(item);
  if (target.value === "remove") item.remove();
  (target.isConnected ? target : document.getElementById("add")).focus();
  edited = true;
  tidy();
});
form.addEventListener("input", () => {
  edited = true;
  tidy();
});
addEventListener("beforeunload", (event) => edited && event.preventDefault());

onSubmit(form, async () => {
  const plans = { ...draft.plans, [written]: { ...read(about), steps: [...list.children].map(read) } };
  const upToDate = document.getElementById("wording-only")?.checked ? Object.keys(plans) : [written];
  const query = new URLSearchParams(upToDate.map((language) => ["up_to_date", language]));
  const trades = new FormData(form).getAll("trades");
  await call("POST", `/api/job-templates?${query}`, { ...draft, version: draft.version + 1, plans, trades, reference: referenceToSave() });
  edited = false;
  location.assign(`/jobs/templates/${draft.id}?written=${written}`);
});
