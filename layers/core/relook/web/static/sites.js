// The last choice in a list of sites: it asks for a name, adds that site, and chooses it.

import { attempt, call } from "./api.js";
import { t } from "./words.js";

async function addSite(select, typed) {
  const { name } = await call("POST", "/api/sites", { name: typed }); // or the site that it already means
  for (const adder of document.querySelectorAll("[data-adds-site]")) {
    if (![...adder.parentElement.options].some(({ value }) => value === name)) adder.before(new Option(name, name));
  }
  select.value = name;
}

for (const { parentElement: select } of document.querySelectorAll("[data-adds-site]")) {
  let chosen = select.value;
  select.addEventListener("change", async (event) => {
    if ("addsSite" in select.selectedOptions[0].dataset) {
      event.stopPropagation();
      select.value = chosen;
      const typed = prompt(t("Name of the new site"))?.trim();
      if (typed && (await attempt(select.form, () => addSite(select, typed)))) select.dispatchEvent(new Event("change", { bubbles: true }));
    }
    chosen = select.value;
  });
}
