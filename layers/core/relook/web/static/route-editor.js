// The form that adds or changes an inspection route: its owner, its days, and its stops in order.

import { call, onSubmit } from "./api.js";
import { button, make, pill, say } from "./elements.js";
import { clearErrors } from "./forms.js";
import { t } from "./words.js";

const $ = (selector) => document.querySelector(selector);
const form = $("#editor");
const route = JSON.parse($("#route").textContent); // null for a new one
const field = (name) => form.elements[name];
const keyOf = (stop) => `${stop.subject_id}/${stop.view_id}`;
const titleOf = (stop) => `${stop.name} · ${stop.view_name}`;
const described = (stop) => make("div", { className: "grow" }, make("span", { className: "name" }, titleOf(stop)), make("p", { className: "quiet" }, stop.tag));

let stops = route?.stops ?? [];
let found = [];
let newestSearch = 0;

const isFree = (stop) => !stop.route_id || stop.route_id === route?.id;
const notYetStops = () => found.filter((each) => !stops.some((stop) => keyOf(stop) === keyOf(each)));

function setStops(next, focusId) {
  stops = next;
  clearErrors(form);
  draw();
  if (focusId) (document.getElementById(focusId) ?? $("#find")).focus();
}

function moveTo(stop, index, focusId) {
  const others = stops.filter((each) => each !== stop);
  setStops(others.toSpliced(Math.max(0, index), 0, stop), focusId);
}

// Enter would otherwise save the whole route.
function leaveOnEnter(event) {
  if (event.key !== "Enter") return;
  event.preventDefault();
  event.target.blur();
}

function stopRow(stop, index) {
  const control = (name, text, label, act) => {
    const id = `${name}-${keyOf(stop)}`;
    return Object.assign(button(text, () => act(id), "small"), { id, ariaLabel: label });
  };
  const name = titleOf(stop);
  const position = make("input", { className: "position", id: `at-${keyOf(stop)}`, inputMode: "numeric", value: index + 1, ariaLabel: t("Place of {name}", { name }) });
  position.onchange = () => moveTo(stop, (Number.parseInt(position.value, 10) || index + 1) - 1);
  position.onkeydown = leaveOnEnter;
  return make(
    "li",
    {},
    position,
    described(stop),
    control("up", "↑", t("Move {name} up", { name }), (id) => moveTo(stop, index - 1, id)),
    control("down", "↓", t("Move {name} down", { name }), (id) => moveTo(stop, index + 1, id)),
    control("off", "✕", t("Take {name} off", { name }), () => setStops(stops.toSpliced(index, 1), stops[index + 1] && `off-${keyOf(stops[index + 1])}`)),
  );
}

function foundRow(stop, index, all) {
  if (!isFree(stop)) return make("li", {}, described(stop), pill("plain", t("On another route")));
  const next = all.slice(index + 1).find(isFree);
  const add = button(t("Add"), () => setStops([...stops, stop], next && `add-${keyOf(next)}`), "small");
  return make("li", {}, described(stop), Object.assign(add, { id: `add-${keyOf(stop)}`, ariaLabel: t("Add {name}", { name: titleOf(stop) }) }));
}

function draw() {
  $("#stops").replaceChildren(...stops.map(stopRow));
  $("#no-stops").hidden = stops.length > 0;
  $("#found").replaceChildren(...notYetStops().map(foundRow));
  $("#add-all").hidden = !notYetStops().some(isFree);
  $("#weekdays").hidden = field("schedule.unit").value !== "week";
}

async function search() {
  const turn = ++newestSearch;
  const query = new URLSearchParams({ q: $("#find").value, site: route?.site ?? field("site").value });
  const page = await call("GET", `/api/subjects?${query}`).catch((failure) => ({ items: [], failure }));
  if (turn !== newestSearch) return;
  const stopsOf = ({ id, name, tag, views }) =>
    views.filter((view) => !view.retired).map((view) => ({ subject_id: id, view_id: view.id, name, tag, view_name: view.name, route_id: view.route_id }));
  found = page.items.flatMap(stopsOf);
  const more = page.cursor ? t("There are more. Search to find them.") : "";
  say($("#found-note"), page.failure?.message ?? (found.length ? more : t("No asset at this site matches.")));
  draw();
}

function values() {
  const unit = field("schedule.unit").value;
  const ticked = [...$("#weekdays").querySelectorAll(":checked")].map(({ value }) => Number(value));
  const schedule = {
    first_day: field("schedule.first_day").value,
    every: field("schedule.every").valueAsNumber,
    unit,
    weekdays: unit === "week" ? ticked : [],
    days_allowed: field("schedule.days_allowed").valueAsNumber || null,
  };
  const ids = stops.map(({ subject_id, view_id }) => ({ subject_id, view_id }));
  return { name: field("name").value, owner_id: field("owner_id").value, schedule, stops: ids };
}

const asLoaded = values();

// Only what was edited, so that an old page cannot undo what someone else has changed.
function edits() {
  const edited = Object.entries(values()).filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(asLoaded[name]));
  const changes = Object.fromEntries(edited);
  return changes.stops ? { ...changes, on_revision: route.revision } : changes;
}

onSubmit(form, async () => {
  const saved = route
    ? await call("PATCH", `/api/inspection-routes/${route.id}`, edits())
    : await call("POST", "/api/inspection-routes", { ...values(), site: field("site").value });
  location.assign(`/routes/${saved.id}`);
});
$("#find").oninput = search;
$("#find").onkeydown = leaveOnEnter;
$("#add-all").onclick = () => setStops([...stops, ...notYetStops().filter(isFree)]);
field("schedule.unit").onchange = draw;
field("site")?.addEventListener("change", search);
draw();
await search();
