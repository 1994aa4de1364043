// Reports the sessions of one folder in order, and brings back the texts that wait for them.
import { execFileSync } from "node:child_process";
import { createHash, randomUUID } from "node:crypto";
import { attempt, Channel } from "./channel.js";

export const SETUP = {/* setup */};
const OPEN = "[Cogneti]";
const GATHER_MS = 250;
const MAX_QUEUED = 200;
const MAX_REMEMBERED = 2000;
const KEPT_AT_EACH_END = 20_000;
const MAY_CHANGE_BRANCH = /\b(checkout|switch)\b/;

/** A throw in a hook would turn the agent's good call into a failed one. */
export const safely = (hook) => async (...args) => {
  try {
    return await hook(...args);
  } catch {}
};

/** A map that forgets its oldest entries, as a host may run for months. */
export class Recent extends Map {
  set(key, value) {
    this.delete(key);
    if (this.size >= MAX_REMEMBERED) this.delete(this.keys().next().value);
    return super.set(key, value);
  }
}

/** One value per process and name, however many copies of this file the host has loaded. */
export const shared = (name, create) => (globalThis[Symbol.for(`${SETUP.home}:${name}`)] ??= create());

/** Two images must not pass for the same result. */
function textOfItem(item) {
  if (typeof item === "string") return item;
  const image = item.data ?? item.uri ?? item.url;
  if (item.text !== undefined || typeof image !== "string") return item.text ?? [];
  return `[image ${createHash("sha256").update(image).digest("hex").slice(0, 16)}]`;
}

export const textOf = (content) => [content ?? []].flat().flatMap(textOfItem).join("\n");

function shorten(_, value) {
  if (typeof value !== "string" || value.length <= 2 * KEPT_AT_EACH_END) return value;
  return `${value.slice(0, KEPT_AT_EACH_END)}\n[...]\n${value.slice(-KEPT_AT_EACH_END)}`;
}

const atExit = new Set();
process.once("exit", () => atExit.forEach((action) => action()));

export class Link {
  #channel = new Channel();
  #place; // Where the folder reports to, if anywhere.
  #queue = [];
  #acks = new Set();
  #told = new Recent();
  #calls = new Recent();
  #sessions = new Recent();
  #background = new Recent();
  #sending = Promise.resolve();
  #timer;

