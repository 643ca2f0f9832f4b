// Starting a condition report: collect the two sets of files, send them, and start the comparison.

import { attempt, call, onSubmit, uploadAll } from "./api.js";
import { figure } from "./elements.js";
import { t } from "./words.js";

const API = "/api/condition-reports";
const form = document.getElementById("sets");
const [bar, doing] = [form.querySelector("progress"), document.getElementById("doing")];
const sets = { before: new Map(), after: new Map() }; // files by their names
let report; // { id, title, sent }, kept so that pressing the button again sends only what is missing
let sending = false;

const isSameFile = (one, other) => one.size === other.size && one.lastModified === other.lastModified;

// Adds [path, file] entries to a set. Another file of the same name gets a number.
function add(zone, entries) {
  const files = sets[zone.name];
  for (const [path, file] of entries) {
    let name = path;
    for (let n = 2; files.has(name) && !isSameFile(files.get(name), file); n++) name = path.replace(/(\.[^./]*)?$/, ` (${n})$1`);
    files.set(name, file);
  }
  report = null;
  zone.querySelector("[role=status]").textContent = files.size ? t("Files chosen: {count}", { count: figure(files.size) }) : "";
  zone.querySelector("button").hidden = !files.size;
  zone.dispatchEvent(new Event("input", { bubbles: true })); // which clears its error
}

// The [path, file] entries of a dropped file or folder.
async function filesIn(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise(entry.file.bind(entry))]];
  const [reader, found] = [entry.createReader(), []];
  for (;;) {
    const batch = await new Promise(reader.readEntries.bind(reader));
    if (!batch.length) return found;
    for (const inner of batch) found.push(...(await filesIn(inner)));
  }
}

async function dropped({ items }) {
  const found = [...items].filter(({ kind }) => kind === "file").map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry ? filesIn(entry) : [[item.getAsFile().name, item.getAsFile()]];
  });
  return (await Promise.all(found)).flat();
}

for (const zone of form.querySelectorAll(".drop")) {
  zone.addEventListener("change", ({ target }) => {
    add(zone, [...target.files].map((file) => [file.webkitRelativePath || file.name, file]));
    target.value = "";
  });
  zone.querySelector("button").onclick = () => {
    sets[zone.name].clear();
    add(zone, []);
  };
  for (const kind of ["dragover", "dragleave", "drop"]) {
    zone.addEventListener(kind, (event) => {
      event.preventDefault();
      zone.classList.toggle("over", kind === "dragover");
      if (kind === "drop" && !sending) attempt(form, async () => add(zone, await dropped(event.dataTransfer)));
    });
  }
}

async function send() {
  const [title, limit] = [form.elements.title.value, Number(form.dataset.maxBytes)];
  const all = [...sets.before, ...sets.after];
  const [large] = all.find(([, file]) => file.size > limit) ?? [];
  if (large) throw new Error(t("{name} is larger than {size} MB. Take it out of the folder.", { name: large, size: limit / 1e6 }));
  if (report?.title !== title) {
    const listed = (files) => [...files].map(([name, file]) => ({ name, modified_at: new Date(file.lastModified) }));
    const { id } = await call("POST", API, { title, before: listed(sets.before), after: listed(sets.after) });
    report = { id, title, sent: new Set() };
  }
  const { id, sent } = report;
  Object.assign(bar, { hidden: false, max: all.length, value: sent.size });
  doing.textContent = t("Sending the photos. Keep this page open.");
  await uploadAll(`${API}/${id}/uploads`, ({ side, name }) => sets[side].get(name), sent, bar);
  await call("POST", `${API}/${id}/start`);
  return id;
}

onSubmit(form, async () => {
  sending = true;
  const id = await send().finally(() => {
    [sending, bar.hidden, doing.textContent] = [false, true, ""];
  });
  location.assign(`/conditions/${id}`);
});
addEventListener("beforeunload", (event) => sending && event.preventDefault());
