// Keeping the round on the phone for when there is no signal: its lists, its baselines, and the page itself.

import { ask } from "../api.js";
import { READER_PATH } from "./barcodes.js";
import { me, read, write } from "./storage.js";

const PAGE_LENGTH = 200;
const PICTURE_TIMEOUT_MS = 60_000;
const OWN_FILES = new URL("..", import.meta.url).pathname; // the folder of this version's files
const FILES_AT_ONCE = 3;
const BUSY_PAUSES_MS = [300, 2000];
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

// Caches the page and every file that it loaded. False if the browser does not trust the server enough.
// The page goes in last, so a copy is whole or is not there. If this throws, the earlier copy stands.
export async function keepPage() {
  const register = (scope) => navigator.serviceWorker?.register("/round-worker.js", { scope }).catch(() => null);
  const workers = await Promise.all(["/round", "/"].map(register));
  if (!workers.every(Boolean)) return false;
  const page = await fetchToKeep("/round");
  if (!(await page.clone().text()).includes(OWN_FILES)) throw new Error("The server has another version of the page.");

  const cache = await caches.open("round");
  const loaded = performance.getEntriesByType("resource").map(({ name }) => new URL(name).pathname);
  const isOwn = (path) => path.startsWith(OWN_FILES) || path.startsWith("/words/");
  const waiting = [...new Set([READER_PATH, ...loaded.filter(isOwn)])];
  const keepInTurn = async () => {
    while (waiting.length) {
      const path = waiting.pop();
      if (!(path.startsWith(OWN_FILES) && (await cache.match(path)))) await cache.put(path, await fetchToKeep(path));
    }
  };
  await Promise.all(Array.from({ length: FILES_AT_ONCE }, keepInTurn));
  await cache.put("/round", page);
  const paths = (await cache.keys()).map(({ url }) => new URL(url).pathname);
  await Promise.all(paths.filter((path) => path !== "/round" && !isOwn(path)).map((path) => cache.delete(path)));
  await navigator.serviceWorker.ready;
  return true;
}

export const hasKeptPage = async () => Boolean(await globalThis.caches?.match("/round", { cacheName: "round" }));

// A good answer from the network. A server that is busy is asked again.
async function fetchToKeep(path, pausesMs = BUSY_PAUSES_MS) {
  const response = await fetch(path, { headers: { "X-Keeping": "1" } });
  if (response.ok) return response;
  const isBusy = response.status === 429 || response.status >= 500;
  if (!isBusy || !pausesMs.length) throw new Error(`${path} answered ${response.status}.`);
  await new Promise((resolve) => setTimeout(resolve, pausesMs[0]));
  return fetchToKeep(path, pausesMs.slice(1));
}
