// A session's conversation. Events never change, so the page only adds to what it shows:
// what the reader has opened or selected stays as it is.
import { isShortcut, toast } from "./frame.js";

const NEAR_PX = 80;
const LAST_EVENT = 999_999_999;

const [conversation, entries, found, form] = ["conversation", "entries", "found", "find"].map((id) => document.getElementById(id));
const { url } = conversation.dataset;
const toolbar = conversation.querySelector(".toolbar");
const footbar = conversation.querySelector(".footbar");
const events = () => [...entries.querySelectorAll(":scope > [data-seq]")];
const end = () => entries.querySelector(":scope > .end");
const belowView = () => entries.getBoundingClientRect().bottom - innerHeight + footbar.offsetHeight;
const isAtEnd = () => end() && belowView() < NEAR_PX;

/** The list items at an address: none if the server says to start again, null if it cannot be had. */
async function load(address) {
  const response = await fetch(address).catch(() => null);
  if (!response?.ok || response.redirected) return null;
  const template = document.createElement("template");
  template.innerHTML = await response.text();
  return [...template.content.children];
}

const nearby = new IntersectionObserver(
  (seen) => seen.forEach(({ isIntersecting, target }) => isIntersecting && extend(target)),
  { rootMargin: "600px" },
);

function settle() {
  for (const more of conversation.querySelectorAll(".more:not(.end)")) nearby.observe(more);
  document.dispatchEvent(new Event("htmx:afterSettle"));
}

/** Puts what a list's end stands for in its place. */
async function extend(more) {
  const { earlier, later } = more.dataset;
  const items = await load(earlier ?? later);
  if (!items) return;
  // Another answer came first, and may be the older of the two.
  if (!more.isConnected) return more.matches(".end") && catchUp();
  if (!items.length) return more.parentNode === entries ? goToEnd(true) : undefined;
  const following = more.matches(".end") && items.length > 1 && isAtEnd();
  const anchor = more.nextElementSibling;
  const top = anchor?.getBoundingClientRect().top;
  nearby.unobserve(more);
  more.replaceWith(...items.filter((item) => !document.getElementById(item.id)));
  settle();
  if (earlier) scrollBy(0, anchor.getBoundingClientRect().top - top);
  else if (following && !end()) goToEnd();
  else if (following && belowView() > 0) showEnd();
}

const catchUp = () => conversation.querySelectorAll(".end").forEach(extend);

async function open(query) {
  const items = await load(`${url}stretch?${query}`);
  if (!items) return toast("That part could not be loaded.", "bad");
  nearby.disconnect();
  entries.replaceChildren(...items);
  settle();
}

const showEnd = () => scrollBy(0, belowView());

async function goToEnd(afresh) {
  if (afresh || !end()) await open(`event=${LAST_EVENT}`);
  history.replaceState(null, "", url);
  showEnd();
}

/** Shows an event, by its "step" or its number as an "event", and makes the address a link to it. */
async function goTo(name, number) {
  const selector = name === "step" ? `.tool_call[data-step="${number}"]` : `[data-seq="${number}"]`;
  const item = () => entries.querySelector(`:scope > ${selector}`);
  if (!item()) await open(`${name}=${number}`);
  history.replaceState(null, "", `?${name}=${number}`);
  if (item()) choose(item());
}

function choose(item) {
  entries.querySelector(".chosen")?.classList.remove("chosen");
  item.classList.add("chosen");
  // What was rejected stays folded, or it would push the person's words out of view.
  item.querySelector(":scope:not(.steps-in) > details")?.toggleAttribute("open", true);
  item.querySelector("[data-item], [tabindex]")?.focus({ preventScroll: true });
  scrollBy(0, item.getBoundingClientRect().top - toolbar.offsetHeight - NEAR_PX);
}

/** The event that the reader is at: the chosen one while it is in view, or else the topmost. */
function current() {
  const inView = events().filter((item) => {
    const { top, bottom } = item.getBoundingClientRect();
    return bottom > toolbar.getBoundingClientRect().bottom && top < innerHeight;
  });
  return inView.find((item) => item.matches(".chosen")) ?? inView[0];
}

async function goToNext(kind, backwards) {
  const at = current();
  const seq = at ? +at.dataset.seq - (backwards || at.matches(".chosen") ? 0 : 1) : 0;
  const items = await load(`${url}find?kind=${kind}&${backwards ? "before" : "after"}=${seq}`);
  const next = items?.[0].querySelector("a");
  if (next) await goTo("event", next.dataset.event);
  else if (items) toast(`No ${backwards ? "earlier" : "later"} ${kind}.`, "info");
}

async function list(query, button) {
  for (const each of form.querySelectorAll("[data-key]")) each.ariaPressed = each === button;
  const items = query && (await load(`${url}find?${new URLSearchParams(query)}`));
  found.replaceChildren(...(items || []));
  found.hidden = !items;
  settle();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  list(form.q.value.trim() && { q: form.q.value });
});
form.q.addEventListener("input", () => form.q.value || list());

conversation.addEventListener("click", (event) => {
  const target = event.target.closest("a, button");
  if (!target || event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (target.id === "to-end") return goToEnd();
  if (target.dataset.key) return list(target.ariaPressed !== "true" && { kind: target.value }, target);
  const [name, number] = [...new URLSearchParams(target.search)][0] ?? [];
  if (!name || target.pathname !== url) return;
  event.preventDefault();
  goTo(name, number);
});

// A call's output and a subagent's conversation are fetched when they are first opened.
conversation.addEventListener("toggle", async ({ target: details }) => {
  const inside = details.lastElementChild;
  if (!details.open || !details.dataset.fills || inside.childElementCount) return;
  const items = await load(details.dataset.fills);
  if (!items) return toast("That part could not be loaded.", "bad");
  inside.replaceChildren(...items);
  settle();
}, true);

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") list();
  if (!isShortcut(event)) return;
  const button = [...form.elements].find((each) => each.dataset.key === event.key.toLowerCase());
  if (button) goToNext(button.value, event.shiftKey);
  else if (event.key === "e") goToEnd();
});

function showPlace() {
  const step = +current()?.dataset.step;
  const columns = [...document.querySelectorAll(".strip a")];
  const here = columns.findLast((column) => +column.dataset.step <= step) ?? columns[0];
  for (const column of columns) column.classList.toggle("here", column === here);
  document.getElementById("to-end").hidden = end()?.getBoundingClientRect().top < innerHeight;
}

addEventListener("scroll", showPlace, { passive: true });
document.addEventListener("htmx:afterSettle", showPlace);
document.addEventListener("live:updated", catchUp);

history.scrollRestoration = "manual"; // The page may now hold another stretch.
const chosen = +conversation.dataset.chosen;
if (chosen && events().length) choose(events().find((item) => +item.dataset.seq >= chosen) ?? events().at(-1));
else if ("running" in conversation.dataset) showEnd();
settle();
const wanted = new URLSearchParams(location.search).get("list");
[...form.querySelectorAll("[data-key]")].find((button) => button.value === wanted)?.click();
