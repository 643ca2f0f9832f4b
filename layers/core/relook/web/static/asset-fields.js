// Saves an asset's fields. Only edited ones are sent, so an old page undoes nobody else's change.

import { call, onSubmit } from "./api.js";
import { isEdited, reloadKeepingDrafts } from "./forms.js";

const form = document.querySelector("form[data-asset-fields]");
const { new_name: newName, new_value: newValue } = form.elements;

// A new field needs both its name and its value.
form.addEventListener("input", () => {
  newName.required = newValue.required = Boolean(newName.value || newValue.value);
});

onSubmit(form, async () => {
  const edited = [...form.querySelectorAll("[data-field]")].filter(isEdited).map((input) => [input.dataset.field, input.value]);
  const added = newName.value || newValue.value ? [[newName.value, newValue.value]] : [];
  await call("PATCH", form.dataset.assetFields, { fields: Object.fromEntries([...edited, ...added]) });
  reloadKeepingDrafts();
});
