// The only way that anything gets into the document: as nodes and text, never as markup.
export const byId = (id) => document.getElementById(id);
const present = (children) => children.flat(Infinity).filter((child) => child != null && child !== false);

/** Sets attributes, and listeners where the value is a function, and appends the children. */
export function build(element, attributes, ...children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value != null) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

export const html = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
export const bold = (text) => html("b", {}, text);
export const fill = (element, ...children) => element.replaceChildren(...present(children));
export const joined = (parts, separator) =>
  parts.filter(Boolean).flatMap((part, index) => (index ? [separator, part] : [part]));
export const dotted = (...parts) => joined(parts, "\u00a0· ");

/** Buttons of which one is pressed. `choices` are [value, ...label]. */
export function switchButtons(choices, choose) {
  return choices.map(([value, ...label]) =>
    html("button", { type: "button", value, click: () => choose(value) }, label),
  );
}

export function press(group, value) {
  for (const button of group.querySelectorAll("button")) button.ariaPressed = button.value === String(value);
}

export const shortCommit = (commit) => (/^[0-9a-f]{7,64}$/i.test(commit ?? "") ? commit.slice(0, 7) : commit);
export const codeLink = (href, text) => text && html(href ? "a" : "span", { class: "commit", href }, text);
export const commitLink = ({ commit, link }) => codeLink(link, shortCommit(commit));

/** Lets a long name wrap between its parts, not in the middle of one. */
const breakable = (name) => name.split(/(?<=[_/:[(=])(?=\w)/).map((part, index) => [index > 0 && html("wbr"), part]);

export function caseName({ name, metric }) {
  return [html("bdi", {}, breakable(name)), metric && [" ", html("bdi", { class: "metric" }, metric)]];
}

/** A click that asks for a new tab or window is the browser's to handle. */
export const isPlainClick = (event) => !(event.ctrlKey || event.metaKey || event.shiftKey);
