// Scanning a subject's label, or a barcode that holds an asset's tag.

import { pause } from "../api.js";
import { button, make, say } from "../elements.js";
import { t } from "../words.js";
import { codesIn, loadReader } from "./barcodes.js";
import { imageOf } from "./grey.js";
import { chooseTagged, findTagged } from "./tags.js";
import { Viewfinder } from "./viewfinder.js";

const LIVE_SIDES_PX = [800, 1280]; // in turn: a near label reads best small, and a far one large
const STILL_SIDES_PX = [800, 1600, 2400];
const RELOAD_MS = 2000;
// Not "Code39", which takes the "/A" of P-1/A for an escape, and some tags of six characters for a medicine's number.
const LABEL_FORMATS = ["QRCode", "DataMatrix", "Code128", "Code39Std"];
const SHOWN_CODE_LENGTH = 40;

loadReader(); // now, since the signal may be gone by the first scan

const subjectIn = (text) => /^relook:([\w-]{1,64})$/.exec(text)?.[1];

// Resolves to { subjectId }, or {} to leave it to the server to recognise the photo, or null if the scanner was closed.
export async function scanLabel({ inReach }) {
  const finder = new Viewfinder(t("Scan a label"));
  const lookUps = new Map(); // so that the same codes in each frame are asked about once

  // Resolves to what `findTagged` found, or says that no asset has such a tag and resolves to null.
  async function lookUp(codes) {
    const key = JSON.stringify(codes.sort());
    if (!lookUps.has(key)) lookUps.set(key, findTagged(codes, inReach));
    const tagged = await lookUps.get(key);
    if (tagged.assets.length) return tagged;
    const code = codes[0].length > SHOWN_CODE_LENGTH ? `${codes[0].slice(0, SHOWN_CODE_LENGTH)}…` : codes[0];
    say(finder.hint, tagged.isOffline ? t("No signal, and no asset on this phone has the tag “{code}”", { code }) : t("No asset has the tag “{code}”", { code }));
    return null;
  }

  // Looks for a label in one image. Resolves to "done", or to "unknown" or "nothing" if another size is worth trying.
  async function read(source, sidePx) {
    if (!(await loadReader())) {
      say(finder.hint, t("The label reader could not be loaded"));
      await pause(RELOAD_MS);
      return "done";
    }
    const texts = await codesIn(source, sidePx, LABEL_FORMATS);
    const subjectId = texts.map(subjectIn).find(Boolean);
    if (!texts.length) return "nothing";
    const tagged = subjectId ? null : await lookUp(texts);
    if (!(subjectId || tagged)) return "unknown";
    finder.close({ subjectId, tagged });
    return "done";
  }

  async function readFile(file) {
    const image = await imageOf(file);
    const results = new Set();
    for (const sidePx of image ? STILL_SIDES_PX : []) {
      if (results.add(await read(image, sidePx)).has("done")) return;
    }
    if (!results.has("unknown")) say(finder.hint, t("No label could be read in that photo"));
  }

  finder.dialog.classList.add("scanning");
  finder.stage.append(make("span", { className: "camera-sight" }));
  finder.controls.append(finder.torch, finder.picker(t("Photo of the label"), readFile), button(t("No label: just take the photo"), () => finder.close({})));
  let framesRead = 0;
  finder
    .watch(async () => {
      if (!framesRead) say(finder.hint, t("Point at the label or barcode"));
      await read(finder.video, LIVE_SIDES_PX[framesRead++ % LIVE_SIDES_PX.length]);
    })
    .then((worked) => worked || say(finder.hint, t("The live camera is not available here")));
  const label = await finder.answer;
  if (!label?.tagged) return label;
  const asset = await chooseTagged(label.tagged);
  return asset && { subjectId: asset.subject_id };
}
