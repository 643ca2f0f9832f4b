// A template's reference photo in its editor: choosing one, and drawing the steps' places on it.

import { attempt, call } from "./api.js";
import { finish } from "./tasks.js";
import { zoneEditor } from "./zones.js";

// `places` gives the steps' places as they are typed now. Returns a function that gives the reference to save.
// That is `saved` unless something has changed, since a translation may not yet name all the places that are drawn.
export function referenceEditor(saved, places, onEdit) {
  const card = document.getElementById("reference");
  if (!card) return () => saved;
  const [holder, bar, file] = ["div", "progress", "[type=file]"].map((selector) => card.querySelector(selector));
  const drop = document.getElementById("drop-reference");
  const form = card.closest("form");
  let reference = JSON.parse(card.dataset.reference);
  let { picture } = card.dataset;
  let offered = null;
  let isEdited = false;

  const drawn = () => places().flatMap((place) => reference.places.filter(({ name }) => name === place.name).map((zone) => ({ ...zone, ...place })));

  function change(changed) {
    reference = changed;
    isEdited = true;
    onEdit();
  }

  function show() {
    offered = JSON.stringify(places());
    holder.replaceChildren();
    if (drop) drop.hidden = !reference;
    const onChange = (zones) => change({ ...reference, places: zones });
    if (reference) zoneEditor(holder, { picture, zones: drawn(), places: places(), onChange });
  }

  file?.addEventListener("change", () =>
    attempt(card, async () => {
      const [chosen] = file.files;
      if (!chosen) return;
      const { result } = await finish(await call("POST", "/api/job-templates/photos"), { file: chosen, bar });
      picture = (await call("GET", `/api/job-templates/photos/${result.photo}`)).url;
      change({ photo: result.photo, places: [] });
      show();
    }).then(() => (file.value = "")),
  );
  drop?.addEventListener("click", () => {
    change(null);
    show();
  });
  for (const kind of ["change", "click"]) form.addEventListener(kind, () => offered === JSON.stringify(places()) || show());
  const namesAtFirst = JSON.stringify(places());
  show();
  return () => (isEdited || namesAtFirst !== JSON.stringify(places()) ? reference && { ...reference, places: drawn() } : saved);
}
