// Takes the reader's input to the checker, and its findings to the screen. No file here checks anything.

import { Checker, fetchOwn } from "./checker.js";
import { showContract, showShare, showStory } from "./decision.js";
import { byID, clip, el, fill, focus, input } from "./dom.js";
import { firstRows, listDecisions, showComparison, showJournal } from "./journal.js";
import { showMethod, showShop, showVerdict, showWorking } from "./verdict.js";

/** @type {Site} */
const site = await fetchOwn("config.json").then((response) => response.json()).catch((error) => {
  fill("loading", `The page cannot start: ${error.message}.`);
  throw error;
});

/** Only the site and the reader's own typing set this. @type {Trust} */
const trust = { site, page: location.origin + location.pathname, nodes: "", shop: "" };

/** The worker for the evidence on screen, or one that is ready for the first. */
let checker = new Checker();
/** @type {{file: File} | {link: string} | null} */
let evidence = null;
/** The findings on a journal, kept while one of its decisions is open. @type {Findings | null} */
let journal = null;
/** The number of that decision, or 0. */
let opened = 0;
/** Goes up with each new screen, so that a late answer never lands on the wrong one. */
let screen = 0;

/**
 * Runs the steps of one screen. Their `call` never returns once another screen has begun.
 * @param {(call: Checker["call"]) => Promise<void>} steps
 */
async function begin(steps) {
  const mine = ++screen;
  try {
    await steps(async (op, request) => {
      const result = await checker.call(op, request);
      return mine === screen ? result : new Promise(() => {});
    });
  } catch (error) {
    if (mine === screen) showFailure(error);
  }
}

/** @param {unknown} error */
function showFailure(error) {
  show(null);
  const message = `the check did not finish: ${error instanceof Error ? error.message : error}`;
  const next = "Nothing is proved either way. Reload the page and try again, or use the anchorlog command, which takes files of any size.";
  showVerdict({ name: "unverified", code: "checker-failed", message, next, retry: true }, null, () => load(evidence));
}

/** Shows all that there is of the findings, and clears the rest. @param {Findings | null} findings */
function show(findings) {
  if (findings?.verdict) showVerdict(findings.verdict, findings, () => begin(check));
  showShop(findings);
  showJournal(findings?.journal ?? null);
  showStory(findings?.story ?? null);
  showContract(null, site);
  showShare(null);
  showMethod(trust, findings);
  byID("back").hidden = opened === 0;
}

/** @param {string} step */
function working(step, measured = false) {
  const progress = showWorking(step);
  checker.onprogress = (fraction) => {
    if (measured) progress.value = Math.max(progress.value, fraction);
  };
}

function toTop() {
  scrollTo(0, 0);
  focus(byID("verdict"));
}

/** Starts afresh on a file or a link, or for null goes back to the start. @param {typeof evidence} next */
function load(next) {
  if (evidence) {
    checker.stop();
    checker = new Checker();
  }
  [evidence, journal, opened] = [next, null, 0];
  byID("start").hidden = next !== null;
  byID("result").hidden = byID("tools").hidden = next === null;
  input("search").value = input("link").value = "";
  for (const id of ["notice", "comparison", "rows"]) fill(id);
  show(null);
  begin(async (call) => {
    if (!next) return void (document.title = "Audit an agent");
    fill("source", "file" in next ? el("span", "File: ", el("bdi", clip(next.file.name, 200))) : "From a link");
    working("file" in next ? "Reading the file, and hashing what it holds." : "Reading the link.", true);
    toTop();
    await call("read", next);
    await check(call);
  });
}

/** @param {Checker["call"]} call */
async function check(call) {
  const reopen = opened;
  [journal, opened] = [null, 0];
  show(null);
  working("Reading the anchors from the node.");
  let findings = await call("check", { trust });
  show(findings);
  if (!findings.verdict) {
    working("The file matches every anchor. Now checking each decision in it.", true);
    findings = await call("decisions", {});
    if (findings.journal?.decisions) listDecisions(await call("search", { query: input("search").value, skip: 0, limit: firstRows }), search, open);
    show(findings);
  }
  if (findings.journal) journal = findings;
  if (reopen && findings.journal?.decisions) await showDecision(call, reopen);
  else if (findings.kind === "decision") await askContract(call, findings, 0);
}

