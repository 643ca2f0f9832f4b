// One condition report: follow the comparison, keep the choices until they are sent, and fetch the PDF afterwards.

import "./downloads.js";
import { call, onSubmit, until } from "./api.js";
import { figure, say } from "./elements.js";
import { finish } from "./tasks.js";
import { t } from "./words.js";

const CHOICES = `choices ${location.pathname}`;
const JUST_DECIDED = `decided ${location.pathname}`;
const [comparing, form, deleting] = ["comparing", "decisions", "delete"].map((id) => document.getElementById(id));
const changes = [...document.querySelectorAll("[data-change]")].map(({ dataset }) => dataset.change);

function showProgress({ status, note, done, total }) {
  if (total) Object.assign(comparing.querySelector("progress"), { max: total, value: done });
  if (note) say(comparing.querySelector("[role=status]"), note);
  return status !== "comparing";
}

function keepChoices() {
  const chosen = new FormData(form);
  localStorage.setItem(CHOICES, JSON.stringify([...chosen]));
  const left = changes.filter((id) => !chosen.has(id)).length;
  say(document.getElementById("left"), left ? t("Left to decide: {count}.", { count: figure(left) }) : t("Every change is decided."));
}

async function decide() {
  const chosen = new FormData(form);
  const decisionOn = (id) => [id, { accepted: chosen.get(id) === "accept", note: chosen.get(`note ${id}`) }];
  await call("POST", form.dataset.url, { changes: Object.fromEntries(changes.map(decisionOn)) });
  sessionStorage.setItem(JUST_DECIDED, "yes");
  history.scrollRestoration = "manual";
  location.reload();
}

if (comparing) until(comparing.dataset.url, showProgress).finally(() => location.reload());
if (changes.length) {
  for (const [name, value] of JSON.parse(localStorage.getItem(CHOICES)) ?? []) form.elements[name].value = value;
  keepChoices();
  form.addEventListener("input", keepChoices);
  // Enter in a note would send the decisions, which cannot be taken back.
  form.addEventListener("keydown", (event) => event.key === "Enter" && event.target.matches("input") && event.preventDefault());
  onSubmit(form, decide);
} else {
  localStorage.removeItem(CHOICES);
}
if (sessionStorage.getItem(JUST_DECIDED)) {
  sessionStorage.removeItem(JUST_DECIDED);
  document.querySelector("#pdf form").requestSubmit();
}
onSubmit(deleting, async () => {
  await finish(await call("DELETE", deleting.dataset.url));
  location.assign("/conditions");
});
