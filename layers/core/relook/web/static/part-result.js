// Accepting a good variant, and showing which defective parts stand in the way.

import { call, onSubmit } from "./api.js";
import { make, pill } from "./elements.js";
import { linkTo } from "./part-pieces.js";
import { finish } from "./tasks.js";
import { t } from "./words.js";

const form = document.getElementById("variant");
const waived = new Set();

function show(parts) {
  const firm = parts.some((part) => part.firm);
  const rows = parts.map((part) => make("li", {}, linkTo(part), part.firm ? pill("bad", t("Confirmed or critical")) : ""));
  const waive = make("button", { className: "button danger" }, t("These are good too: accept it"));
  waive.addEventListener("click", () => {
    for (const { id } of parts) waived.add(id);
  });
  document.getElementById("would-pass").replaceChildren(
    make("p", { className: "note bad" }, t("Not accepted: these defective parts would then pass.")),
    make("ol", { className: "rows" }, ...rows),
    firm ? "" : waive,
  );
}

// A reason that was typed for the decision above is the reason here too.
form?.closest("details").addEventListener("toggle", () => {
  form.elements.reason.value ||= document.getElementById("decision").elements.reason.value;
});

onSubmit(form, async () => {
  const started = await call("POST", form.dataset.url, { reason: form.elements.reason.value, also_good: [...waived], despite_defect: true });
  const { result } = await finish(started, { bar: form.querySelector("progress") });
  if (result.accepted) location.reload();
  else show(result.would_pass);
});
