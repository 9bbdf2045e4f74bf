// Keeps the keyboard focus where the reader was when the page is drawn again.
const isShown = (element) => element?.getClientRects().length > 0;
const labelOf = (element) => element.getAttribute("href") ?? element.ariaLabel ?? element.textContent;

/** The visible control in `region` that has the same link or label as `control`. */
function twinOf(control, region) {
  const controls = control && region ? [...region.querySelectorAll(control.localName)] : [];
  return controls.find((each) => labelOf(each) === labelOf(control) && isShown(each));
}

/** Runs `draw`. If that removes or hides the focused control, the closest match that is left gets the focus. */
export function keepingFocus(draw) {
  const focused = document.activeElement;
  const region = focused.closest("section, header");
  const caseLink = focused.closest(".detail")?.previousElementSibling.querySelector("a") ?? focused;
  draw();
  if (focused === document.body || (focused === document.activeElement && isShown(focused))) return;
  const candidates = [
    focused,
    twinOf(focused, region),
    twinOf(caseLink, document.querySelector("#cases")),
    twinOf(caseLink, document.querySelector("main")),
    region?.querySelector("h1, h2"),
    document.querySelector("#views [aria-pressed=true]"),
  ];
  candidates.find(isShown)?.focus({ preventScroll: true });
}
