// Importing a template file. One that is known here becomes its next version.

import { attempt, call } from "./api.js";
import { t } from "./words.js";

// The file's text, in any encoding that Notepad saves.
async function textOf(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = { 255: "utf-16le", 254: "utf-16be" }[bytes[0]] ?? "utf-8"; // by the byte order mark
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

const form = document.getElementById("import");
form?.addEventListener("change", ({ target }) =>
  attempt(form, async () => {
    const template = await textOf(target.files[0]).then(JSON.parse).catch(() => null);
    form.reset();
    if (!template?.id) throw new Error(t("This is not a template file."));
    const known = (await call("GET", "/api/job-templates")).find((each) => each.template.id === template.id);
    await call("POST", "/api/job-templates", known ? { ...template, version: known.template.version + 1 } : template);
    location.assign(`/jobs/templates/${template.id}`);
  }),
);
