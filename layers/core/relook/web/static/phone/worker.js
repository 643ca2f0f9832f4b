// The service worker that opens the round where there is no signal. It is registered twice (see offline.js). For /round
// it serves that page and its files from the cache. For the rest of the site it only leads from the home page to the
// round. The API, the pictures and every other page are left to the network.

const PATIENCE_MS = 2500; // a weak signal can hang for a minute before it fails
const SERVER_AWAY = [502, 503, 504]; // from a proxy

// The ids of the pages that came from the cache. What they ask for comes from it too, with no wait for the network.
const openedFromCopy = new Set();

const copyOf = (request) => caches.match(request, { cacheName: "round", ignoreSearch: true, ignoreVary: true });

async function fromNetwork(request, onCopy) {
  const copy = await copyOf(request);
  if (!copy) return fetch(request);
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  const answer = await Promise.race([fetch(request).catch(() => null), late]);
  if (answer && answer.status < 500) return answer;
  onCopy();
  return copy;
}

async function fromCopy(request) {
  return (await copyOf(request)) ?? fetch(request);
}

async function homeOrRound(request) {
  if (!(await copyOf("/round"))) return fetch(request);
  const answer = await fetch(request).catch(() => null);
  return answer && !SERVER_AWAY.includes(answer.status) ? answer : Response.redirect("/round");
}

self.addEventListener("install", () => self.skipWaiting());
self.addEventListener("fetch", (event) => {
  const { request } = event;
  const { origin, pathname } = new URL(request.url);
  if (new URL(self.registration.scope).pathname === "/") {
    if (request.mode === "navigate" && pathname === "/") event.respondWith(homeOrRound(request));
    return;
  }
  const isKept = origin === location.origin && /^\/(round$|static\/|words\/)/.test(pathname);
  if (!isKept || request.method !== "GET" || request.headers.has("X-Keeping")) return;
  const page = event.resultingClientId || event.clientId;
  const prefersCopy = pathname.startsWith("/static/v/") || openedFromCopy.has(page); // a version's files never change
  event.respondWith(prefersCopy ? fromCopy(request) : fromNetwork(request, () => openedFromCopy.add(page)));
});
