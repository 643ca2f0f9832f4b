// Keeping the round on the phone: its list, its baselines, and the page itself.

import { ask } from "../api.js";
import { READER_PATH } from "./barcodes.js";
import { me, read, write } from "./shelf.js";

const MOST_STOPS = 1000;
const PICTURE_MS = 60_000;

// A signed URL's query changes with every answer, and its path only with the picture.
export const pictureKey = (stop) => stop.baseline_url && new URL(stop.baseline_url, location).pathname;

export async function keptRound() {
  const round = await read(({ kept }) => kept.get("round"));
  if (round && round.owner !== me.id) await write(({ kept }) => kept.clear());
  return round?.owner === me.id ? round : null;
}

// Of one site, or of all if that is empty.
export async function fetchRound(site) {
  const stops = [];
  for (let cursor = ""; cursor !== null && stops.length < MOST_STOPS; ) {
    const page = await ask(`/api/round?${new URLSearchParams({ limit: 200, cursor, ...(site && { site }) })}`);
    stops.push(...page.items);
    cursor = page.cursor;
  }
  return stops;
}

export const keepRound = (round) => write(({ kept }) => kept.put({ ...round, owner: me.id }, "round"));

export const keptKeys = async () => new Set(await read(({ kept }) => kept.getAllKeys()));

export async function keptPicture(stop) {
  const bytes = stop.baseline_url && (await read(({ kept }) => kept.get(pictureKey(stop))));
  return bytes ? new Blob([bytes], { type: "image/jpeg" }) : null;
}

export async function keepPicture(stop) {
  const response = await fetch(stop.baseline_url, { cache: "no-store", signal: AbortSignal.timeout(PICTURE_MS) });
  const bytes = response.ok && (await response.arrayBuffer());
  if (!bytes) return;
  await write(({ kept }) => {
    // Only beside its round, which signing out removes.
    kept.getKey("round").onsuccess = ({ target }) => target.result && kept.put(bytes, pictureKey(stop));
  });
}

export async function dropPicturesBut(stops) {
  const wanted = new Set(["round", ...stops.map(pictureKey)]);
  const unwanted = [...(await keptKeys())].filter((key) => !wanted.has(key));
  await write(({ kept }) => {
    for (const key of unwanted) kept.delete(key);
  });
}

// The page and every file that it loaded, all or none. False if the browser does not trust the server enough for that.
export async function keepPage() {
  const worker = await navigator.serviceWorker?.register("/round-worker.js", { scope: "/round" }).catch(() => null);
  if (!worker) return false;
  const loaded = performance.getEntriesByType("resource").map(({ name }) => new URL(name).pathname);
  const paths = new Set(["/round", READER_PATH, ...loaded.filter((path) => /^\/(static|words)\//.test(path))]);
  const cache = await caches.open("round");
  await cache.addAll([...paths].map((path) => new Request(path, { headers: { "X-Keeping": "1" } })));
  await navigator.serviceWorker.ready;
  return true;
}
