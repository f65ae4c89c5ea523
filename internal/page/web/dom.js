// Every string reaches the page through this file, and only ever as text.

/** @typedef {Node | string | false | null | undefined} Child */

/** @param {string} id */
export const byID = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const input = (id) => /** @type {HTMLInputElement} */ (byID(id));

// These are invisible, or turn the text around them backwards. The two joiners stay: emoji and some scripts need them.
const deceptive = /(?![\t\n\u200c\u200d]|\r\n)[\p{Cc}\p{Cf}\u2028\u2029\u2065\u{e0000}-\u{e007f}]/gu;

/** @param {string} text */
const reveal = (text) => text.replace(deceptive, (c) => `‹U+${Number(c.codePointAt(0)).toString(16).toUpperCase().padStart(4, "0")}›`);

/** @param {Child[]} children */
const nodes = (children) => children.flatMap((child) => (!child ? [] : [typeof child === "string" ? reveal(child) : child]));

/**
 * Makes an element from a name such as "p.muted".
 * @param {string} name @param {Child[]} children
 */
export function el(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  if (classes.length > 0) element.className = classes.join(" ");
  element.append(...nodes(children));
  return element;
}

/**
 * Replaces an element's content, and hides it if there is none.
 * @param {string} id @param {Child[]} children
 */
export function fill(id, ...children) {
  const element = byID(id);
  element.replaceChildren(...nodes(children));
  element.hidden = !element.firstChild;
  return element;
}

/** @param {string} label @param {() => void} action */
export function button(label, action) {
  const element = el("button", label);
  element.onclick = action;
  return element;
}

/** @param {number} n */
export const number = (n) => n.toLocaleString("en-US");

/** @param {number} n @param {string} one @param {string} many */
export const counted = (n, one, many = one + "s") => `${number(n)} ${n === 1 ? one : many}`;

/** @param {string} text */
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1) + (text.endsWith(".") ? "" : ".");

/** Cuts text short, between characters. @param {string} text @param {number} limit */
export const clip = (text, limit) => (text.length > limit ? text.slice(0, limit).replace(/[\ud800-\udbff]$/, "") + "…" : text);

/**
 * Shows the start of a text that may run to megabytes, and more on request.
 * @param {string} name @param {string} text @param {number} limit
 * @returns {HTMLElement}
 */
export function longText(name, text, limit) {
  const whole = el("div", el(name, clip(text, limit)));
  if (text.length > limit) {
    const more = button("Show more", () => {
      const longer = longText(name, text, limit + 100_000);
      whole.replaceWith(longer);
      focus(longer);
    });
    whole.append(el("p.more.muted", `${counted(text.length - limit, "more character")} not shown. `, more));
  }
  return whole;
}

/**
 * Shows the start of a list that may be very long, and more on request.
 * @template T
 * @param {HTMLElement} list @param {T[]} items @param {number} step @param {(item: T) => Node[]} render
 */
export function longList(list, items, step, render) {
  let shown = 0;
  const rest = el("span");
  const more = el("p.more.muted", rest, button("Show more", extend));
  function extend() {
    list.append(...items.slice(shown, (shown += step)).flatMap(render));
    rest.textContent = `${number(items.length - shown)} more not shown. `;
    more.hidden = shown >= items.length;
  }
  extend();
  return el("div", list, more);
}

/**
 * On a narrow screen each row becomes a card, whose cells repeat their headings.
 * @param {string[]} headings @param {HTMLElement[][]} rows
 */
export function table(headings, rows) {
  const head = headings.map((heading) => el(heading === "Amount" ? "th.figure" : "th", heading));
  const body = el("tbody");
  for (const cells of rows) {
    cells.forEach((cell, i) => (cell.dataset.heading = headings[i]));
    body.append(el("tr", ...cells));
  }
  return el("table", el("thead", el("tr", ...head)), body);
}

/** Moves the keyboard's place to an element that is no control. @param {HTMLElement} element */
export function focus(element) {
  element.tabIndex = -1;
  element.focus({ preventScroll: true });
}

/**
 * Copies text that may not be ready yet. Safari allows that only if the clipboard is claimed during the click.
 * @param {Promise<string>} text
 */
export async function copy(text) {
  try {
    await navigator.clipboard.write([new ClipboardItem({ "text/plain": text.then((t) => new Blob([t], { type: "text/plain" })) })]);
    return true;
  } catch {
    return false;
  }
}
