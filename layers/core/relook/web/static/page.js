// What every page does: local times, forms that call the API, and waiting for a running check.

import { attempt, call, until } from "./api.js";
import { isEdited, reloadKeepingDrafts, setUpForms } from "./forms.js";
import { language } from "./words.js";

// The browser's own region, if it speaks the page's language: 1/2 is not the same day in London and Boston.
const locale = navigator.languages.find((each) => each.startsWith(language)) ?? language;
for (const time of document.querySelectorAll("time[datetime]")) {
  const style = { dateStyle: "medium", timeStyle: "day" in time.dataset ? undefined : "short" };
  const here = new Date(time.dateTime).toLocaleString(locale, style);
  // A time that has a zone is shown as its site's clocks show it. The zone is named if the reader's own differ.
  const { zone } = time.dataset;
  const there = zone ? new Date(`${time.dateTime.slice(0, 19)}Z`).toLocaleString(locale, { ...style, timeZone: "UTC" }) : here;
  time.textContent = there === here || !style.timeStyle ? there : `${there} ${zone.replace(/^[+-]/, "UTC$&")}`;
}

// A form's fields as JSON. A named fieldset becomes a list of one object; `data-empty` is the JSON for a blank field.
// A form that patches gives only its edited fields, so that an old page cannot undo what someone else has changed.
function valuesOf(group) {
  const values = {};
  for (const field of group.elements) {
    if (!field.name || field.parentElement.closest("fieldset[name], form") !== group) continue;
    if (field.type === "radio" && !field.checked) continue;
    if ("patch" in group.dataset && !isEdited(field)) continue;
    if (field.type === "fieldset") values[field.name] = [valuesOf(field)];
    else if (field.type === "checkbox") values[field.name] = field.checked;
    else if (field.value !== "") values[field.name] = field.type === "number" ? field.valueAsNumber : field.value;
    else if (field.dataset.empty) values[field.name] = JSON.parse(field.dataset.empty);
  }
  return values;
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  const method = ["post", "put", "patch", "delete"].find((each) => each in form.dataset);
  if (!method || event.defaultPrevented) return;
  event.preventDefault();
  const { then, confirm: question } = form.dataset;
  if (question && !confirm(question)) return;
  const body = { ...valuesOf(form), ...JSON.parse(event.submitter?.dataset.sends ?? "{}") };
  attempt(form, async () => {
    const answer = await call(method.toUpperCase(), form.dataset[method], method === "delete" ? undefined : body);
    if (then) location.assign(then.replace("{id}", answer.id));
    else reloadKeepingDrafts();
  });
});

const more = document.getElementById("show-more");
if (more) {
  const show = (open) => more.setAttribute("aria-expanded", open);
  addEventListener("click", ({ target }) => show(more.contains(target) && more.ariaExpanded !== "true"));
  addEventListener("keydown", ({ key }) => key === "Escape" && show(false));
}

setUpForms();

const { watch, status } = document.querySelector("[data-watch]")?.dataset ?? {};
if (watch) until(watch, (answer) => (answer.check ?? answer).status !== status).finally(reloadKeepingDrafts);

delete document.documentElement.dataset.loading;
