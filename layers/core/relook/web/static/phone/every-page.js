// Runs on every page: sends the photos that wait on this device, shows how many there are, and clears it at sign-out.

import { make } from "../elements.js";
import { t } from "../words.js";
import { keepSending, queue } from "./queue.js";
import { clearDevice, me, unsentShots } from "./storage.js";

const banner = make("a", { className: "note warn", href: "/round" });

async function showWaiting() {
  const { length } = await unsentShots();
  banner.textContent = t("Photos on this device that are not sent yet: {n}", { n: length });
  if (length && !queue.progress) document.querySelector("main").prepend(banner);
  else if (!length) banner.remove();
}

// Holds the sign-out form back until the device is cleared, and then submits it again.
let cleared = false;
async function beforeSignOut(event) {
  if (event.target.dataset.delete !== "/api/session" || cleared) {
    cleared = false;
    return;
  }
  event.preventDefault();
  const { length } = await unsentShots().catch(() => []);
  const question = t("Photos on this device that are not sent yet: {n}. They stay here, and go when you sign in again. Sign out?", { n: length });
  if (length && !confirm(question)) return;
  await clearDevice().catch(console.error);
  cleared = true;
  event.target.requestSubmit();
}

addEventListener("submit", beforeSignOut, { capture: true });
if (!document.querySelector("#queue, #upload")) {
  queue.addEventListener("change", showWaiting);
  showWaiting();
}
if (me) keepSending();
else if (location.pathname === "/round") clearDevice(); // the server has refused this phone
