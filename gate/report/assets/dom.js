// The page's data, and the only way that anything gets into the document: as nodes and text, never as markup.
const report = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const present = (children) => children.flat(Infinity).filter((child) => child != null && child !== false);

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value != null) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

const html = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const bold = (text) => html("b", {}, text);
const fill = (element, ...children) => element.replaceChildren(...present(children));
const joined = (parts, separator) =>
  parts.filter(Boolean).flatMap((part, index) => (index ? [separator, part] : [part]));

/** Buttons of which one is pressed. `choices` are [value, ...label]. */
function switchButtons(choices, chosen, choose) {
  const buttons = choices.map(([value, ...label]) => {
    const click = ({ currentTarget }) => {
      for (const button of buttons) button.setAttribute("aria-pressed", button === currentTarget);
      choose(value);
    };
    return html("button", { type: "button", "aria-pressed": value === chosen, click }, label);
  });
  return buttons;
}

const isHash = (commit) => /^[0-9a-f]{7,64}$/i.test(commit ?? "");
const shortCommit = (commit) => (isHash(commit) ? commit.slice(0, 7) : commit);
const commitUrl = (commit) => (report.repository && isHash(commit) ? `${report.repository}/commit/${commit}` : null);
const rangeUrl = (from, to) =>
  commitUrl(from) && commitUrl(to) && from !== to ? `${report.repository}/compare/${from}...${to}` : commitUrl(to);
const codeLink = (href, text) => html(href ? "a" : "span", { class: "commit", href }, text);
const commitLink = (commit) => (commit ? codeLink(commitUrl(commit), shortCommit(commit)) : null);