/** @param {string} query @param {number} skip @param {number} limit */
function search(query, skip, limit) {
  return checker.call("search", { query, skip, limit });
}

/** @param {Checker["call"]} call @param {number} number */
async function showDecision(call, number) {
  opened = number;
  show(null);
  working("Reading the decision from the journal.");
  toTop();
  const findings = await call("open", { number });
  show(findings);
  await askContract(call, findings, number);
}

/** @param {Checker["call"]} call @param {Findings} findings @param {number} number */
async function askContract(call, findings, number) {
  if (findings.verdict?.name === "malformed") return;
  if (findings.verdict?.name === "verified") showShare(() => checker.call("share", { number, page: trust.page }));
  showContract("asking", site);
  showContract(await call("ask", { number }), site);
}

/** Opens one of the journal's decisions, so that the browser's Back closes it. @param {number} number */
function open(number) {
  history.pushState({ number }, "");
  begin((call) => showDecision(call, number));
}

/** @param {number} number */
function navigate(number) {
  if (!journal || number === opened) return;
  if (number) return void begin((call) => showDecision(call, number));
  begin(async () => {
    const row = `open-${opened}`;
    opened = 0;
    show(journal);
    document.getElementById(row)?.focus();
  });
}

/** @param {File} file */
async function compare(file) {
  const status = el("div", el("p", "Comparing the two copies…"), el("progress"));
  delete fill("comparison", status).dataset.verdict;
  try {
    const comparison = await checker.call("compare", { file });
    if (status.isConnected) showComparison(file.name, comparison);
  } catch (error) {
    status.replaceChildren(el("p", `The copies were not compared: ${error}.`));
  }
}

/** A proof that is left in the address bar would be taken for the one on screen. @param {typeof evidence} next */
function choose(next) {
  history.replaceState(null, "", location.pathname + location.search);
  load(next);
}

function loadFromAddress() {
  load(location.hash.startsWith("#proof") ? { link: location.hash } : null);
}

/** @param {string} button @param {string} field @param {(file: File) => void} take */
function onFile(button, field, take) {
  byID(button).onclick = () => input(field).click();
  input(field).onchange = () => {
    const file = input(field).files?.[0];
    input(field).value = ""; // or the same file could not be chosen twice
    if (file) take(file);
  };
}

/** @param {string} id @param {() => void} action */
function onSubmit(id, action) {
  byID(id).onsubmit = (event) => {
    event.preventDefault();
    action();
  };
}

/** @param {"shop" | "nodes"} key @param {string} field */
function retrust(key, field) {
  trust[key] = input(field).value.trim();
  if (!evidence) return showMethod(trust, null);
  begin(check);
  toTop();
}

onFile("choose", "file", (file) => choose({ file }));
onFile("choose-older", "older", compare);
onSubmit("link-form", () => choose({ link: input("link").value }));
onSubmit("shop-form", () => retrust("shop", "expected"));
onSubmit("node-form", () => retrust("nodes", "node"));
byID("print").onclick = () => print();
byID("back").onclick = () => history.back();
byID("another").onclick = () => {
  choose(null);
  byID("choose").focus();
};
window.addEventListener("hashchange", loadFromAddress);
window.addEventListener("popstate", (event) => navigate(event.state?.number ?? 0));

window.addEventListener("dragover", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dragging");
});
window.addEventListener("dragleave", () => document.body.classList.remove("dragging"));
window.addEventListener("drop", (event) => {
  document.body.classList.remove("dragging");
  const [file, second] = event.dataTransfer?.files ?? [];
  if (!file) return;
  event.preventDefault();
  if (second) fill("notice", "Drop one file at a time. To compare two copies of a journal, start with the newer one.").scrollIntoView({ block: "nearest" });
  else if (byID("compare").contains(/** @type {Node} */ (event.target))) compare(file);
  else choose({ file });
});

fill("loading");
fill("network", site.network);
byID("method").hidden = false;
loadFromAddress();
