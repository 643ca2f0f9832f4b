// Saves the thresholds that are filled in as overrides, and drops those that were emptied.

import { call, onSubmit } from "./api.js";
import { t } from "./words.js";

const form = document.querySelector("form[data-thresholds]");
const status = form.querySelector("[role=status]");

function valueIn(field) {
  if (field.type === "number") return field.valueAsNumber;
  if (!("json" in field.dataset)) return field.value;
  try {
    return JSON.parse(field.value);
  } catch {
    throw new Error(t("Write {name} like {example}.", { name: field.name, example: field.placeholder }));
  }
}

function overrides() {
  const policy = JSON.parse(form.dataset.own); // it may hold some that the form does not show
  for (const field of form.querySelectorAll("input, select")) {
    const [group, name] = field.name.split(".");
    if (field.value) policy[group] = { ...policy[group], [name]: valueIn(field) };
    else delete policy[group]?.[name];
  }
  return Object.fromEntries(Object.entries(policy).filter(([, values]) => Object.keys(values).length));
}

form.addEventListener("input", () => (status.textContent = ""));
onSubmit(form, async () => {
  await call("PATCH", form.dataset.thresholds, { policy: overrides() });
  status.textContent = t("Saved.");
});
