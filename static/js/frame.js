// What every page does: the theme, the menu, forms, filters and the keyboard.
import { remember as rememberDraft } from "./drafts.js";

const YEAR = 365 * 24 * 3600;
const TOAST_MS = 6000;
const RESEND_MS = 10_000;

function remember(name, value) {
  document.cookie = `${name}=${value}; path=/; max-age=${YEAR}; samesite=lax`;
}

export function toast(text, tone = "good") {
  const note = Object.assign(document.createElement("p"), { textContent: text });
  note.className = `notice ${tone}`;
  document.getElementById("toasts").append(note);
  setTimeout(() => note.remove(), TOAST_MS);
}

/** Whether a key press is a shortcut, and not typing or a command of the browser's. */
export const isShortcut = (event) =>
  !(event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, textarea, select"));

document.getElementById("theme").addEventListener("change", ({ target }) => {
  remember("cogneti_theme", (document.documentElement.dataset.theme = target.value));
  document.dispatchEvent(new Event("themechange"));
});

const project = document.getElementById("project");
// Elsewhere it is only the server's guess, which a demo that starts later should change.
if (project && /^\/(projects|sessions)\//.test(location.pathname)) remember("cogneti_project", project.value);
document.addEventListener("change", ({ target: { id, value } }) => {
  if (id !== "project") return;
  remember("cogneti_project", value);
  const section = location.pathname.match(/^\/projects\/\d+\/([\w-]+\/|$)/)?.[1];
  location.href = section === undefined ? `/?project=${value}` : `/projects/${value}/${section}`;
});

const title = document.title;
function countInTitle() {
  const pending = +document.getElementById("navigation").dataset.pending;
  document.title = pending ? `(${pending}) ${title}` : title;
}
countInTitle();
document.addEventListener("htmx:afterSettle", countInTitle);

document.querySelector(".menu-button").addEventListener("click", ({ currentTarget: button }) => {
  button.setAttribute("aria-expanded", button.getAttribute("aria-expanded") === "false");
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("form[data-instant] select")) target.form.requestSubmit();
});

// The server runs a form once too, but only its first answer may hold a new secret.
let sentAt = -RESEND_MS;
addEventListener("pageshow", () => (sentAt = -RESEND_MS));
addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (event.defaultPrevented || form.method !== "post") return;
  const question = submitter?.dataset.confirm;
  if (performance.now() - sentAt < RESEND_MS || (question && !confirm(question))) return event.preventDefault();
  sentAt = performance.now();
  rememberDraft(form);
  document.dispatchEvent(new Event("form:sent"));
});

// A redirect here is to the sign-in page, which must not take the form's place.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (new URL(detail.xhr.responseURL).pathname === detail.pathInfo.requestPath) return;
  Object.assign(detail, { shouldSwap: false, isError: true });
});
for (const name of ["htmx:responseError", "htmx:sendError"]) {
  document.addEventListener(name, () => toast("Not sent: the request failed. Your text is kept, so try again.", "bad"));
}

// A filter's address holds only what was chosen.
document.addEventListener("formdata", ({ target, formData }) => {
  if (target.method !== "get") return;
  for (const [name, value] of [...formData]) if (!value) formData.delete(name);
});

/** A form's buttons say what to do with it, so where none is the main one, the person picks. */
function submit(form) {
  const buttons = [...form.elements].filter((each) => each.type === "submit");
  const main = buttons.find((each) => each === document.activeElement) ?? form.querySelector("button.primary");
  if (main || buttons.length < 2) return form.requestSubmit(main ?? buttons[0]);
  buttons[0].focus();
  toast("Choose one of the buttons.", "warn");
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.target.form) {
    event.preventDefault();
    submit(event.target.form);
  }
  if (!isShortcut(event)) return;
  const move = { j: 1, k: -1 }[event.key];
  const search = document.querySelector("input[type=search]");
  if (move) {
    const items = [...document.querySelectorAll("[data-item]")];
    const at = items.findIndex((item) => item.contains(document.activeElement));
    items[Math.max(at + move, 0)]?.focus();
  } else if (event.key === "/" && search) {
    event.preventDefault();
    search.focus();
  }
});
