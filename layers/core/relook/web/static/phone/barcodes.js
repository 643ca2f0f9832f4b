// Reading barcodes on the phone, with zxing. Safari has no BarcodeDetector, and a label must be read with no signal.

import { prepareZXingModule, purgeZXingModule, readBarcodes } from "../vendor/zxing-wasm-3.1.9/es/reader/index.js";
import { pixelsOf } from "./grey.js";

export const READER_PATH = new URL("../vendor/zxing-wasm-3.1.9/reader/zxing_reader.wasm", import.meta.url).pathname;

const overrides = { locateFile: () => READER_PATH }; // or it would be fetched from another site

// Resolves to whether the reader is ready. After a failure, the next call fetches it again.
export async function loadReader() {
  try {
    await prepareZXingModule({ overrides, fireImmediately: true });
    return true;
  } catch {
    purgeZXingModule();
    return false;
  }
}

// The text of each code in an image or a video's frame, once `loadReader` has succeeded.
// `formats` are zxing's names, such as "QRCode", "DataMatrix", "Code128" and "Code39Std".
export async function codesIn(source, longSidePx, formats) {
  const codes = await readBarcodes(pixelsOf(source, longSidePx), { formats });
  return codes.map(({ text }) => text);
}
