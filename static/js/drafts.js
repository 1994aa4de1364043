// Keeps what someone has typed, opened or selected when the page around it is replaced.

const TEXT = "textarea, input:is(:not([type]), [type=text], [type=number])";
const FIELD = "textarea, select, input:not([type=hidden])";
const STORED = "cogneti_draft";
let serial = 0;

const all = (root, selector) => [...root.querySelectorAll(selector)];
const texts = (form) => all(form, TEXT);
const nameOf = (form) => `${form.getAttribute("action") ?? form.id} ${texts(form).map((each) => each.name)}`;
const twinOf = (name, root) => all(root, "form").find((form) => nameOf(form) === name);

function isEdited(field) {
  if (field.options) {
    const first = [...field.options].findIndex((option) => option.defaultSelected);
    return field.selectedIndex !== Math.max(first, 0);
  }
  return field.matches(TEXT) ? field.value !== field.defaultValue : field.checked !== field.defaultChecked;
}

const inUse = (field) => field === document.activeElement || isEdited(field);

/** Replaces `region` with `fresh`, but for the forms in use. */
export function swap(region, fresh) {
  for (const form of all(region, "form").filter((each) => all(each, FIELD).some(inUse))) {
    const twin = twinOf(nameOf(form), fresh);
    if (twin) {
      twin.id = form.id ||= `draft-${++serial}`;
      twin.setAttribute("hx-preserve", "");
    } else {
      strand(form, texts(form).filter(inUse), region);
    }
  }
  const twins = all(fresh, "details");
  all(region, "details").forEach((details, index) => {
    const twin = details.id ? twins.find((each) => each.id === details.id) : twins[index];
    if (twin && twin.id === details.id) twin.open = details.open;
  });
  const reselect = selectionIn(region);
  htmx.swap(region, fresh.outerHTML, { swapStyle: "outerHTML" });
  reselect?.(document.getElementById(fresh.id));
}

/** Moves the fields of a form that is gone to a notice, where typing goes on and is no shortcut. */
function strand(form, fields, before) {
  const notice = document.getElementById("stranded").content.firstElementChild.cloneNode(true);
  const event = new CustomEvent("draft:stranded", { bubbles: true, cancelable: true, detail: notice });
  if (!fields.length || !form.dispatchEvent(event)) return;
  const focused = fields.find((field) => field === document.activeElement);
  for (const field of fields) {
    field.ariaLabel = "Your draft";
    field.removeAttribute("id");
  }
  notice.querySelector("p").after(...fields);
  notice.querySelector("button").addEventListener("click", () => notice.remove());
  before.before(notice);
  focused?.focus();
}

function textNodes(root, data) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const found = [];
  while (walker.nextNode()) if (walker.currentNode.data === data) found.push(walker.currentNode);
  return found;
}

/** Returns a function that selects the same text in the region's successor, if it is still there. */
function selectionIn(region) {
  const selection = getSelection();
  if (selection.isCollapsed || !region.contains(selection.anchorNode)) return null;
  const text = selection.toString();
  const ends = [
    [selection.anchorNode, selection.anchorOffset],
    [selection.focusNode, selection.focusOffset],
  ].map(([node, offset]) => {
    const alike = (root) =>
      node.tagName
        ? all(root, node.tagName).filter((each) => each.textContent === node.textContent)
        : textNodes(root, node.data);
    const index = alike(region).indexOf(node);
    return (root) => [alike(root)[index], offset];
  });
  return (successor) => {
    const [anchor, focus] = ends.map((end) => end(successor));
    const fits = ([node, offset]) => node && offset <= (node.length ?? node.childNodes.length);
    if (!fits(anchor) || !fits(focus)) return;
    selection.setBaseAndExtent(...anchor, ...focus);
    if (selection.toString() !== text) selection.removeAllRanges();
  };
}

/** Notes a form's text as it is sent, in case the next page says that it was refused. */
export function remember(form) {
  const typed = texts(form).filter(isEdited).map((field) => [field.name, field.value]);
  sessionStorage.setItem(STORED, JSON.stringify({ name: nameOf(form), typed }));
}

function restore({ name, typed }) {
  const main = document.getElementById("main");
  const refusal = main.querySelector(":scope > .notice.bad[role=status]");
  if (!refusal) return;
  const form = twinOf(name, main);
  if (!form) {
    const fields = typed.map(([, value]) => Object.assign(document.createElement("textarea"), { value }));
    return strand(main, fields, refusal.nextElementSibling);
  }
  for (const [field, value] of typed) form.elements[field].value = value;
  if (typed.length) form.closest("details")?.toggleAttribute("open", true);
}

const stored = sessionStorage.getItem(STORED);
sessionStorage.removeItem(STORED);
if (stored) restore(JSON.parse(stored));
