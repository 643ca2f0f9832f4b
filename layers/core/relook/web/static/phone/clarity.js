// Measures light and focus on the phone, where the server's quality gate is out of reach. Pictures come 640 px long.

import { shrunk } from "./grey.js";

export const MEASURED_PX = 640;
const TILE_PX = 32;
const MIN_CURVATURE = 2; // grey levels; a tile with less is plain, which is not blurred
const MIN_TILES = 4;

const quantile = (values, share) => Float32Array.from(values).sort()[Math.floor(share * (values.length - 1))];

// The root mean square of the second difference along one direction, for each of `columns` by `rows` tiles.
function curvature({ width, height, levels }, [right, down], columns, rows) {
  const energy = new Float32Array(columns * rows);
  const step = down * width + right;
  for (let y = 1; y < height - 1; y++) {
    const row = Math.floor((y * rows) / height) * columns;
    for (let x = 1, at = y * width + 1; x < width - 1; x++, at++) {
      const bend = levels[at - step] - 2 * levels[at] + levels[at + step];
      energy[row + (((x * columns) / width) | 0)] += bend * bend;
    }
  }
  return energy.map((sum) => Math.sqrt((sum * columns * rows) / levels.length) / (right ** 2 + down ** 2));
}

// How blurred a picture is: the ratio of coarse structure to fine, in the crispest quarter of the tiles that have any,
// and in the worst direction.
function softness(grey) {
  const tiles = [grey.width, grey.height].map((side) => Math.ceil(side / TILE_PX));
  const quarter = shrunk(grey, 1 / 4);
  const ratios = [[1, 0], [0, 1], [1, 1], [-1, 1]].map((direction) => {
    const [fine, coarse] = [grey, quarter].map((picture) => curvature(picture, direction, ...tiles));
    const floor = Math.max(MIN_CURVATURE, quantile(coarse, 0.95) / 4);
    const busy = coarse.map((value, at) => value / (fine[at] + 0.1)).filter((_, at) => coarse[at] > floor);
    return busy.length < MIN_TILES ? 0 : quantile(busy, 0.25);
  });
  return Math.max(...ratios);
}

export function clarityOf(grey) {
  const half = shrunk(grey, 1 / 2); // without the sensor's noise, which would pass for detail
  return { brightLevel: quantile(shrunk(half, 1 / 4).levels, 0.95), softness: softness(half) };
}
