// The page of new baselines: one button accepts all that it shows.

import { call, onSubmit } from "./api.js";

onSubmit(document.getElementById("accept-all"), async () => {
  for (const form of document.querySelectorAll(".first-photos form")) await call("POST", form.dataset.post, {});
  location.reload();
});
