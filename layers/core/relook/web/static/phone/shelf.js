// What the phone keeps, in IndexedDB: `shots` says what became of each photo, `files` holds a photo until the server
// has it, and `kept` holds the round and its baselines. Pictures are kept as bytes, since Safari can lose a stored Blob.

const STORES = ["shots", "files", "kept"];

const person = document.querySelector("meta[name=relook-person]");
export const me = person && { id: person.content, name: person.dataset.name };

let opening = null;

function opened() {
  opening ??= new Promise((resolve, reject) => {
    const request = indexedDB.open("relook", 1);
    request.onupgradeneeded = () => {
      for (const name of STORES) request.result.createObjectStore(name);
    };
    request.onerror = () => reject(request.error);
    request.onsuccess = () => {
      request.result.onclose = () => (opening = null); // iOS closes it behind an app that sleeps
      resolve(request.result);
    };
  });
  return opening;
}

// One transaction. Gives the result of the request that `work` returns, once all is on disk.
async function transact(mode, work) {
  const transaction = (await opened()).transaction(STORES, mode, { durability: "strict" });
  const request = work(Object.fromEntries(STORES.map((name) => [name, transaction.objectStore(name)])));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request?.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

export const read = (work) => transact("readonly", work);
export const write = (work) => transact("readwrite", work);

// In the order in which they were taken.
export const allShots = async () => (await read(({ shots }) => shots.getAll())).sort((a, b) => a.takenAt - b.takenAt);

export const unsentShots = async () => (await allShots()).filter((shot) => !shot.sentAt);

// Everything but the photos that the server does not have yet.
export async function forgetPictures() {
  const sent = (await allShots()).filter((shot) => shot.sentAt);
  const spared = new Set((await unsentShots()).map((shot) => shot.spareOf));
  await write(({ shots, kept }) => {
    for (const { id } of sent) if (!spared.has(id)) shots.delete(id);
    kept.clear();
  });
  await globalThis.caches?.delete("round");
}
