// The parts that every result has: the verdict, the shop, and how it was checked.

import { button, byID, clip, el, fill, sentence } from "./dom.js";

/** @type {Record<VerdictName, {mark: string, word: string, meaning: string}>} */
const verdicts = {
  verified: { mark: "✓", word: "Verified", meaning: "" },
  mismatch: { mark: "✕", word: "Mismatch", meaning: "the evidence does not hold" },
  unverified: { mark: "?", word: "Not verified", meaning: "it could not be checked" },
  malformed: { mark: "!", word: "Unreadable", meaning: "it is not in a form that can be checked" },
};

/** @param {VerdictName} name */
function mark(name) {
  const element = el("span.mark", verdicts[name].mark);
  element.setAttribute("aria-hidden", "true");
  return element;
}

/** A verdict in a table or a line. @param {VerdictName} name */
export const badge = (name, word = verdicts[name].word) => el(`span.badge.${name}`, mark(name), word);

/** @param {string} state @param {string} title @param {import("./dom.js").Child[]} content */
function setCard(state, title, ...content) {
  Object.assign(fill("verdict", ...content), { className: `card ${state}` }).dataset.verdict = state;
  document.title = `${title} · Audit an agent`;
}

/** Shows that work is under way, and returns its bar. @param {string} step */
export function showWorking(step) {
  const progress = /** @type {HTMLProgressElement} */ (el("progress"));
  progress.setAttribute("aria-label", step);
  setCard("working", "Checking", el("h2", "Checking…"), el("p", step), progress);
  return progress;
}

/** @param {Verdict} verdict @param {Findings | null} findings @param {() => void} retry */
export function showVerdict(verdict, findings, retry) {
  const { word, meaning } = verdicts[verdict.name];
  const anyShop = verdict.name === "verified" && !findings?.expected;
  const next = verdict.next || (anyShop
    ? "Compare the shop’s address below with the one that the business gave you. Until then, this could be anyone’s journal."
    : "Print this page for your records, and keep the file or link: anyone can repeat the check with it.");
  setCard(verdict.name, word,
    el("h2", mark(verdict.name), el("span", word, " ", el("small", anyShop ? "for the shop that it names" : meaning || "for the shop that you expect"))),
    el("p.message", sentence(clip(verdict.message, 1000))),
    el("p.next", el("strong", "What to do: "), next),
    verdict.code && el("p.code", el("span", "Code: ", el("code", verdict.code)), verdict.retry && button("Try again", retry)));
}

/** @param {Findings | null} findings */
export function showShop(findings) {
  byID("shop").hidden = !findings?.shop;
  if (!findings?.shop) return;
  const { shop, expected, verdict } = findings;
  // The gaps between the groups are only drawn, so that a copy of the address has none.
  fill("shop-address", ...(shop.match(/^0x|.{4}/g) ?? []).map((group) => el("span", group)));
  if (!expected) {
    fill("shop-state", el("strong", "Not compared yet. "), "The chain knows a shop only by this address, and anyone can make one.");
  } else if (expected !== shop) {
    fill("shop-state", badge("mismatch", "Another shop."), " You expect ", el("code", expected), ".");
  } else if (verdict?.name === "verified") {
    fill("shop-state", badge("verified", "The same"), " as the address that you gave.");
  } else {
    fill("shop-state", "It names the address that you gave. A forgery can do so too: only the verdict counts.");
  }
}

/** @param {Trust} trust @param {Findings | null} findings */
export function showMethod({ site, nodes, page }, findings) {
  const whose = nodes ? "your choice" : "this site’s choice";
  const node = findings
    ? findings.asked.length > 0 ? `${findings.asked.join(", ")} (${whose})` : "none"
    : nodes ? "the one that you gave" : `${site.nodes.map((url) => new URL(url, page).host).join(", ")} (${whose})`;
  /** @type {[string, import("./dom.js").Child][]} */
  const facts = [
    ["Network", `${site.network}, chain id ${site.chain_id}`],
    [findings ? "Node asked" : "Node", node],
    ["Anchors read at", findings?.journal?.read_at],
    ["Anchor contract", el("code", site.contract)],
    ["Root of the file", findings?.journal?.broken === 0 && el("code", findings.journal.root)],
    ["Checked", findings && `${findings.checked}, by your device’s clock`],
    ["Checker", `anchorlog ${site.version}, at ${page}`],
  ];
  fill("facts", ...facts.flatMap(([label, value]) => (value ? [el("dt", label), el("dd", value)] : [])));
}
