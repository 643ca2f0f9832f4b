// The result page of a photo that was not recognised: choosing its view checks it again.

import { attempt } from "./api.js";
import { nameTheView } from "./phone/sheet.js";

const chooser = document.querySelector("[data-choose-view]");
chooser?.addEventListener("click", () =>
  attempt(chooser.parentElement, async () => {
    const check = await nameTheView(chooser);
    if (check) location.assign(`/checks/${check.id}`);
  }),
);
