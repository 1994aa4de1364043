// Deciding reflections, by mouse or keyboard, over the websocket.
import { isShortcut, toast } from "./frame.js";
import { refresh, send } from "./live.js";

// An update that was fetched before a decision can bring its card back for a moment.
const cases = () =>
  [...document.querySelectorAll("[data-reflection]")].filter((card) => !decided.has(+card.dataset.reflection));
const caseOf = (element) => element.closest("[data-reflection]");
const sent = new Set();
const decided = new Set();
const SETTLE_MS = 500;
const DOUBLE_PRESS_MS = 800;
const HOLD_EVERY_MS = 5000;
let following, pressed, held;
let shown = [];
let shiftedAt = -SETTLE_MS;

// When a card leaves, the next one's buttons slide under the pointer.
document.addEventListener("click", (event) => {
  const mistimed = event.detail > 1 || (event.detail && performance.now() - shiftedAt < SETTLE_MS);
  if (mistimed && event.target.closest(".case button")) event.preventDefault();
});

document.addEventListener("submit", (event) => {
  const card = caseOf(event.target);
  if (!card) return;
  event.preventDefault();
  const id = +card.dataset.reflection;
  const { text, mute } = event.target.elements;
  const decision =
    event.submitter?.value === "dismiss"
      ? { type: "dismiss", id, mute: mute.value || null }
      : { type: "approve", id, text: text.value };
  if (sent.has(id)) return;
  if (!send(decision)) return toast("Not sent: the connection is lost. Try again.", "bad");
  sent.add(id);
  // Noted now, as an update may take the card away before the answer comes.
  const all = cases();
  following = (all[all.indexOf(card) + 1] ?? all[all.indexOf(card) - 1])?.id;
});

document.addEventListener("live:decided", ({ detail }) => {
  toast(detail.detail);
  decided.add(detail.id);
  document.getElementById(`stranded-${detail.id}`)?.remove();
  const card = document.getElementById(`case-${detail.id}`);
  // Someone who is typing elsewhere by now must not have their letters taken for commands.
  const hasMovedOn = document.activeElement !== document.body && !card?.contains(document.activeElement);
  card?.toggleAttribute("hidden", true);
  if (!hasMovedOn) document.getElementById(following)?.focus();
});

document.addEventListener("live:refused", ({ detail }) => {
  sent.clear();
  toast(detail.detail, "bad");
  refresh();
});

// An answer that the socket lost will not come.
document.addEventListener("live:open", () => sent.clear());

// Typing puts off the time-out.
document.addEventListener("input", ({ target, timeStamp }) => {
  const id = +caseOf(target)?.dataset.reflection;
  if (!id || (held?.id === id && timeStamp - held.at < HOLD_EVERY_MS)) return;
  if (send({ type: "hold", id })) held = { id, at: timeStamp };
});

document.addEventListener("draft:stranded", (event) => {
  const id = +caseOf(event.target)?.dataset.reflection;
  if (decided.has(id)) return event.preventDefault();
  event.detail.id = `stranded-${id}`;
  send({ type: "explain", id });
});

document.addEventListener("live:explained", ({ detail }) => {
  document.querySelector(`#stranded-${detail.id} b`)?.replaceChildren(detail.detail);
});

document.addEventListener("htmx:afterSettle", () => {
  const now = cases().map((card) => +card.dataset.reflection);
  if (shown.some((id) => !now.includes(id) && !sent.has(id))) shiftedAt = performance.now();
  shown = now;
});

document.addEventListener("keydown", (event) => {
  // Only the card in focus is acted on, so a key never decides one that has just moved up.
  const card = caseOf(event.target);
  const form = card?.querySelector("form");
  if (!form || event.repeat) return;
  if (event.key === "Escape") return card.focus();
  if (!isShortcut(event)) return;
  // The focus moves on after a decision, so a key that bounces would decide the next card too.
  const isDouble = pressed?.key === event.key && event.timeStamp - pressed.timeStamp < DOUBLE_PRESS_MS;
  pressed = event;
  const press = (value) => form.querySelector(`button[value=${value}]`).click();
  const action = {
    a: () => press("approve"),
    d: () => press("dismiss"),
    e: () => form.elements.text.focus(),
    m() {
      form.elements.mute.value = "session";
      press("dismiss");
    },
  }[event.key];
  if (!action) return;
  event.preventDefault();
  if (!isDouble) action();
});

(document.getElementById(location.hash.slice(1)) ?? cases()[0])?.focus();
