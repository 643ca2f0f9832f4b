// Taking one photo, with the baseline as a ghost over the picture and a measured hint on how to line up.
// A page that uses this needs capture.css.

import { button, make, say } from "./elements.js";
import { faultOf, moveFor } from "./phone/advice.js";
import { MEASURED_PX, clarityOf } from "./phone/clarity.js";
import { greyOf, imageOf, sizeOf } from "./phone/grey.js";
import { lineUp } from "./phone/lineup.js";
import { Viewfinder } from "./phone/viewfinder.js";
import { t } from "./words.js";

const HINTS = {
  ready: t("Ready"),
  aligned: t("Lined up"),
  lost: t("Find the view that the ghost shows"),
  left: t("Aim left"),
  right: t("Aim right"),
  up: t("Aim up"),
  down: t("Aim down"),
  closer: t("Step closer"),
  back: t("Step back"),
  clockwise: t("Turn the phone clockwise"),
  anticlockwise: t("Turn the phone anticlockwise"),
  sideways: t("Hold the phone sideways"),
  upright: t("Hold the phone upright"),
  dark: t("Too dark: add light"),
  blurred: t("Blurred: hold still"),
};
const WARNINGS = { dark: t("This photo looks too dark."), blurred: t("This photo looks blurred.") };
const STEADY_MS = 900; // lined up for this long, and the automatic shutter fires
const MAX_SIDE_PX = 4000; // keeps the canvas under Safari's cap

// The ghost's image with its measurements, or null if there is none.
async function baselineOf(ghost) {
  const picture = await ghost;
  const image = picture && (await imageOf(picture));
  if (!image) return null;
  const grey = greyOf(image, MEASURED_PX);
  return { image, grey, clarity: clarityOf(grey) };
}

// "sideways" or "upright", or null for a picture that is about square.
function orientationOf({ width, height }) {
  if (width > 1.15 * height) return "sideways";
  return height > 1.15 * width ? "upright" : null;
}

// The video's present frame, as a JPEG Blob.
function frameOf(video) {
  const size = sizeOf(video);
  const [width, height] = size.map((side) => Math.round(side * Math.min(1, MAX_SIDE_PX / Math.max(...size))));
  const canvas = make("canvas", { width, height });
  canvas.getContext("2d").drawImage(video, 0, 0, width, height);
  return new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", 0.9));
}

// A switch whose position is remembered on this phone.
function toggle(text, name, onByDefault) {
  const control = button(text, () => {
    control.ariaPressed = String(control.ariaPressed !== "true");
    localStorage.setItem(name, control.ariaPressed);
  });
  control.ariaPressed = localStorage.getItem(name) ?? String(onByDefault);
  control.classList.add(name);
  return control;
}

class Camera extends Viewfinder {
  #baseline = null;
  #busy = false;
  #heldSince = 0;
  #target = make("span", { className: "camera-target" });
  #auto = toggle(t("Auto"), "auto-shutter", false);
  #shutter = make("button", { className: "shutter", ariaLabel: t("Take the photo"), disabled: true, onclick: () => this.#fire() });

  constructor({ title, advice, closeText, ghost, thermal, aside }) {
    super(title, advice, closeText);
    Object.assign(this, { thermal, aside });
    const switches = make("div", { className: "camera-switches" }, this.torch);
    this.controls.append(switches, this.#shutter, this.picker(t("Gallery"), (file) => this.#offer(file)));
    baselineOf(ghost).then((baseline) => {
      this.#baseline = baseline;
      if (!baseline) return;
      this.video.after(Object.assign(baseline.image, { className: "camera-ghost", alt: "" }), this.#target);
      switches.append(toggle(t("Ghost"), "show-ghost", true), ...(aside ? [] : [this.#auto]));
    });
    this.watch(() => this.#updateHint()).then((worked) => worked || this.#offerCameraApp());
  }

  // "dark", "blurred", or null.
  #faultIn(grey) {
    return this.thermal ? null : faultOf(clarityOf(grey), this.#baseline?.clarity);
  }

  // The key in HINTS for a frame. It also moves the dot that shows where to aim.
  #hintFor(grey) {
    const fault = this.#faultIn(grey);
    const baseline = this.#baseline?.grey;
    if (fault === "dark" || !baseline) return fault ?? "ready";
    const [wanted, held] = [baseline, grey].map(orientationOf);
    if (wanted && held && wanted !== held) return wanted;
    const place = lineUp(baseline, grey);
    const move = moveFor(place, this.dialog.dataset.hint);
    const longSidePx = Math.max(grey.width, grey.height) * Math.min(this.video.clientWidth / grey.width, this.video.clientHeight / grey.height);
    this.#target.style.translate = `${place.right * longSidePx}px ${place.down * longSidePx}px`;
    return move === "aligned" ? fault ?? move : move;
  }

  #updateHint() {
    if (this.#busy) return;
    this.#shutter.disabled = false;
    const hint = this.#hintFor(greyOf(this.video, MEASURED_PX));
    if (hint !== this.dialog.dataset.hint) {
      this.#heldSince = performance.now();
      if (hint === "aligned") navigator.vibrate?.(30);
    }
    this.dialog.dataset.hint = hint;
    say(this.hint, HINTS[hint]);
    const automatic = this.#auto.isConnected && this.#auto.ariaPressed === "true";
    if (automatic && hint === "aligned" && performance.now() - this.#heldSince > STEADY_MS) this.#fire();
  }

  async #fire() {
    this.#busy = this.#shutter.disabled = true;
    await this.#offer(await frameOf(this.video));
  }

  // Hands the photo over, unless it looks unusable. Then the photographer chooses.
  async #offer(file) {
    this.#busy = true;
    const shot = { file, takenAt: new Date() };
    const image = await imageOf(file);
    const fault = image && this.#faultIn(greyOf(image, MEASURED_PX));
    if (!fault) return this.close(shot);
    const again = button(t("Take it again"), () => {
      warning.remove();
      this.#heldSince = performance.now();
      this.#busy = this.controls.hidden = false;
    }, "primary large");
    const choice = make("div", { className: "actions" }, again, button(t("Use it anyway"), () => this.close(shot)));
    const warning = make("div", { className: "camera-warning" }, Object.assign(image, { alt: "" }), make("p", { role: "alert" }, WARNINGS[fault]), choice);
    this.controls.hidden = true;
    this.stage.append(warning);
    again.focus();
  }

  // Offers the phone's own camera app, for when there is no live picture.
  #offerCameraApp() {
    const own = this.picker(t("Use the phone’s camera"), (file) => this.#offer(file));
    own.querySelector("input").setAttribute("capture", "environment");
    own.classList.add("primary", "large");
    this.controls.replaceChildren(own, this.controls.lastChild);
    this.dialog.dataset.hint = "no-stream";
    say(this.hint, t("The live camera is not available here"));
  }
}

// `ghost` is the baseline as a URL or a Blob, or a promise of one. `aside` is for a second shot, which must not line up.
// Resolves to { file, takenAt }, or null if the camera was closed.
export function takePhoto(options) {
  return new Camera(options).answer;
}
