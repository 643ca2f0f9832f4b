// The fields with which a person reports damage: a box on the photo, a kind, a severity and a note.

import { t } from "./words.js";
import { bounds, zoneEditor } from "./zones.js";

// Puts the picture into a form that has the fields of damage.html.
// Returns a function that gives the report as the API takes it, and throws if there is no box.
export function setUpReport(form, picture) {
  const places = [{ name: t("Damage"), role: "critical" }];
  const holder = form.querySelector("[data-box]");
  const editor = zoneEditor(holder, { picture, places, polygons: false, most: 1 });
  holder.querySelector(".zones-list").hidden = true; // there is one box, and drawing another replaces it
  return () => {
    const [drawn] = editor.zones;
    if (!drawn) throw new Error(t("Draw a box around the damage."));
    const { kind, severity, note } = Object.fromEntries(new FormData(form));
    return { box: bounds(drawn.polygon), kind, severity, note };
  };
}
