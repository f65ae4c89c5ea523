// A journal's picture, its anchors, its decisions, and what changed since an older copy.

import { button, byID, clip, counted, el, fill, focus, input, longList, number, sentence, table } from "./dom.js";
import { badge } from "./verdict.js";

/** @param {Journal | null} journal */
export function showJournal(journal) {
  byID("journal").hidden = !journal;
  byID("decisions").hidden = !journal?.decisions;
  if (!journal) return;
  fill("coverage",
    el("h2", `The journal: ${counted(journal.entries, "entry", "entries")}`),
    journal.parts.length > 0 && bar(journal),
    el("ul.legend", ...journal.parts.map(({ state, from, to }) =>
      el("li", el(`span.swatch.${state}`), el("span", el("strong", from === to ? `Entry ${number(from)}` : `Entries ${number(from)} to ${number(to)}`), `: ${states[state]}`))),
      journal.anchors.length > 0 && el("li", el("span.swatch.tick"), el("span", el("strong", counted(journal.anchors.length, "anchor")), ": each covers all the entries before it"))));
  showAnchors(journal.anchors);
  if (journal.decisions) showTally(journal.decisions);
}

/** @type {Record<Part["state"], string>} */
const states = {
  covered: "anchored and unchanged",
  damaged: "something here was changed, removed, added or moved",
  unproved: "not proved",
  tail: "not anchored yet, so not proved",
  missing: "anchored, but missing from this copy",
};

/** @param {Journal} journal */
function bar({ parts, anchors }) {
  const total = parts[parts.length - 1].to;
  const track = el("div.track"), ticks = el("div.ticks");
  for (const { state, from, to } of parts) {
    const part = track.appendChild(el(`span.${state}`));
    const width = `max(6px, ${(100 * (to - from + 1)) / total}%)`; // one entry in a million must show
    Object.assign(part.style, { width, left: `min(${(100 * (from - 1)) / total}%, 100% - ${width})` });
  }
  for (const place of new Set(anchors.map(({ size }) => Math.round((1000 * size) / total)))) {
    ticks.appendChild(el("span")).style.left = `${place / 10}%`;
  }
  const picture = el("div.bar", ticks, track, el("div.scale", el("span", "1"), el("span", number(total))));
  picture.setAttribute("aria-hidden", "true"); // the legend says the same
  return picture;
}

/**
 * Shows the anchors around the first that does not hold, or else the newest.
 * @param {Anchor[]} anchors
 */
function showAnchors(anchors, from = NaN, to = NaN) {
  if (anchors.length === 0) return void fill("anchors");
  const few = 6, step = 200;
  if (isNaN(from)) {
    const failed = anchors.findIndex(({ verdict }) => verdict !== "verified");
    to = failed < 0 ? anchors.length : Math.min(Math.max(failed + few / 2, few), anchors.length);
    from = Math.max(to - few, 0);
  }
  /** @param {string} label @param {number} from @param {number} to */
  const widen = (label, from, to) => button(label, () => {
    showAnchors(anchors, Math.max(from, 0), Math.min(to, anchors.length));
    focus(byID("anchors"));
  });
  /** @param {string | undefined} hash */
  const root = (hash) => Object.assign(el("td.mono", hash ? clip(hash, 12) : "–"), { title: hash ?? "" });
  fill("anchors",
    el("h2", "Anchors on the chain"),
    table(["Anchor", "Result", "Covers entries", "Written on the chain", "Root on the chain", "Root from the file"], anchors.slice(from, to).map((a) => [
      el("td", number(a.number)),
      el("td", badge(a.verdict, a.verdict === "verified" ? "Matches" : a.verdict === "unverified" ? "Beyond this copy" : a.computed ? "Differs" : "Past the break")),
      el("td", `1 to ${number(a.size)}`), el("td", a.time), root(a.root), root(a.computed),
    ])),
    to - from < anchors.length && el("p.more", el("span.muted", `Anchors ${number(from + 1)} to ${number(to)} of ${number(anchors.length)}.`),
      from > 0 && widen("Show earlier", from - step, to), to < anchors.length && widen("Show later", from, to + step)));
}

