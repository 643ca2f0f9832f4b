// Keeping the round on the phone for when there is no signal: its lists, its baselines, and the page itself.

import { ask } from "../api.js";
import { READER_PATH } from "./barcodes.js";
import { me, read, write } from "./storage.js";

const PAGE_LENGTH = 200;
const PICTURE_TIMEOUT_MS = 60_000;
const LISTS = ["round", "all-stops", "repairs"];

// The key under which a stop's baseline is kept. A signed URL's query changes with every answer, but not its path.
export const pictureKey = (stop) => stop.baseline_url && new URL(stop.baseline_url, location).pathname;

// The stops of a paged list, of one site or of all if `site` is empty. Each gets the phone's time as `fetchedAt`.
export async function fetchStops(path, site, maxCount, filters = {}) {
  const stops = [];
  let cursor = "";
  while (cursor !== null && stops.length < maxCount) {
    const query = new URLSearchParams({ limit: PAGE_LENGTH, cursor, ...filters, ...(site && { site }) });
    const page = await ask(`${path}?${query}`);
    stops.push(...page.items.map((stop) => ({ ...stop, fetchedAt: Date.now() })));
    cursor = page.cursor;
  }
  return stops;
}

// A list that `keepList` stored, or null. If someone else stored it, all that is kept is deleted.
export async function keptList(name) {
  const list = await read(({ kept }) => kept.get(name));
  if (!list || list.owner === me.id) return list ?? null;
  await write(({ kept }) => kept.clear());
  return null;
}

export const keepList = (name, list) => write(({ kept }) => kept.put({ ...list, owner: me.id }, name));

export const keptKeys = async () => new Set(await read(({ kept }) => kept.getAllKeys()));

// A stop's baseline as a Blob, or null if it is not kept.
export async function keptPicture(stop) {
  const bytes = stop.baseline_url && (await read(({ kept }) => kept.get(pictureKey(stop))));
  return bytes ? new Blob([bytes], { type: "image/jpeg" }) : null;
}

export async function keepPicture(stop) {
  const response = await fetch(stop.baseline_url, { cache: "no-store", signal: AbortSignal.timeout(PICTURE_TIMEOUT_MS) });
  if (!response.ok) return;
  const bytes = await response.arrayBuffer();
  await write(({ kept }) => {
    // Signing out deletes the round. A picture that arrives after that must not be kept.
    kept.getKey("round").onsuccess = ({ target }) => target.result && kept.put(bytes, pictureKey(stop));
  });
}

export async function dropPicturesExcept(stops) {
  const ofRepairs = (await keptList("repairs"))?.stops ?? [];
  const wanted = new Set([...LISTS, ...[...stops, ...ofRepairs].map(pictureKey)]);
  const unwanted = [...(await keptKeys())].filter((key) => !wanted.has(key));
  await write(({ kept }) => {
    for (const key of unwanted) kept.delete(key);
  });
}

// Caches the page and every file that it loaded, all or none. False if the browser does not trust the server enough.
export async function keepPage() {
  const register = (scope) => navigator.serviceWorker?.register("/round-worker.js", { scope }).catch(() => null);
  const workers = await Promise.all(["/round", "/"].map(register));
  if (!workers.every(Boolean)) return false;
  const loaded = performance.getEntriesByType("resource").map(({ name }) => new URL(name).pathname);
  const paths = new Set(["/round", READER_PATH, ...loaded.filter((path) => /^\/(static|words)\//.test(path))]);
  const cache = await caches.open("round");
  await cache.addAll([...paths].map((path) => new Request(path, { headers: { "X-Keeping": "1" } })));
  await navigator.serviceWorker.ready;
  return true;
}
