// Small grey pictures to measure on: { width, height, levels }, row by row, 0 to 255.

export const sizeOf = (source) => [source.videoWidth ?? source.naturalWidth, source.videoHeight ?? source.naturalHeight];

export const blank = (width, height) => ({ width, height, levels: new Float32Array(width * height) });

// An <img> of a Blob or a URL, or null if this browser cannot show it.
export async function imageOf(picture) {
  const image = new Image();
  try {
    // Past the cache, where a copy that an <img> fetched from the bucket lacks the header that lets it be measured.
    image.src = URL.createObjectURL(picture instanceof Blob ? picture : await (await fetch(picture, { cache: "no-store" })).blob());
    await image.decode();
    return image;
  } catch {
    return null;
  } finally {
    URL.revokeObjectURL(image.src);
  }
}

const canvas = document.createElement("canvas");

// An image or a video's frame as ImageData.
// Scaled as it is drawn: Safari refuses a canvas of over 16.7 MP, and phones take larger photos.
export function pixelsOf(source, longSidePx) {
  const size = sizeOf(source);
  const scale = Math.min(1, longSidePx / Math.max(...size));
  const [width, height] = size.map((side) => Math.max(1, Math.round(side * scale)));
  Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d", { willReadFrequently: true });
  context.imageSmoothingQuality = "high";
  context.drawImage(source, 0, 0, width, height);
  return context.getImageData(0, 0, width, height);
}

export function greyOf(source, longSidePx) {
  const { width, height, data } = pixelsOf(source, longSidePx);
  const grey = blank(width, height);
  for (let at = 0; at < grey.levels.length; at++) {
    grey.levels[at] = 0.299 * data[4 * at] + 0.587 * data[4 * at + 1] + 0.114 * data[4 * at + 2];
  }
  return grey;
}

// A smaller copy, in which each pixel is the mean of those that it replaces.
export function shrunk({ width, height, levels }, scale) {
  const small = blank(...[width, height].map((side) => Math.max(1, Math.round(side * Math.min(1, scale)))));
  const counts = new Uint32Array(small.levels.length);
  const columns = Int32Array.from({ length: width }, (_, x) => ((x + 0.5) * small.width) / width);
  for (let y = 0; y < height; y++) {
    const row = Math.floor(((y + 0.5) * small.height) / height) * small.width;
    for (let x = 0; x < width; x++) {
      small.levels[row + columns[x]] += levels[y * width + x];
      counts[row + columns[x]]++;
    }
  }
  for (let at = 0; at < counts.length; at++) small.levels[at] /= counts[at];
  return small;
}

// The mean of the square around each pixel, as far as that lies inside the picture.
export function boxed({ width, height, levels }, radiusPx) {
  const stride = width + 1;
  const sums = new Float64Array(stride * (height + 1));
  for (let y = 0; y < height; y++) {
    for (let x = 0, row = 0; x < width; x++) {
      row += levels[y * width + x];
      sums[(y + 1) * stride + x + 1] = sums[y * stride + x + 1] + row;
    }
  }
  const means = blank(width, height);
  for (let y = 0; y < height; y++) {
    const top = Math.max(0, y - radiusPx), bottom = Math.min(height, y + radiusPx + 1);
    for (let x = 0; x < width; x++) {
      const left = Math.max(0, x - radiusPx), right = Math.min(width, x + radiusPx + 1);
      const sum = sums[bottom * stride + right] - sums[bottom * stride + left] - sums[top * stride + right] + sums[top * stride + left];
      means.levels[y * width + x] = sum / ((bottom - top) * (right - left));
    }
  }
  return means;
}
