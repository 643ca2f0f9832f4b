// Lays the earlier picture on the later one by their homography, zooms both to a region, and wipes between them.

const MARGIN = 1.9; // a region is judged by its surroundings
const LEAST_SPAN = 0.22; // of the picture; closer than this there are only pixels to see

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

// The part of the later picture to show, in its fractions, with the stage's shape.
function windowOn(box, pictureRatio, stageRatio) {
  const [x0, y0, x1, y1] = box ?? [0, 0, 1, 1];
  const shape = stageRatio / pictureRatio;
  const wanted = Math.max(MARGIN * (x1 - x0), MARGIN * (y1 - y0) * shape, LEAST_SPAN);
  const width = Math.min(wanted, Math.max(1, shape));
  const start = (middle, span) => (span >= 1 ? (1 - span) / 2 : clamp(middle - span / 2, 0, 1 - span));
  return { x: start((x0 + x1) / 2, width), y: start((y0 + y1) / 2, width / shape), width, height: width / shape };
}

function homography([a, b, c, d, e, f, g, h, i]) {
  return new DOMMatrix([a, d, 0, g, b, e, 0, h, 0, 0, 1, 0, c, f, 0, i]);
}

async function mount(slider) {
  const { before_to_now: beforeToNow, spots } = JSON.parse(slider.dataset.pair);
  const stage = slider.querySelector(".slider-stage");
  const [now, before] = stage.querySelectorAll("img");
  const range = stage.querySelector("input");
  const buttons = [...slider.querySelectorAll("[data-spot]")];
  let chosen = spots.length && slider.dataset.zoomed === "true" ? 0 : -1;
  let wipedFor = null;

  function show() {
    const { clientWidth, clientHeight } = stage;
    if (!clientWidth) return;
    const seen = windowOn(spots[chosen]?.box, now.naturalWidth / now.naturalHeight, clientWidth / clientHeight);
    const toStage = new DOMMatrix().scale(clientWidth / seen.width, clientHeight / seen.height).translate(-seen.x, -seen.y);
    const place = (image, matrix) => (image.style.transform = matrix.scale(1 / image.naturalWidth, 1 / image.naturalHeight));
    place(now, toStage);
    place(before, toStage.translate(...(spots[chosen]?.nudge ?? [0, 0])).multiply(homography(beforeToNow)));
    stage.querySelector("svg").setAttribute("viewBox", [seen.x, seen.y, seen.width, seen.height].join(" "));
    for (const [spot, marks] of stage.querySelectorAll("g").entries()) marks.classList.toggle("faint", chosen >= 0 && spot !== chosen);
    const next = buttons[(buttons.findIndex((each) => Number(each.dataset.spot) === chosen) + 1) % buttons.length];
    for (const button of buttons) {
      button.ariaPressed = Number(button.dataset.spot) === chosen;
      button.dataset.key = button === next ? "z" : "";
    }
    // The wipe starts beside the region, so that none of the change lies under the earlier picture.
    if (chosen !== wipedFor && spots[chosen]) wipe(clamp((100 * (spots[chosen].box[0] - seen.x)) / seen.width - 5, 0, 50));
    wipedFor = chosen;
    stage.classList.add("placed");
  }

  function wipe(to) {
    range.value = to;
    stage.style.setProperty("--wipe", `${to}%`);
    stage.dataset.shows = to < 12 ? "now" : to > 88 ? "before" : "both";
  }

  range.addEventListener("input", () => wipe(range.valueAsNumber));
  Object.assign(slider.querySelector(".slider-flip"), { onclick: () => wipe(range.valueAsNumber < 50 ? 100 : 0) }).dataset.key = "f";
  for (const button of buttons) {
    button.addEventListener("click", () => {
      chosen = Number(button.dataset.spot);
      show();
    });
  }
  await Promise.all([now.decode(), before.decode()]);
  new ResizeObserver(show).observe(stage);
}

// A picture that cannot be loaded leaves its alternative text on show.
for (const slider of document.querySelectorAll(".slider")) mount(slider).catch(() => slider.classList.add("broken"));
