// Scanning a subject's label.

import { pause } from "../api.js";
import { button, make, say } from "../elements.js";
import { t } from "../words.js";
import { codesIn, loadReader } from "./barcodes.js";
import { imageOf } from "./grey.js";
import { Viewfinder } from "./viewfinder.js";

const LIVE_SIDES_PX = [800, 1280]; // in turn: a near label reads best small, and a far one large
const STILL_SIDES_PX = [800, 1600, 2400];
const RELOAD_MS = 2000;
const LABEL_FORMATS = ["QRCode"];

loadReader(); // now, since the signal may be gone by the first scan

const subjectIn = (text) => /^relook:([\w-]{1,64})$/.exec(text)?.[1];

// Resolves to { subjectId }, or {} to leave it to the server to recognise the photo, or null if the scanner was closed.
export function scanLabel() {
  const finder = new Viewfinder(t("Scan a label"));

  // Looks for a label in one image. Resolves to false if it is worth trying at another size.
  async function read(source, sidePx) {
    if (!(await loadReader())) {
      say(finder.hint, t("The label reader could not be loaded"));
      await pause(RELOAD_MS);
      return true;
    }
    const texts = await codesIn(source, sidePx, LABEL_FORMATS);
    const subjectId = texts.map(subjectIn).find(Boolean);
    if (subjectId) finder.close({ subjectId });
    else if (texts.length) say(finder.hint, t("That code is not a relook label"));
    return Boolean(subjectId);
  }

  async function readFile(file) {
    const image = await imageOf(file);
    for (const sidePx of STILL_SIDES_PX) {
      if (image && (await read(image, sidePx))) return;
    }
    say(finder.hint, t("No label could be read in that photo"));
  }

  finder.dialog.classList.add("scanning");
  finder.stage.append(make("span", { className: "camera-sight" }));
  finder.controls.append(finder.torch, finder.picker(t("Photo of the label"), readFile), button(t("No label: just take the photo"), () => finder.close({})));
  let framesRead = 0;
  finder
    .watch(async () => {
      if (!framesRead) say(finder.hint, t("Point at the QR label"));
      await read(finder.video, LIVE_SIDES_PX[framesRead++ % LIVE_SIDES_PX.length]);
    })
    .then((worked) => worked || say(finder.hint, t("The live camera is not available here")));
  return finder.answer;
}