/** @param {Tally} tally */
function showTally({ verified, waiting, failed }) {
  const counts = [
    failed > 0 && `${number(failed)} at fault, listed first`, `${number(verified)} verified`, waiting > 0 && `${number(waiting)} not anchored yet`,
  ];
  const none = verified + waiting + failed === 0;
  byID("search-field").hidden = none;
  fill("tally", none ? "The journal holds no decision that names its session." : counts.filter(Boolean).join("; ") + ".");
}

/** How many decisions a search shows at first. */
export const firstRows = 25;

/** Goes up with each search, so that a late answer is dropped. */
let searches = 0;

/**
 * Lists the decisions that were found, and then those that match the search field as it changes.
 * @param {Found} first
 * @param {(query: string, skip: number, limit: number) => Promise<Found>} search
 * @param {(number: number) => void} open
 */
export function listDecisions(first, search, open) {
  /** @type {Row[]} */
  let rows = [];
  /** @param {Found} found @param {number} skip */
  function list(found, skip) {
    rows = rows.slice(0, skip).concat(found.rows);
    const headings = ["Invoice", "Verdict", "Supplier", "Amount", "Choice", "Payment", "Decided", ""];
    fill("rows", rows.length > 0 && table(headings, rows.map((row) => cells(row, open))));
    const query = input("search").value.trim(), matching = query && ` that match “${clip(query, 80)}”`;
    fill("shown", found.total === 0 ? query && "No decision matches." : `Showing ${number(rows.length)} of ${number(found.total)}${matching}.`);
    byID("more").hidden = rows.length >= found.total;
    if (skip > 0) byID("rows").querySelectorAll("button")[skip]?.focus({ preventScroll: true });
  }
  /** @param {number} skip @param {number} limit */
  async function load(skip, limit) {
    const mine = ++searches;
    const found = await search(input("search").value, skip, limit);
    if (mine === searches) list(found, skip);
  }
  input("search").oninput = () => load(0, firstRows);
  byID("more").onclick = () => load(rows.length, 200);
  searches++;
  list(first, 0);
}

/** @param {Row} row @param {(number: number) => void} open */
function cells(row, open) {
  const opener = button("Open", () => open(row.number));
  opener.id = `open-${row.number}`;
  opener.setAttribute("aria-label", `Open ${clip(row.invoice, 80)}`);
  /** @param {string} text */
  const cell = (text, name = "td") => el(name, clip(text, 120));
  const content = row.problem
    ? [Object.assign(el("td.problem", sentence(clip(row.problem, 300))), { colSpan: 5 })]
    : [cell(row.supplier), cell(row.amount, "td.figure"), cell(row.choice), cell(row.payment), cell(row.decided.replace(/:\d\d UTC$/, " UTC"))];
  return [cell(row.invoice, "td.name"), el("td", badge(row.verdict)), ...content, el("td.action", opener)];
}

/** @param {string} name @param {Comparison} comparison */
export function showComparison(name, { verdict, old_broken, changes, omitted, rehashed }) {
  const word = { verified: "Nothing was rewritten", mismatch: "The copies conflict", unverified: "Not compared", malformed: "Not compared" }[verdict.name];
  fill("comparison",
    el("p.muted", "The older copy: ", el("bdi", clip(name, 200))),
    // Two copies can agree and both be forged, so agreement gets no mark of a pass.
    el("p", verdict.name === "verified" ? el("strong", word + ".") : badge(verdict.name, word + "."), " ", sentence(clip(verdict.message, 1000)), " ",
      verdict.next || "That compares the copies with each other; only the verdict above compares one with the chain."),
    old_broken && el("p", old_broken),
    longList(el("ul.changes"), changes, 20, (change) => [el("li",
      el("p", el("strong", sentence(change.type).slice(0, -1)), " ", change.place),
      change.fields.length > 0 && table(["Field", "Older copy", "This copy"], change.fields.map((field) => [
        el("td.mono", clip(field.path, 200)), el("td.mono", el("del", field.old)), el("td.mono", el("ins", field.new)),
      ])),
      change.omitted > 0 && el("p.muted", `And ${counted(change.omitted, "more field")}.`))]),
    omitted > 0 && el("p.muted", `${counted(omitted, "more change")} are left out: the command “anchorlog diff” lists them all.`),
    rehashed > 0 && el("p.muted", `In ${counted(rehashed, "more entry", "more entries")}, only the quoted hashes of other entries were redone.`),
  ).dataset.verdict = verdict.name;
}
