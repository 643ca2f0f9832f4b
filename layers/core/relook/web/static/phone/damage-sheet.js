// The sheet on which the photographer marks damage on a shot. The report is queued with the shot, signal or not.

import { onSubmit } from "../api.js";
import { setUpReport } from "../damage.js";
import { button } from "../elements.js";
import { t } from "../words.js";
import { enqueueNote, fileOf } from "./queue.js";
import { openSheet } from "./sheet.js";

// `picture` is the address of a sent shot's photo. One that is not sent yet is read from the device.
export async function reportDamage(shot, picture = null) {
  const file = await fileOf(shot);
  const address = file ? URL.createObjectURL(file) : picture;
  const { body, footer, answer, close } = openSheet(t("Report damage"));
  body.append(document.getElementById("report-form").content.cloneNode(true));
  const form = body.querySelector("form");
  const readReport = setUpReport(form, address);
  form.querySelector("img").onerror = () => form.replaceChildren(t("The photo cannot be shown now. Report the damage from its verdict, once you have a signal."));
  onSubmit(form, async () => {
    const damage = readReport();
    await enqueueNote(shot, { text: damage.note, damage });
    close();
  });
  footer.append(button(t("Cancel"), () => close(), "large"), button(t("Send the report"), () => form.requestSubmit(), "large primary"));
  await answer;
  if (file) URL.revokeObjectURL(address);
}