  constructor(directory) {
    this.directory = directory;
    this.#locate();
    atExit.add(this.#keepQueue);
  }

  get isConnected() {
    return Boolean(this.#place);
  }

  /** A session's latest `session_start`. */
  about(session) {
    return this.#sessions.get(session);
  }

  /** Reports what is known of a session, if any of it has changed. */
  describe(session, details = {}) {
    if (!session || !this.#place) return;
    const known = this.about(session);
    const start = { ...known, host: SETUP.host, ...this.#place.start };
    for (const [name, value] of Object.entries(details)) if (value) start[name] = value;
    if (JSON.stringify(start) === JSON.stringify(known)) return;
    this.#sessions.set(session, start);
    this.note({ session, type: "session_start", ...start });
  }

  /** An event id for a call. Some models number their calls anew in every reply. */
  callId(session, id) {
    const count = (this.#calls.get(`${session} ${id}`) ?? 0) + 1;
    this.#calls.set(`${session} ${id}`, count);
    return count > 1 ? `call:${id}#${count}` : `call:${id}`;
  }

  /** Reports an event soon, with the next request if there is one. */
  note(event) {
    if (!event.session || !this.#place) return;
    if (!this.about(event.session)) this.describe(event.session);
    const stamped = { time: new Date().toISOString(), ...event, id: event.id ?? randomUUID() };
    this.#queue.push(JSON.parse(JSON.stringify(stamped, shorten)));
    if (this.#queue.length >= MAX_QUEUED) this.flush();
    else this.#flushSoon();
  }

  /** Reports an event, and returns the text to add to the agent's context, if any. */
  async ask(event) {
    const waiting = await this.#waitingAfter(event);
    this.#acknowledge(waiting);
    return this.#join(waiting);
  }

  /** Like `ask`, for a call. One that goes on in the background names its `job`. */
  call({ job, ...call }) {
    const event = { type: "tool_call", ...call };
    if (job) {
      this.#background.set(job, event);
      return this.ask({ ...event, ok: undefined, status: "running" });
    }
    if (MAY_CHANGE_BRANCH.test(call.args?.command)) {
      this.#locate();
      this.describe(call.session);
    }
    return this.ask(event);
  }

  /** The event for the result of a background job, unless that is unknown or has ended. */
  endOf(job, result) {
    const { session, type, id, tool, args } = this.#background.get(job) ?? {};
    return this.#background.delete(job) && { session, type, id: `result:${job}`, tool, args, ...result };
  }

  /** Like `ask`. The branch or the connection may have changed since the last prompt. */
  prompt(session, text, { id, by, ...details } = {}) {
    this.#locate();
    this.describe(session, details);
    if (text.replace(/^"/, "").startsWith(OPEN)) by = "cogneti";
    return this.ask({ session, type: "prompt", id, text, by });
  }

  /** Reports the end of a turn. If a text asks the agent to go on, `resume` gets it. */
  async stop(session, resume, ending = {}) {
    const event = { session, type: "stop", ...ending };
    this.#channel.resume(); // Whether the agent goes on is worth another try.
    if (!resume) {
      this.note(event);
      return this.flush();
    }
    const waiting = await this.#waitingAfter(event);
    if (!waiting.some((each) => each.continue)) return;
    for (const { id } of waiting) this.#told.set(id, true); // Resuming may set off a prompt hook.
    try {
      await resume(this.#join(waiting));
      this.#acknowledge(waiting);
    } catch {
      for (const { id } of waiting) this.#told.delete(id);
    }
  }

  end(session, outcome) {
    if (!this.about(session)) return;
    this.note({ session, type: "session_end", outcome });
    this.#sessions.delete(session);
  }

  /** For when the host exits. */
  async close() {
    for (const session of [...this.#sessions.keys()]) this.end(session);
    await this.flush();
    atExit.delete(this.#keepQueue);
  }

  /** Sends what is queued. The deadline includes the wait for earlier requests. */
  flush(deliver = false) {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (!this.#place) return;
    const [place, events] = [this.#place, this.#queue.splice(0)];
    const ends = Date.now() + place.target.deadline * 1000;
    this.#sending = this.#sending.then(async () => {
      const ack = [...this.#acks];
      if (!events.length && !ack.length) return;
      const inject = await this.#channel.send(place, { events, ack, deliver }, ends);
      if (inject) for (const id of ack) this.#acks.delete(id);
      return inject;
    });
    return this.#sending;
  }

  #flushSoon() {
    this.#timer ??= setTimeout(() => this.flush(), GATHER_MS).unref();
  }

  #keepQueue = () => this.#channel.keep(this.#place ?? {}, this.#queue.splice(0));

  async #waitingAfter(event) {
    if (this.#queue.some(({ session }) => session !== event.session)) this.flush();
    this.note(event);
    const inject = (await this.flush(true)) ?? [];
    return inject.filter(({ id, session }) => session === event.session && !this.#told.has(id));
  }

  #acknowledge(injections) {
    for (const { id } of injections) {
      this.#told.set(id, true);
      this.#acks.add(id);
      this.#flushSoon();
    }
  }

  #join(injections) {
    const framed = ({ text }) => (text.startsWith(OPEN) ? text : `${OPEN} ${text} [/Cogneti]`);
    return injections.map(framed).join("\n\n");
  }

  #locate() {
    const [program, ...args] = [...SETUP.locate, this.directory];
    attempt(() => {
      const answer = execFileSync(program, args, { encoding: "utf8", stdio: "pipe", timeout: 5000 });
      this.#place = answer ? { home: SETUP.home, ...JSON.parse(answer) } : undefined;
    });
  }
}
