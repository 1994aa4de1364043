// What OpenCode 1 and 2 have in common.
import { Link, Recent, shared } from "./link.js";

const REFUSED = /^The user (?:rejected permission|declined).*?(?:feedback: (.*))?$/s;
const CUT_SHORT = /^Tool execution (aborted|interrupted)/;
const ERROR_FOLLOWS_MS = 1000;

// `opencode run` has nobody to ask, and refuses by itself in the words of a person's refusal.
export const isUnattended = process.argv.includes("run");

export const succeeded = (metadata) => metadata?.exit === undefined || metadata.exit === 0;
export const realTitle = (title) => (/^(New|Child) session - /.test(title) ? undefined : title);

/** Nothing for the second copy of the plugin, as when both a folder and its user are connected. */
export function claim(directory) {
  const claimed = shared("opencode", () => new Set());
  if (claimed.has(directory)) return {};
  claimed.add(directory);
  const link = new Link(directory);
  const release = () => {
    claimed.delete(directory);
    return link.close();
  };
  return { link, release };
}

export const usage = (session, id, tokens) => ({
  session,
  type: "usage",
  id: `usage:${id}`,
  input_tokens: tokens.input,
  output_tokens: tokens.output + (tokens.reasoning ?? 0),
  cache_read_tokens: tokens.cache?.read,
  cache_write_tokens: tokens.cache?.write,
});

/** How a call ended, by its error. Only a person's refusal has `words`, which may be empty. */
export function failure(output = "") {
  const [isRefused, words = ""] = REFUSED.exec(output) ?? [];
  if (isRefused && !isUnattended) return { status: "cancelled", output, words };
  return CUT_SHORT.test(output) ? { status: "cancelled", output } : { ok: false, output };
}

/** Joins a permission's reply to its request, and both to the call that they are about. */
export function approvals(link, calls) {
  const asked = new Recent();
  const latest = new Recent(); // By call.
  function answer(id, status, text) {
    if (asked.has(id) && !(isUnattended && status === "denied")) link.note({ ...asked.get(id), id: `replied:${id}`, status, text });
    asked.delete(id);
  }
  return {
    asked(session, id, callId, fallback) {
      const { tool, args } = calls.get(callId) ?? fallback;
      asked.set(id, { session, type: "approval", tool, args });
      latest.set(callId, id);
      link.note({ ...asked.get(id), id: `asked:${id}`, status: "requested" });
    },
    replied({ requestID, reply }) {
      if (reply !== "reject") return answer(requestID, "granted");
      // The person's words come with the call's error, so that gets the first chance.
      setTimeout(() => answer(requestID, "denied"), ERROR_FOLLOWS_MS).unref();
    },
    withdrawn: (callId) => asked.delete(latest.get(callId)),
    failed: (callId, words) => answer(latest.get(callId), "denied", words || undefined),
  };
}
