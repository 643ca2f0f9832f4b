// The phone's IndexedDB, and who is signed in. It has three stores: `shots` has a record for each photo, `files` holds
// a photo until the server has it, and `kept` holds the round, the list of all views, and the baselines.
// Pictures are stored as bytes, since Safari can lose a stored Blob.

const STORES = ["shots", "files", "kept"];

const person = document.querySelector("meta[name=relook-person]");
export const me = person && { id: person.content, name: person.dataset.name };

let opening = null;

function database() {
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

// Runs `work` in one transaction. Resolves to the result of the request that it returns, once all is on disk.
async function transact(mode, work) {
  const transaction = (await database()).transaction(STORES, mode, { durability: "strict" });
  const request = work(Object.fromEntries(STORES.map((name) => [name, transaction.objectStore(name)])));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request?.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

export const read = (work) => transact("readonly", work);
export const write = (work) => transact("readwrite", work);

// Every shot, oldest first.
export async function allShots() {
  const stored = await read(({ shots }) => shots.getAll());
  return stored.sort((one, other) => one.takenAt - other.takenAt);
}

export const findShot = (id) => read(({ shots }) => shots.get(id));

export const unsentShots = async () => (await allShots()).filter((shot) => !shot.sentAt);

// The shots that can be deleted with nothing lost: the server has the photo and its notes, and no spare waits on it.
export async function deliveredShots() {
  const shots = await allShots();
  const withSpare = new Set(shots.map((shot) => shot.spareOf));
  return shots.filter((shot) => shot.sentAt && !shot.notes?.length && !withSpare.has(shot.id));
}

// Deletes everything but the photos and notes that the server does not have yet.
export async function clearDevice() {
  const delivered = await deliveredShots();
  await write(({ shots, kept }) => {
    for (const { id } of delivered) shots.delete(id);
    kept.clear();
  });
  await globalThis.caches?.delete("round");
}
