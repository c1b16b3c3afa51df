// Works and their photos in the browser's own storage, where they outlive the tab and the server.

const KEPT_FOR = 7 * 24 * 3600 * 1000;

const result = (request) =>
  new Promise((done, fail) => {
    request.onsuccess = () => done(request.result);
    request.onerror = () => fail(request.error);
  });

let database;

async function transaction(work) {
  database ??= result(
    Object.assign(indexedDB.open("picec", 1), {
      onupgradeneeded: ({ target }) => {
        target.result.createObjectStore("works", { keyPath: "id" });
        target.result.createObjectStore("files");
      },
    }),
  );
  const open = (await database).transaction(["works", "files"], "readwrite");
  const written = new Promise((done, fail) => {
    open.oncomplete = done;
    open.onabort = () => fail(open.error);
  });
  const [value] = await Promise.all([
    work(open.objectStore("works"), open.objectStore("files")),
    written,
  ]);
  return value;
}

export function save(work) {
  return transaction(async (works, files) => {
    const { photo, steps, position } = work;
    const stored = await result(works.get(work.id));
    // Another tab has gone on with this work, so from here on there are two.
    if (stored && stored.revision !== work.revision) work.id = crypto.randomUUID();
    const { id, revision } = Object.assign(work, { revision: crypto.randomUUID() });
    works.put({
      id,
      revision,
      steps,
      position,
      key: photo.key,
      name: photo.name,
      time: Date.now(),
    });
    if (!(await result(files.count(photo.key)))) files.put(photo.file, photo.key);
  });
}

// With its `file`, or undefined.
export function load(id) {
  return transaction(async (works, files) => {
    const stored = await result(works.get(id));
    return stored && { ...stored, file: await result(files.get(stored.key)) };
  });
}

// The latest first.
export async function list() {
  const stored = await transaction((works) => result(works.getAll()));
  return stored.sort((one, other) => other.time - one.time);
}

// The works that are `unwanted`, and the photos that no other work needs.
export function discard(unwanted) {
  return transaction(async (works, files) => {
    const needed = new Set();
    for (const stored of await result(works.getAll())) {
      if (unwanted(stored)) works.delete(stored.id);
      else needed.add(stored.key);
    }
    for (const key of await result(files.getAllKeys())) if (!needed.has(key)) files.delete(key);
  });
}

export const discardOld = () => discard(({ time }) => Date.now() - time > KEPT_FOR);
