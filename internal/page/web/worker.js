// Runs the Go program, and lends it the browser's files and fetch. wasm_exec.js is loaded first.

/** @typedef {(request: string, file: File | undefined, reply: (result: string | null, error: string | null) => void) => void} Serve */

/** @param {WorkerMessage} message */
const send = (message) => postMessage(message);

let reportedAt = 0;

const host = {
  /**
   * Returns part of a file, or null if it can no longer be read.
   * @param {File} file @param {number} offset @param {number} length
   */
  read(file, offset, length) {
    const end = Math.min(offset + length, file.size);
    if (performance.now() - reportedAt > 100 || end === file.size) {
      reportedAt = performance.now();
      send({ progress: end / Math.max(file.size, 1) });
    }
    try {
      return new Uint8Array(new FileReaderSync().readAsArrayBuffer(file.slice(offset, end)));
    } catch {
      return null;
    }
  },

  /**
   * A redirect would let a node send the request on to another host.
   * @param {string} url @param {string} body @param {AbortSignal} signal
   */
  post: (url, body, signal) => fetch(url, {
    method: "POST", headers: { "Content-Type": "application/json" }, body, signal,
    credentials: "omit", referrerPolicy: "no-referrer", redirect: "error", cache: "no-store",
  }),
};

/** @param {WebAssembly.Module} program @returns {Promise<Serve>} */
function start(program) {
  return new Promise((serve) => {
    Object.assign(globalThis, { anchorlogHost: { ...host, serve } });
    const go = new Go();
    WebAssembly.instantiate(program, go.importObject)
      .then((instance) => go.run(instance))
      .then(() => reportError(new Error("the checker stopped, perhaps for lack of memory")), reportError);
  });
}

/** @type {Promise<Serve> | undefined} */
let started;

addEventListener("message", async ({ data: { program, id, file, ...request } }) => {
  const serve = await (started ??= start(program));
  if (request.op) {
    serve(JSON.stringify(request), file, (result, error) =>
      send(result === null ? { id, error: String(error) } : { id, result: JSON.parse(result) }));
  }
});

export {};
