// Loading a folder of photos: see where each would go, send those that have a place, and follow the checks.

import { attempt, call, onSubmit, uploadAll } from "./api.js";
import { actions, figure, link, make, note, tableCard, tallies } from "./elements.js";
import { finish } from "./tasks.js";
import { t } from "./words.js";

const SHOWN = 200;
const form = document.getElementById("load");
const [output, doing] = ["report", "doing"].map((id) => document.getElementById(id));
const bar = form.querySelector("progress");
const suffixes = form.dataset.suffixes.split(" ");
let load; // { id, photos, files, sent }
let sending = false;

const more = (count) => count > 0 && t("And {count} more.", { count: figure(count) });
const problemTable = (title, problems, count) =>
  tableCard(title, [t("File"), t("Why")], problems.slice(0, SHOWN).map(({ path, message }) => [path, message]), more(count - SHOWN));

async function list(picked) {
  const photos = picked.filter(({ name }) => suffixes.some((suffix) => name.toLowerCase().endsWith(suffix)));
  const [most, limit] = [form.dataset.maxFiles, form.dataset.maxBytes].map(Number);
  if (!photos.length) throw new Error(t("There are no photos in it."));
  if (photos.length > most) {
    throw new Error(t("This page takes {count} photos at a time. Choose one subfolder after another, or use the command relook assets load.", { count: figure(most) }));
  }
  const pathOf = (file) => file.webkitRelativePath || file.name;
  const large = photos.filter(({ size }) => size > limit);
  if (large.length) throw new Error(t("{name} is larger than {size} MB. Take it out of the folder.", { name: pathOf(large[0]), size: limit / 1e6 }));
  const chosen = new Set(photos);
  const skipped = picked.filter((file) => !chosen.has(file) && !/(^|\/)(\.|@eaDir)/.test(pathOf(file)))
    .map((file) => ({ path: pathOf(file), message: t("relook reads no file with this ending.") }));
  const listed = photos.map((file) => ({ path: pathOf(file), modified_at: new Date(file.lastModified) }));
  const staged = await call("POST", "/api/photo-loads", { files: listed });
  load = { ...staged, files: new Map(photos.map((file) => [pathOf(file), file])), sent: new Set() };
  const views = new Set(staged.photos.map((each) => `${each.subject_id} ${each.view_id}`));
  const places = staged.photos.slice(0, SHOWN).map((each) => [each.path, each.subject_name, each.view_name]);
  doing.textContent = t("Nothing is saved yet.");
  output.append(
    tallies([staged.photos.length, t("Photos with a place"), "good"], [views.size, t("Views")], [staged.problems.length, t("Photos without a place"), "bad"]),
    staged.photos.length ? actions(make("button", { className: "button large primary" }, t("Load the photos"))) : "",
    problemTable(t("Photos without a place"), staged.problems, staged.problems.length),
    problemTable(t("Skipped files"), skipped, skipped.length),
    tableCard(t("Where each would go"), [t("File"), t("Asset"), t("View")], places, more(staged.photos.length - SHOWN)),
  );
}

// After a broken connection, pressing the button again sends only what is missing.
async function sendAll({ id, photos, files, sent }) {
  Object.assign(bar, { hidden: false, max: photos.length, value: sent.size });
  doing.textContent = t("Sending the photos. Keep this page open.");
  await uploadAll(`/api/photo-loads/${id}/uploads`, ({ path }) => files.get(path), sent, bar);
}

async function start() {
  sending = true;
  let task;
  try {
    await sendAll(load);
    task = await call("POST", `/api/photo-loads/${load.id}/start`, { purpose: form.elements.purpose.value });
  } finally {
    [sending, bar.hidden, doing.textContent] = [false, true, ""];
  }
  doing.textContent = t("Checking the photos. This goes on if you leave the page.");
  const { result: report } = await finish(task, { bar });
  const counts = [
    [report.baselines, t("Became baselines"), "good"],
    [report.unchanged, t("Unchanged"), "good"],
    [report.logged, t("Logged as changed or doubtful"), "info"],
    [report.in_review, t("Waiting for review"), "warn"],
    [report.loaded_before, t("Loaded before")],
    [report.not_needed, t("Not needed: the view has a baseline")],
    [report.failed, t("Not usable"), "bad"],
  ];
  doing.textContent = t("The photos are loaded.");
  output.replaceChildren(
    tallies(...counts.filter(([count]) => count)),
    report.undated ? note("warn", t("Photos with no date in them or in their paths: {count}. They count as no inspection, and a reviewer must accept any that became a baseline.", { count: figure(report.undated) })) : "",
    report.baselines ? note("info", t("Do the new baselines show damage already? Mark it, or later photos will pass as unchanged.")) : "",
    actions(report.baselines > 0 && link("/first-photos", t("Look them over"), "primary"), link("/", t("See the assets"), report.baselines ? "" : "primary"), report.in_review > 0 && link("/reviews", t("Reviews"))),
    problemTable(t("Not usable"), report.problems, report.failed),
  );
}

form.addEventListener("change", ({ target }) => {
  if (!target.files?.length) return;
  for (const other of form.querySelectorAll("[type=file]")) if (other !== target) other.value = "";
  output.replaceChildren();
  attempt(form, () => list([...target.files]));
});
onSubmit(form, () => output.querySelector("button") && start());
addEventListener("beforeunload", (event) => sending && event.preventDefault());
