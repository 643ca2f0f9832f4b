// The page on which damage is reported on a check's photo.

import { call, onSubmit } from "./api.js";
import { setUpReport } from "./damage.js";

const form = document.getElementById("report");
const readReport = setUpReport(form, form.dataset.picture);

onSubmit(form, async () => {
  const { id } = await call("POST", `/api/checks/${form.dataset.check}/findings`, readReport());
  location.assign(`/checks/${id}`);
});
