// Keeps the parts of a page that are marked `data-live="TOPIC"` or `"TOPIC:ID"` up to date.
// The socket only says what changed. The page is then fetched again, so nothing can be missed.
import { swap } from "./drafts.js";

const PING_MS = 5000;
const MOST_UNANSWERED = 2;
const FETCH_MS = 24_000;
const LEAST_GAP_MS = 700;
const MAX_RETRY_MS = 5000;
const ACCESS_LOST = 4401;

// Whatever a person changes is audited, so every region follows this topic besides its own.
const ANY_CHANGE = "audit";

let socket, unanswered, stale, pressing, leaving, fetching;
let retryMs = 250;

const regions = () => [...document.querySelectorAll("[data-live]:not([data-live=''])")];

/** Sends a message, and says whether it could. */
export function send(message) {
  const open = socket?.readyState === WebSocket.OPEN;
  if (open) socket.send(JSON.stringify(message));
  return open;
}

export function refresh(matches = () => true) {
  stale ||= regions().some((region) => matches(region.dataset.live.split(" ")));
  fetchStale();
}

/** Replacing what someone is clicking would undo the click. */
const mustWait = () => pressing || leaving;

async function fetchStale() {
  if (fetching || document.hidden || !stale) return;
  fetching = true;
  const started = performance.now();
  if (!mustWait()) {
    stale = false;
    if (!(await update())) stale = true;
  }
  // A slow server gets fewer requests, not more.
  const pause = Math.max(LEAST_GAP_MS, 2 * (performance.now() - started));
  setTimeout(() => {
    fetching = false;
    fetchStale();
  }, Math.min(pause, MAX_RETRY_MS));
}

/** Brings all regions up to date at once, so that no two disagree. Says whether it could. */
async function update() {
  let html;
  try {
    const signal = AbortSignal.timeout(FETCH_MS);
    const response = await fetch(location.href, { signal, cache: "no-store", headers: { "Cogneti-Live": "1" } });
    const refused = response.redirected || [403, 404].includes(response.status);
    if (refused && !leaving) {
      leaving = true;
      location.href = response.url;
    }
    if (response.ok && !refused) html = await response.text();
  } catch {}
  // A socket that is still opening is no loss, and nor is a fetch that leaving the page cut short.
  if (html ? socket?.readyState === WebSocket.OPEN : !leaving) show(Boolean(html));
  if (!html || mustWait()) return false;
  const page = new DOMParser().parseFromString(html, "text/html");
  for (const region of regions()) {
    const fresh = page.getElementById(region.id);
    if (fresh && region.isConnected && !fresh.isEqualNode(region)) swap(region, fresh);
  }
  document.dispatchEvent(new Event("live:updated"));
  return true;
}

function show(connected) {
  const status = document.getElementById("connection");
  status.textContent = connected ? "Live" : "Offline";
  status.className = `connection ${connected ? "good" : "bad"}`;
  document.getElementById("offline").hidden = connected;
}

function receive({ data }) {
  unanswered = 0;
  const message = JSON.parse(data);
  if (message.type === "changed") {
    refresh((wanted) =>
      [...wanted, ANY_CHANGE].some((each) => {
        const [topic, id] = each.split(":");
        return topic === message.topic && (!id || !message.ids.length || message.ids.includes(+id));
      }),
    );
  } else if (message.type === "refresh") {
    refresh();
  }
  document.dispatchEvent(new CustomEvent(`live:${message.type}`, { detail: message }));
}

function lose({ code } = {}) {
  socket.onclose = socket.onmessage = socket.onopen = null;
  socket.close();
  socket = null;
  // What was lost may be another project. The page leaves only if it is itself refused.
  if (code === ACCESS_LOST) refresh();
  else show(false);
  setTimeout(connect, (retryMs = Math.min(2 * retryMs, MAX_RETRY_MS)));
}

function connect() {
  unanswered = 0;
  socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws/`);
  socket.onmessage = receive;
  socket.onclose = lose;
  socket.onopen = () => {
    retryMs = 250;
    show(true);
    document.dispatchEvent(new Event("live:open"));
    refresh();
  };
}

// Pings are counted and not timed, as a page that was busy or hidden has sent none.
setInterval(() => {
  if (!socket) return;
  if (unanswered++ >= MOST_UNANSWERED) lose();
  else send({ type: "ping" });
}, PING_MS);

document.addEventListener("visibilitychange", fetchStale);
addEventListener("pointerdown", () => (pressing = true));
// A form on its way decides where the page goes next, unless the person has stopped it.
document.addEventListener("form:sent", () => (leaving = true));
for (const name of ["pageshow", "input"]) addEventListener(name, () => (leaving = false));
addEventListener("keyup", ({ key }) => (leaving &&= key !== "Escape"));
window.navigation?.addEventListener("navigateerror", () => (leaving = false));
for (const name of ["pointerup", "pointercancel", "contextmenu", "blur"]) {
  addEventListener(name, () => (pressing = false));
}
connect();
