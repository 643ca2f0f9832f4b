// Importing a spreadsheet: a dry run whenever the file or a choice changes, and then the real thing.

import { attempt, call } from "./api.js";
import { actions, figure, link, make, note, say, tableCard, tallies } from "./elements.js";
import { finish } from "./tasks.js";
import { t } from "./words.js";

const form = document.getElementById("import");
const [output, doing] = ["report", "doing"].map((id) => document.getElementById(id));
const columns = [...form.querySelectorAll("[data-column]")];
const reveal = (choice) => form.querySelector(`[data-for="${choice}"]`)?.removeAttribute("hidden");
let chosenColumns = {};
const skippedColumns = new Set();
let fileName = "";
let latest = 0; // an earlier dry run may still be on its way

function options() {
  const given = ["encoding", "sheet", "elsewhere", "new_tag", "interval_unit", "site"].map((name) => [name, form.elements[name].value]);
  return { ...Object.fromEntries(given.filter(([, value]) => value)), columns: chosenColumns, skip_columns: [...skippedColumns] };
}

function run(dryRun) {
  const [file] = form.elements.file.files;
  const mine = ++latest;
  output.replaceChildren();
  if (!file) return;
  attempt(form, async () => {
    const limit = Number(form.dataset.maxBytes);
    if (file.size > limit) throw new Error(t("The file is larger than {size} MB.", { size: limit / 1e6 }));
    const task = await call("POST", "/api/imports", { ...options(), dry_run: dryRun, skip_errors: !dryRun });
    const onProgress = (now) => say(doing, now.note);
    const ended = await finish(task, { file, bar: form.querySelector("progress"), onProgress }).finally(() => (doing.textContent = ""));
    if (mine === latest) show(ended);
  });
}

function offer(select, none, texts, value) {
  select.replaceChildren(new Option(none, ""), ...texts.map((text) => new Option(text)));
  select.value = value ?? "";
}

// A tick for each column that can be kept as a field. They are drawn again only if they differ, so the focus stays.
function offerFields({ headings, fields }) {
  const list = document.getElementById("kept-columns");
  const offered = [...new Set(headings)].filter((heading) => fields.includes(heading) || skippedColumns.has(heading));
  list.parentElement.hidden = !offered.length;
  const shown = [...list.querySelectorAll("input")].map((tick) => [tick.value, tick.checked]);
  const wanted = offered.map((heading) => [heading, !skippedColumns.has(heading)]);
  if (JSON.stringify(shown) === JSON.stringify(wanted)) return;
  const tick = ([value, checked]) => make("label", { className: "tick" }, make("input", { type: "checkbox", name: "keep", value, checked }), value);
  list.replaceChildren(...wanted.map(tick));
}

function show({ result: report, file }) {
  reveal(report.choice);
  if (report.sheets.length) offer(form.elements.sheet, t("Choose one"), report.sheets);
  if (report.headings.length) {
    reveal("columns");
    for (const select of columns) {
      const { column } = select.dataset;
      offer(select, t("Not read"), report.headings, report.columns[column] ?? chosenColumns[column]);
    }
    if (report.interval_unit) form.elements.interval_unit.value = report.interval_unit;
  }
  offerFields(report);
  if (report.fault) return output.append(Object.assign(note("bad", report.fault), { role: "alert" }));
  const all = file && make("a", { href: file.url, download: file.name }, t("Download the whole list"));
  const remarks = (title, rows, count) =>
    tableCard(title, [t("Row"), t("Why")], rows.map(({ row, message }) => [row, message]), count > rows.length && all);
  doing.textContent = report.written ? t("The import is finished.") : t("Nothing is saved yet.");
  output.append(
    tallies(
      [report.added, report.written ? t("Added") : t("To add"), "good"],
      [report.updated, report.written ? t("Updated") : t("To update"), "info"],
      [report.unchanged, t("Already up to date")],
      [report.error_count, t("Rows with errors"), "bad"],
    ),
    report.new_sites.length ? note("info", t("New sites: {names}", { names: report.new_sites.join(", ") })) : "",
    tableCard(
      t("Cells that are not kept"),
      [t("Column"), t("Cells"), t("First row"), t("Why")],
      report.not_kept.map(({ column, cells, first_row: row, message }) => [column, figure(cells), row, message]),
    ),
    nextSteps(report),
    remarks(t("Rows with errors"), report.errors, report.error_count),
    assetTable(report),
    remarks(t("Rows that are passed over"), report.skipped, report.skipped_count),
  );
}

function nextSteps({ written, added, updated, error_count: errors }) {
  if (written) return actions(link("/", t("See the assets"), "primary"), link("/load", t("Load existing photos")), link("/labels", t("Print labels")));
  if (!added && !updated) return errors ? "" : note("good", t("Everything in this file is here already."));
  const text = errors ? t("Import without the rows that have errors") : t("Import the assets");
  return actions(make("button", { className: `button large ${errors ? "" : "primary"}` }, text));
}

function assetTable({ assets, added, updated }) {
  const view = ({ name, interval_days: days, thermal }) =>
    [name, days && t("every {days} d", { days }), thermal && t("thermal")].filter(Boolean).join(", ");
  const action = { add: t("New"), update: t("Differs") };
  const rows = assets.map((each) => [each.row, action[each.action], each.tag, each.name, each.site, each.views.map(view).join(" · ")]);
  const more = added + updated - rows.length;
  const headings = [t("Row"), t("State"), t("Tag"), t("Name"), t("Site"), t("Views")];
  return tableCard(t("As the file was read"), headings, rows, more > 0 && t("And {count} more.", { count: figure(more) }));
}

form.addEventListener("change", ({ target }) => {
  const { file, sheet, interval_unit: unit } = form.elements;
  if (target.dataset.column) chosenColumns[target.dataset.column] = target.value;
  if (target.name === "keep") skippedColumns[target.checked ? "delete" : "add"](target.value);
  // A file of the same name is a corrected one, so what was said about it still holds.
  const anotherFile = target === file && file.files.length > 0 && file.files[0].name !== fileName;
  if (anotherFile || target === sheet) [chosenColumns, unit.value] = [{}, ""];
  if (target.dataset.column === "interval") unit.value = "";
  if (anotherFile) {
    fileName = file.files[0].name;
    sheet.replaceChildren();
    skippedColumns.clear();
    for (const name of ["encoding", "elsewhere", "new_tag"]) form.elements[name].selectedIndex = 0;
    for (const choice of form.querySelectorAll("[data-for]")) choice.hidden = true;
  }
  run(true);
});
// Picking the same file again, once it has been corrected, must count as a change.
form.elements.file.addEventListener("click", ({ target }) => {
  target.value = "";
  output.replaceChildren();
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  run(false);
});
