// Elements are built from strings as text nodes, never from markup, so no name in a trace can become any.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes a function under "onclick", say, becomes a listener
 * @param {Child[]} children
 */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== false && value !== null && value !== undefined) element.setAttribute(name, String(value));
  }
  return fill(element, ...children);
}

/**
 * @template {Element} T
 * @param {T} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export const el = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);

/**
 * @param {string} className
 * @param {Child[]} children
 */
export const div = (className, ...children) => el("div", { class: className }, ...children);

/**
 * @template {HTMLElement} T
 * @param {T} element
 * @param {Partial<CSSStyleDeclaration>} style
 */
export function styled(element, style) {
  Object.assign(element.style, style);
  return element;
}

const ICONS = {
  chevron: "M6 4l4 4-4 4",
  up: "M4 10l4-4 4 4",
  down: "M4 6l4 4 4-4",
  close: "M4 4l8 8M12 4l-8 8",
  pin: "M6 2h4l-.5 4.5L12 9.5H4l2.5-3zM8 9.5V14",
  fit: "M2 3v10M14 3v10M4.5 8h7M6.5 6l-2 2 2 2M9.5 6l2 2-2 2",
  theme: "M13.5 9.5A5.8 5.8 0 0 1 6.5 2.5a5.8 5.8 0 1 0 7 7z",
  help: "M5.5 5.5a2.5 2.5 0 1 1 3.8 2.1C8.5 8.1 8 8.6 8 9.8M8 12.8v.2",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.5 10.5L14 14",
  arrows: "M2 12.5c6 0 4-8 11.5-8M11 2l2.5 2.5L11 7",
  logo: "M2 4h12M4 8h6M6 12h2.5",
};

/** @param {keyof typeof ICONS} name */
export function icon(name) {
  const svg = (/** @type {string} */ tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  const path = build(svg("path"), { d: ICONS[name] }, []);
  return build(svg("svg"), { class: `icon ${name}-icon`, viewBox: "0 0 16 16", "aria-hidden": "true" }, [path]);
}

/**
 * @param {keyof typeof ICONS} name
 * @param {string} title
 * @param {(event: MouseEvent) => unknown} onclick
 */
export const iconButton = (name, title, onclick) =>
  el("button", { class: "plain", title, "aria-label": title, onclick }, icon(name));

/**
 * @param {string} text
 * @param {() => unknown} onclick
 */
export const button = (text, onclick) => el("button", { onclick }, text);

/**
 * @param {Child} content
 * @param {() => unknown} onclick
 */
export const link = (content, onclick) => el("button", { class: "link", onclick }, content);

/**
 * @param {string} placeholder
 * @param {(text: string) => unknown} changed
 */
export function filterBox(placeholder, changed, value = "") {
  const input = el("input", { type: "search", placeholder, "aria-label": placeholder, spellcheck: "false", value });
  input.addEventListener("input", () => changed(input.value));
  return input;
}

/** @typedef {[title: string, value: Child] | false | null | undefined} Fact */

/** @param {Fact[]} list those without a value are left out */
export function facts(list) {
  const element = el("dl", { class: "facts" });
  for (const fact of list) if (fact && fact[1]) element.append(el("dt", {}, fact[0]), el("dd", {}, fact[1]));
  return element;
}

/**
 * @param {string} title
 * @param {Child[]} children
 */
export const section = (title, ...children) => el("section", { "aria-label": title }, el("h3", {}, title), ...children);

/** @param {Child[]} children */
export const note = (...children) => el("p", { class: "note" }, ...children);

/**
 * Sets a text only if it differs, since even an equal one makes the browser lay out the page again.
 * @param {Element} element
 * @param {string} text
 */
export function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
}
