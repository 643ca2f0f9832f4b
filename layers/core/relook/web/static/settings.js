// Saves an asset's or a view's settings. Only edited fields are sent, so an old page undoes nobody else's change.

import { call, onSubmit } from "./api.js";
import { isEdited } from "./forms.js";
import { t } from "./words.js";

const form = document.querySelector("form[data-settings]");

function valueIn(field) {
  if (field.type === "checkbox") return field.checked;
  if (field.value === "") return JSON.parse(field.dataset.empty ?? "null");
  if (field.type === "number") return field.valueAsNumber;
  if (!("json" in field.dataset)) return field.value;
  try {
    return JSON.parse(field.value);
  } catch {
    throw new Error(t("Write {name} like {example}.", { name: field.name, example: field.placeholder }));
  }
}

// A threshold's field is named GROUP.NAME.
function changes() {
  const body = { policy_changes: {} };
  for (const field of [...form.querySelectorAll("input, select")].filter(isEdited)) {
    const [group, name] = field.name.split(".");
    if (name) body.policy_changes[group] = { ...body.policy_changes[group], [name]: valueIn(field) };
    else body[field.name] = valueIn(field);
  }
  return body;
}

onSubmit(form, async () => {
  await call("PATCH", form.dataset.settings, changes());
  location.assign(form.dataset.then);
});
