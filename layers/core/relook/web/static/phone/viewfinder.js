// The full-screen camera that photos and labels are both taken with: the stream, the torch, and the picker in its place.

import { pause } from "../api.js";
import { button, make } from "../elements.js";
import { t } from "../words.js";

// The stream to ask for: about 5 MP, in the sensor's own 4:3. That is five times what is compared, and quick to send.
const VIDEO_CONSTRAINTS = { facingMode: "environment", width: { ideal: 2560 }, height: { ideal: 1920 } };
const FIRST_FRAME_MS = 5000;
const BETWEEN_FRAMES_MS = 120;

export class Viewfinder {
  video = make("video", { muted: true, playsInline: true, ariaHidden: "true" });
  stage = make("div", { className: "camera-stage" }, this.video);
  hint = make("p", { className: "camera-hint", role: "status" }, t("Starting the camera…"));
  controls = make("div", { className: "camera-controls" });
  torch = Object.assign(button(t("Torch"), () => this.#toggleTorch()), { hidden: true, ariaPressed: "false" });
  #stream = null;
  #answer = null;

  constructor(title, advice, closeText = t("Close")) {
    const heading = make("div", { className: "grow" }, make("h2", {}, title), advice && make("p", {}, advice));
    const header = make("div", { className: "camera-top" }, heading, button(closeText, () => this.close(null)));
    this.dialog = make("dialog", { className: "camera", ariaLabel: title }, header, this.stage, this.controls);
    this.stage.append(this.hint);
    this.answer = new Promise((resolve) => {
      this.dialog.onclose = () => {
        this.#stop();
        this.dialog.remove();
        resolve(this.#answer);
      };
    });
    document.body.append(this.dialog);
    this.dialog.showModal();
  }

  close(answer) {
    this.#answer = answer;
    this.dialog.close();
  }

  // A button that opens the phone's own camera or its gallery, and hands the file to `take` as it is.
  picker(text, take, properties = {}) {
    const input = make("input", { type: "file", accept: "image/*", className: "unseen", ...properties });
    input.onchange = () => {
      const [file] = input.files;
      input.value = "";
      if (file) take(file);
    };
    return make("label", { className: "button" }, text, input);
  }

  // Calls `onFrame` again and again while there are frames. Resolves to false if the camera is denied or gives none.
  async watch(onFrame) {
    while (this.dialog.open) {
      if (document.hidden) await pause(500);
      else if (this.#track?.readyState !== "live" && !(await this.#start())) return false; // a locked phone ends the stream
      else {
        await onFrame();
        await pause(BETWEEN_FRAMES_MS);
      }
    }
    return true;
  }

  get #track() {
    return this.#stream?.getVideoTracks()[0];
  }

  async #start() {
    this.#stream = await navigator.mediaDevices?.getUserMedia({ video: VIDEO_CONSTRAINTS }).catch(() => null);
    if (!this.#stream) return false;
    this.video.srcObject = this.#stream;
    await Promise.race([this.video.play().catch(() => {}), pause(FIRST_FRAME_MS)]);
    const playing = this.dialog.open && this.video.videoWidth > 0 && this.video.readyState >= this.video.HAVE_CURRENT_DATA;
    if (!playing) this.#stop();
    Object.assign(this.torch, { hidden: !(playing && this.#track.getCapabilities?.().torch), ariaPressed: "false" });
    return playing;
  }

  #stop() {
    this.#track?.stop();
  }

  async #toggleTorch() {
    const torch = this.torch.ariaPressed !== "true";
    await this.#track.applyConstraints({ ...VIDEO_CONSTRAINTS, advanced: [{ torch }] });
    this.torch.ariaPressed = String(torch);
  }
}
