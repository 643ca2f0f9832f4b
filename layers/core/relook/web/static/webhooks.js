// Adding a webhook, showing its new secret once, and sending an event by hand.

import { attempt, call, onSubmit, pause } from "./api.js";

const POLLS = 30;
const PAUSE_MS = 500;

function showSecret(webhook) {
  const card = document.getElementById("secret");
  card.querySelector("code").textContent = webhook.secret;
  card.querySelector("a").href = `/webhooks/${webhook.id}`;
  card.hidden = false;
  card.focus();
}

function add(form) {
  const fields = new FormData(form);
  return attempt(form, async () => {
    const webhook = await call("POST", "/api/webhooks", {
      url: fields.get("url"),
      site: fields.get("site") ?? "",
      topics: fields.getAll("topics"),
      allow_private: fields.has("allow_private"),
    });
    form.hidden = true;
    document.querySelector(".empty")?.remove();
    showSecret(webhook);
  });
}

// Waits for the try, so that the reloaded page shows how it went.
function send(form) {
  return attempt(form, async () => {
    const { id, tries } = await call("POST", form.dataset.sending);
    for (let poll = 0; poll < POLLS; poll++) {
      await pause(PAUSE_MS);
      const now = await call("GET", `/api${location.pathname}/deliveries/${id}`);
      if (now.tries.at(-1)?.at !== tries.at(-1)?.at) break;
    }
    location.assign(location.pathname);
  });
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  const action = form.id === "new-webhook" ? add : form.dataset.sending && send;
  if (!action) return;
  event.preventDefault();
  action(form);
});

const renewing = document.querySelector("form[data-renews]");
onSubmit(renewing, async () => showSecret(await call("POST", renewing.dataset.renews)));
