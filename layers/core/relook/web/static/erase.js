// Deleting a subject or a photo, and waiting until nothing of it is left.

import { call, onSubmit } from "./api.js";
import { finish } from "./tasks.js";

for (const form of document.querySelectorAll("form[data-erase]")) {
  onSubmit(form, async () => {
    await finish(await call("DELETE", form.dataset.erase), { bar: form.querySelector("progress") });
    location.assign(form.dataset.then);
  });
}
