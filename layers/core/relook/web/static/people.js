// Making a person's link, showing it the one time that it can be seen, and saving their trades.

import { call, onSubmit } from "./api.js";
import { reloadKeepingDrafts } from "./forms.js";
import { t } from "./words.js";

const dialog = document.getElementById("invitation");
const { link, copy } = dialog.querySelector("form").elements;

function show(invitation) {
  dialog.querySelector("h2").textContent = t("The link for {name}", { name: invitation.person.name });
  const code = new DOMParser().parseFromString(invitation.link_qr, "image/svg+xml").documentElement;
  dialog.querySelector(".link-code").replaceChildren(code);
  link.value = invitation.link;
  dialog.showModal();
}

for (const form of document.querySelectorAll("form[data-invites]")) {
  onSubmit(form, async () => {
    const filled = Object.fromEntries([...new FormData(form)].filter(([, value]) => value));
    show(await call("POST", form.dataset.invites, filled));
  });
}

for (const form of document.querySelectorAll("form[data-trades]")) {
  onSubmit(form, async () => {
    await call("PATCH", form.dataset.trades, { trades: new FormData(form).getAll("trades") });
    reloadKeepingDrafts();
  });
}

copy.addEventListener("click", async () => {
  link.select(); // without HTTPS there is no clipboard, and it can then be copied by hand
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(link.value);
  copy.textContent = t("Copied");
});
dialog.addEventListener("close", () => location.assign(location.pathname));
