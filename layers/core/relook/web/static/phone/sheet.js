// A sheet that slides over the page, and the two that let the photographer choose an asset or a view.

import { ask } from "../api.js";
import { button, make, say } from "../elements.js";
import { t } from "../words.js";

const SEARCH_RESULTS = 20;

// Opens a modal sheet. `answer` resolves to whatever is passed to `close`, or to null after Escape.
export function openSheet(title) {
  const heading = make("p", { className: "name" }, title);
  const body = make("div", { className: "stack sheet-body", ariaLive: "polite" });
  const footer = make("div", { className: "actions" });
  const dialog = make("dialog", { className: "sheet", ariaLabel: title }, heading, body, footer);
  let chosen = null;
  const answer = new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(chosen);
    };
  });
  function close(choice = null) {
    chosen = choice;
    dialog.close();
  }
  document.body.append(dialog);
  dialog.showModal();
  return { dialog, heading, body, footer, answer, close };
}

// Resolves to one of an asset's stops, or to null.
export function chooseView(stops) {
  const { body, footer, answer, close } = openSheet(stops[0].name);
  const buttons = stops.map((stop) => button(stop.view_name ?? t("Another view"), () => close(stop), "large"));
  body.append(make("h1", {}, t("Which view?")), ...buttons);
  footer.append(button(t("Close"), () => close(), "large"));
  buttons[0].focus();
  return answer;
}

// Resolves to a stop of any asset in use, which is searched for on the server, or to null.
function searchForStop() {
  const { body, footer, answer, close } = openSheet(t("Choose the asset"));
  const search = make("input", { type: "search", placeholder: t("Name, tag or site"), ariaLabel: t("Name, tag or site"), maxLength: 200 });
  const results = make("div", { className: "stack choices" });
  const status = make("p", { className: "quiet" });
  const choice = (stop) => button([stop.name, stop.view_name, stop.tag, stop.site].filter(Boolean).join(" · "), () => close(stop), "large");
  search.oninput = async () => {
    const q = search.value;
    const page = await ask(`/api/stops?${new URLSearchParams({ q, limit: SEARCH_RESULTS })}`).catch((failure) => ({ items: [], failure }));
    if (q !== search.value) return;
    results.replaceChildren(...page.items.map(choice));
    if (page.cursor) say(status, t("There are more. Type to narrow the list."));
    else say(status, page.failure?.message ?? (page.items.length ? "" : t("No asset matches that.")));
  };
  body.append(search, results, status);
  footer.append(button(t("Close"), () => close(), "large"));
  search.oninput();
  return answer;
}

// Lets the photographer name the view of an unrecognised photo, given the button that the verdict has for that.
// Resolves to the new check of that photo, or to null.
export async function nameTheView({ dataset: { chooseView: checkId, subject } }) {
  const views = subject ? await ask(`/api/round/${subject}`) : [];
  const stop = await (views.length ? chooseView(views) : searchForStop());
  return stop && ask(`/api/checks/${checkId}/view`, { subject_id: stop.subject_id, view_id: stop.view_id });
}
