// What every page does: the theme, the menu, filters and the keyboard.

const YEAR = 365 * 24 * 3600;
const TOAST_MS = 6000;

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
if (project) {
  // Elsewhere it is only the server's guess, which a demo that starts later should change.
  if (/^\/(projects|sessions)\//.test(location.pathname)) remember("cogneti_project", project.value);
  project.addEventListener("change", () => {
    remember("cogneti_project", project.value);
    const section = location.pathname.match(/^\/projects\/\d+\/([\w-]+\/)/)?.[1];
    location.href = section ? `/projects/${project.value}/${section}` : `/?project=${project.value}`;
  });
}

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

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// A filter's address holds only what was chosen.
document.addEventListener("formdata", ({ target, formData }) => {
  if (target.method !== "get") return;
  for (const [name, value] of [...formData]) if (!value) formData.delete(name);
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form?.requestSubmit();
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
