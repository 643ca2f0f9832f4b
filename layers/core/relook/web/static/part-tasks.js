// The forms of the `upload` and `task` macros in part_pieces.html. Each starts long work and then reloads the page.

import { attempt, call, onSubmit } from "./api.js";
import { reloadKeepingDrafts } from "./forms.js";
import { finish } from "./tasks.js";
import { t } from "./words.js";

// A file that is refused holds up no other. With `data-once="calibrate"` the server learns after the last one only.
async function sendAll(form, files) {
  const { uploads, body, once } = form.dataset;
  const bar = form.querySelector("progress");
  const refusals = [];
  for (const [done, file] of files.entries()) {
    const own = once ? { [once]: done === files.length - 1 } : { name: file.name };
    try {
      Object.assign(bar, { hidden: false, max: files.length, value: done });
      await finish(await call("POST", uploads, { ...JSON.parse(body), ...own }), { file, bar: done === files.length - 1 ? bar : null });
    } catch (error) {
      refusals.push(`${file.name}: ${error.message}`);
    }
  }
  bar.hidden = true;
  if (!refusals.length) return reloadKeepingDrafts(form);
  const added = files.length - refusals.length;
  if (added) refusals.push(t("The other pictures ({n}) were added. Reload the page to see them.", { n: added }));
  throw new Error(refusals.join(" "));
}

for (const form of document.querySelectorAll("[data-uploads]")) {
  form.addEventListener("change", async ({ target }) => {
    const files = [...target.files].sort((one, other) => one.name.localeCompare(other.name));
    await attempt(form, () => sendAll(form, files));
    target.value = "";
  });
}

for (const form of document.querySelectorAll("[data-task]")) {
  onSubmit(form, async () => {
    await finish(await call("POST", form.dataset.task, JSON.parse(form.dataset.body)), { bar: form.querySelector("progress") });
    reloadKeepingDrafts(form);
  });
}
