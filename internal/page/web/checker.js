// The page's side of the worker, in which all checking is done.

/** @param {string} name */
const beside = (name) => new URL(name, import.meta.url).href;

/** Fetches one of the site's own files. @param {string} name */
export async function fetchOwn(name) {
  const response = await fetch(beside(name));
  if (!response.ok) throw new Error(`${name} could not be loaded (HTTP ${response.status})`);
  return response;
}

async function compile() {
  const wasm = (await fetchOwn("anchorlog.wasm.bin")).body?.pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compileStreaming(new Response(wasm, { headers: { "Content-Type": "application/wasm" } }));
}

// A worker is bound by the page's content security policy only if it starts from a blob.
const imports = ["wasm_exec.js", "worker.js"].map((name) => `import ${JSON.stringify(beside(name))};`);
const blob = URL.createObjectURL(new Blob(imports, { type: "text/javascript" }));
const script = globalThis.trustedTypes?.createPolicy("worker", { createScriptURL: () => blob }).createScriptURL("") ?? blob;

/** @type {Promise<WebAssembly.Module> | undefined} */
let compiled;

/** Compiles once, unless that fails: "Try again" must then fetch again. */
const program = () => (compiled ??= compile().catch((error) => {
  compiled = undefined;
  throw error;
}));

/** A Checker serves one file or link. */
export class Checker {
  /** Is told how much of a file has been read, from 0 to 1. @type {(fraction: number) => void} */
  onprogress = () => {};

  #worker = new Worker(script, { type: "module" });
  /** @type {Map<number, {resolve: (result: any) => void, reject: (error: Error) => void}>} */
  #pending = new Map();
  #lastID = 0;
  /** @type {Error | undefined} */
  #failure;
  #started = program().then((program) => this.#worker.postMessage({ program }), (error) => this.#fail(error));

  constructor() {
    this.#worker.onerror = (event) => this.#fail(new Error(event.message || "the checker could not be started"));
    this.#worker.onmessage = (/** @type {MessageEvent<WorkerMessage>} */ { data }) => {
      if ("progress" in data) return this.onprogress(data.progress);
      const call = this.#pending.get(data.id);
      this.#pending.delete(data.id);
      if ("error" in data) call?.reject(new Error(data.error));
      else call?.resolve(data.result);
    };
  }

  /**
   * @template {keyof Requests} Op
   * @param {Op} op @param {Requests[Op][0]} request
   * @returns {Promise<Requests[Op][1]>}
   */
  async call(op, request) {
    await this.#started;
    if (this.#failure) throw this.#failure;
    return new Promise((resolve, reject) => {
      this.#pending.set(++this.#lastID, { resolve, reject });
      this.#worker.postMessage({ ...request, op, id: this.#lastID });
    });
  }

  /** Ends the work at once. Calls that are under way never return. */
  stop() {
    this.#worker.terminate();
    this.#worker.onmessage = this.#worker.onerror = null;
  }

  /** @param {Error} error */
  #fail(error) {
    this.#failure = error;
    for (const call of this.#pending.values()) call.reject(error);
    this.#pending.clear();
  }
}
