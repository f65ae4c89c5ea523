// The peer: what a page would do in plain JavaScript. It parses the whole file, hashes each entry and
// tree node with WebCrypto, and holds the roots against anchors that it is handed. It asks no node, and
// does not check decisions, repeated keys or limits.

const utf8 = new TextEncoder();
const sha256 = async (bytes) => new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
const join = (prefix, left, right = []) => {
  const bytes = new Uint8Array(1 + left.length + right.length);
  bytes[0] = prefix;
  bytes.set(left, 1);
  bytes.set(right, 1 + left.length);
  return bytes;
};

async function entryHash({ at, body, invoice, kind, run, hash }, previous) {
  const computed = await sha256(utf8.encode(`embco-journal-v1\n${previous}\n${JSON.stringify({ at, body, invoice, kind, run })}`));
  if (computed.toHex() !== hash) throw new Error("a broken link");
  return computed;
}

/** Awaits a thousand digests at a time, which is faster than one by one. */
async function inBatches(count, digest) {
  const all = [];
  while (all.length < count) {
    all.push(...await Promise.all(Array.from({ length: Math.min(1000, count - all.length) }, (_, i) => digest(all.length + i))));
  }
  return all;
}

async function plainAudit(file, anchors) {
  const { entries } = JSON.parse(await file.text());
  const levels = [await inBatches(entries.length, async (i) => sha256(join(0, await entryHash(entries[i], entries[i - 1]?.hash ?? "0".repeat(64)))))];
  for (let below = levels[0]; below.length > 1; levels.push(below)) {
    below = await inBatches(below.length >> 1, (i) => sha256(join(1, below[2 * i], below[2 * i + 1])));
  }
  for (const { size, root } of anchors) {
    let computed;
    for (let level = 0; size >> level; level++) {
      if ((size >> level) & 1) {
        const subtree = levels[level][(size >> level) - 1];
        computed = computed ? await sha256(join(1, subtree, computed)) : subtree;
      }
    }
    if (computed.toHex() !== root) throw new Error("an anchor differs");
  }
}

async function plainCheck(text, anchors) {
  for (const p of JSON.parse(text).proofs) {
    let node = await sha256(join(0, await entryHash(p.entry, p.previous_hash)));
    let [index, last] = [p.index, p.size - 1];
    for (const sibling of p.proof.map((hex) => Uint8Array.fromHex(hex))) {
      while (index === last && index % 2 === 0 && index > 0) [index, last] = [index >> 1, last >> 1];
      node = await sha256(index % 2 ? join(1, sibling, node) : join(1, node, sibling));
      [index, last] = [index >> 1, last >> 1];
    }
    if (!anchors.some(({ size, root }) => size === p.size && root === node.toHex())) throw new Error("no such anchor");
  }
}

const unzip = (link) => new Response(new Blob([Uint8Array.fromBase64(link.split("#proof=")[1], { alphabet: "base64url" })])
  .stream().pipeThrough(new DecompressionStream("gzip"))).text();

/** Times the peer on a link, or on the file that was put in #older, a field that it borrows. */
async function timePlain(kind, anchors, link) {
  const began = performance.now();
  if (kind === "journal") await plainAudit(peerFile, anchors);
  else await plainCheck(await (link ? unzip(link) : peerFile.text()), anchors);
  return performance.now() - began;
}

addEventListener("change", (event) => {
  if (event.target.id !== "older") return void (globalThis.chosenAt = performance.now());
  globalThis.peerFile = event.target.files[0];
  event.stopPropagation();
}, true);

/** When the page first showed the anchors' table, and a verdict. */
const shownAt = {};
new MutationObserver(() => {
  if (document.querySelector("#journal:not([hidden]) #anchors .verified")) shownAt.anchors ??= performance.now();
  const verdict = document.querySelector("#verdict")?.dataset.verdict;
  if (verdict && verdict !== "working") shownAt[verdict] ??= performance.now();
}).observe(document, { subtree: true, childList: true });

/** Times the page from the choice of a file, or for a link from the start of loading. */
async function timePage(until) {
  while (!shownAt[until]) {
    if (shownAt.mismatch || shownAt.unverified || shownAt.malformed) throw new Error(document.querySelector("#verdict").innerText);
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  return shownAt[until] - (globalThis.chosenAt ?? 0);
}
