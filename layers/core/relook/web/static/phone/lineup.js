// Measures where the baseline lies in the camera's picture, against where its ghost is drawn: centred, and as large as fits.
// Every shift is tried at a few sizes and turns on a 32 px copy, and the best are refined on a 64 px one.

import { blank, boxed, shrunk } from "./grey.js";

const COARSE_PX = 32;
const FINE_PX = 64;
const ZOOMS = [-3, -2, -1, 0, 1, 2, 3].map((step) => 1.17 ** step);
const TURNS_RAD = [-0.2, 0, 0.2];
const REACH = 0.45; // of the frame, to each side
const CANDIDATES = 4;
const NOISE_LEVEL = 1.5;

// A small copy with the lighting taken out: each pixel against its surroundings, in units of their contrast.
function pattern(grey, scale) {
  const small = shrunk(grey, scale);
  const around = boxed(small, 2).levels;
  const detail = small.levels.map((level, at) => level - around[at]);
  const energy = boxed({ ...small, levels: detail.map((value) => value * value) }, 3).levels;
  return { ...small, levels: detail.map((value, at) => value / Math.sqrt(energy[at] + NOISE_LEVEL ** 2)) };
}

// Calls `visit(index in the frame, the baseline's level there)` wherever the placed baseline covers the frame.
function overlay(baseline, { width, height }, { x, y, zoom, turn }, visit) {
  const cos = Math.cos(turn) / zoom, sin = Math.sin(turn) / zoom;
  const { levels, width: stride } = baseline;
  for (let row = 0; row < height; row++) {
    const down = row - (height - 1) / 2 - y;
    for (let column = 0; column < width; column++) {
      const right = column - (width - 1) / 2 - x;
      const u = cos * right + sin * down + (stride - 1) / 2, v = cos * down - sin * right + (baseline.height - 1) / 2;
      if (u < 0 || v < 0 || u >= stride - 1 || v >= baseline.height - 1) continue;
      const at = (v | 0) * stride + (u | 0), across = u - (u | 0), below = v - (v | 0);
      const upper = levels[at] + across * (levels[at + 1] - levels[at]);
      const lower = levels[at + stride] + across * (levels[at + stride + 1] - levels[at + stride]);
      visit(row * width + column, upper + below * (lower - upper));
    }
  }
}

// How well a placement fits: the correlation, times the root of the share of the frame that it was taken over.
// Without that factor a sliver would match by chance.
function likeness(baseline, frame, place) {
  let shared = 0, ours = 1e-6, theirs = 1e-6, count = 0;
  overlay(baseline, frame, place, (at, level) => {
    shared += level * frame.levels[at];
    ours += level * level;
    theirs += frame.levels[at] * frame.levels[at];
    count++;
  });
  return (shared / Math.sqrt(ours * theirs)) * Math.sqrt(count / frame.levels.length);
}

// The whole-pixel shift at which the baseline, at this zoom and turn, correlates best with the frame.
function bestShift(baseline, frame, zoom, turn) {
  const { width, height, levels } = frame;
  const placed = blank(width, height).levels;
  overlay(baseline, frame, { x: 0, y: 0, zoom, turn }, (at, level) => (placed[at] = level));
  const [reachX, reachY] = [width, height].map((side) => Math.round(REACH * side));
  let best = { score: -Infinity };
  for (let y = -reachY; y <= reachY; y++) {
    for (let x = -reachX; x <= reachX; x++) {
      let shared = 0, energy = 1;
      for (let row = Math.max(0, -y); row < Math.min(height, height - y); row++) {
        const end = row * width + Math.min(width, width - x), offset = y * width + x;
        for (let at = row * width + Math.max(0, -x); at < end; at++) {
          shared += placed[at] * levels[at + offset];
          energy += placed[at] * placed[at];
        }
      }
      const score = shared / Math.sqrt(energy);
      if (score > best.score) best = { score, x, y, zoom, turn };
    }
  }
  return best;
}

// The best placement near `start`, by coordinate descent with ever smaller steps.
function refined(baseline, frame, start) {
  let best = { ...start, score: likeness(baseline, frame, start) };
  for (let stepPx = 1; stepPx > 0.2; ) {
    const steps = { x: stepPx, y: stepPx, zoom: (2 * stepPx) / FINE_PX, turn: (2 * stepPx) / FINE_PX };
    const before = best;
    for (const [name, step] of Object.entries(steps)) {
      for (const value of [best[name] - step, best[name] + step]) {
        const place = { ...best, [name]: value };
        place.score = likeness(baseline, frame, place);
        if (place.score > best.score) best = place;
      }
    }
    if (best === before) stepPx /= 2;
  }
  return best;
}

// Returns { likeness, right, down, zoom, turnDegrees }.
// `right` and `down` are fractions of the frame's long side, `zoom` is over 1 when too near, and the turn is clockwise.
export function lineUp(baseline, frame) {
  const fit = Math.min(frame.width / baseline.width, frame.height / baseline.height);
  const [coarse, fine] = [COARSE_PX, FINE_PX].map((sidePx) => {
    const scale = sidePx / Math.max(frame.width, frame.height);
    return [pattern(baseline, scale * fit), pattern(frame, scale)];
  });
  const byScore = (first, second) => second.score - first.score;
  const [best] = ZOOMS.flatMap((zoom) => TURNS_RAD.map((turn) => bestShift(...coarse, zoom, turn)))
    .sort(byScore)
    .slice(0, CANDIDATES)
    .map((place) => refined(...fine, { ...place, x: (place.x * FINE_PX) / COARSE_PX, y: (place.y * FINE_PX) / COARSE_PX }))
    .sort(byScore);
  return { likeness: best.score, right: best.x / FINE_PX, down: best.y / FINE_PX, zoom: best.zoom, turnDegrees: (best.turn * 180) / Math.PI };
}
