// The telling of a decision or an entry, the contract's answer, and passing a decision on.

import { button, byID, clip, copy, counted, el, fill, input, longList, longText } from "./dom.js";

/** @param {Story | null} story */
export function showStory(story) {
  if (!story) return void fill("story");
  fill("story",
    el("h2.lead", clip(story.headline, 500)),
    longList(el("div.topics"), story.sections, 50, ({ key, title, lines }) => [
      el(`section.topic-${key}`, el("h3", clip(title, 200)), longList(el("dl"), lines, 200, line)),
    ]),
    el("p.caveat", el("strong", "The limits of this proof. "), story.caveat));
}

/** @param {Line} line */
function line({ label, text, raw }) {
  const name = raw ? "pre" : /^0x[0-9a-f]+$/i.test(text) ? "p.text.mono" : "p.text";
  return [el("dt", label), el("dd", longText(name, text, raw ? 1200 : 3000))];
}

/** @type {Record<Contract["state"], string>} */
const answers = {
  accepts: "It agrees",
  partial: "It sees only part",
  refuses: "It refuses too",
  abstains: "It cannot judge this one",
  contradicts: "It contradicts this page",
  silent: "No answer",
};

/** @param {Contract | "asking" | null} contract @param {Site} site */
export function showContract(contract, site) {
  const answer = contract === "asking" ? null : contract;
  fill("contract", ...(contract ? [
    el("h2", "The contract’s own answer"),
    el("p.answer", answer ? answers[answer.state] : "Sending it the MANIFEST…"),
    answer && el("p", clip(answer.why, 600)),
    answer?.answer && el("p.muted", "In its words: ", el("q", clip(answer.answer, 300))),
  ] : [])).dataset.state = answer?.state ?? "";
  byID("contradiction").hidden = answer?.state !== "contradicts";
  // For a forgery whose MANIFEST is whole, the steps would lead the reader to a pass.
  fill("repeat", ...(answer?.input && answer.state !== "partial" ? repeat(answer.input, site) : []));
}

/** @param {string} value @param {Site} site */
function repeat(value, site) {
  const text = longText("pre.value", value, 20_000);
  const status = el("span.muted");
  status.setAttribute("role", "status");
  const explorer = site.verifier_url && Object.assign(el("a", site.verifier_url), { href: site.verifier_url, target: "_blank", rel: "noopener" });
  return [
    el("h2", "Ask the contract yourself"),
    el("p", "DecisionVerifier, a contract on the chain, can check the MANIFEST without this page. That is the entry that sums the decision up; the contract does not see the others. You need no wallet."),
    el("ol",
      explorer ? el("li", "Open it in the explorer: ", explorer) : el("li", "Open ", el("code", site.verifier), " in an explorer for this chain, and go to “Read contract”."),
      el("li", "Paste the value below into ", el("code", "verify"), ", and press Read."),
      el("li", "Compare the shop, invoice, decision and amount that it answers with this page.")),
    text,
    el("div.buttons.screen", button("Copy the value", async () => {
      status.textContent = (await copy(Promise.resolve(value))) ? "Copied." : "The browser did not allow it: select the value and copy it.";
    }), status),
  ];
}

/** @param {(() => Promise<{link: string, file: string}>) | null} share */
export function showShare(share) {
  const field = input("shared-link");
  byID("share").hidden = !share;
  Object.assign(field, { hidden: true, value: "" });
  const status = el("span");
  fill("shared", status);
  if (!share) return;
  /** @param {Error} error */
  const failed = (error) => void status.replaceChildren(el("span", `That failed: ${error.message}.`));

  byID("copy-link").onclick = () => {
    const link = share().then(({ link }) => link || Promise.reject(new Error("this proof is too long for a link, so save it as a file")));
    Promise.all([link, copy(link)]).then(([link, copied]) => {
      if (!status.isConnected) return; // another decision is on screen
      Object.assign(field, { hidden: false, value: link });
      if (!copied) field.select();
      status.textContent = (copied ? "Copied." : "Copy it from the field below.")
        + (link.length > 8000 ? ` It has ${counted(link.length, "character")}, and some programs cut such links: the file is safer.` : "");
    }, failed);
  };
  byID("save-proof").onclick = () => share().then(({ file }) => {
    const href = URL.createObjectURL(new Blob([file], { type: "application/json" }));
    Object.assign(el("a"), { href, download: "decision.json" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }, failed);
}
