// The forms of downloads.html.

import { attempt, call } from "./api.js";
import { make } from "./elements.js";
import { download, finish } from "./tasks.js";
import { t } from "./words.js";

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.dataset.download) return;
  event.preventDefault();
  const status = form.querySelector("[role=status]");
  const fields = [...new FormData(form)].filter(([, value]) => value !== "");
  const body = { ...JSON.parse(form.dataset.body), ...Object.fromEntries(fields) };
  status.replaceChildren();
  attempt(form, async () => {
    const task = await finish(await call("POST", form.dataset.download, body), { bar: form.querySelector("progress") });
    download(task);
    // Some phones save nothing that a tap did not ask for just now.
    status.append(make("a", { href: task.file.url, download: "" }, t("Save {name}", { name: task.file.name })));
    if (task.result?.warning) status.append(make("span", { className: "note warn form-error" }, task.result.warning));
  });
});
