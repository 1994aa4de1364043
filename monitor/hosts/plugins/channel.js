// The way to one Cogneti. It shares its spool with the command hooks: see runtime/spool.py.
import * as childProcess from "node:child_process";
import * as fs from "node:fs";
import { basename } from "node:path";

const MAX_FILES = 2000;
const MAX_BYTES = 32 * 1024 * 1024;
const BATCH_EVENTS = 50;
const PAUSE_MS = 10_000;
const REDACTOR_MS = 5000;
const HOPELESS = [400, 413, 422]; // Sending the same again cannot help.

export function attempt(action, fallback) {
  try {
    return action();
  } catch {
    return fallback;
  }
}

const eventsIn = (file) => attempt(() => [...JSON.parse(fs.readFileSync(file, "utf8"))], []);

/** Each count is the length of a hollow file, which a full disk can hold. */
function lose(spool, events) {
  for (const { session } of events) {
    for (const name of ["lost", `${Buffer.from(session).toString("hex")}.lost`]) {
      attempt(() => {
        fs.appendFileSync(`${spool}/${name}`, "");
        fs.truncateSync(`${spool}/${name}`, fs.statSync(`${spool}/${name}`).size + 1);
      });
    }
  }
}

/** As JSON. Should redaction fail, the events are still worth more kept than lost. */
function redacted(redactor, events) {
  const input = JSON.stringify(events);
  const options = { input, stdio: "pipe", timeout: REDACTOR_MS, maxBuffer: MAX_BYTES };
  return attempt(() => childProcess.execFileSync(redactor[0], redactor.slice(1), options), input);
}

export class Channel {
  #pausedUntil = 0;
  #spooled = 0;

  /** The injections that wait, or undefined if the events went to the spool. */
  async send({ home, target, spool, redactor }, body, ends) {
    const post = async (route, content) => {
      const url = target.url || fs.readFileSync(`${home}/url`, "utf8");
      const response = await fetch(`${url}/api/v1/${route}`, {
        method: "POST",
        headers: { authorization: `Bearer ${target.token}`, "content-type": "application/json" },
        body: JSON.stringify(content),
        signal: AbortSignal.timeout(Math.max(Math.ceil(ends - Date.now()), 0)),
      });
      if (HOPELESS.includes(response.status)) {
        lose(spool, content.events);
        return [];
      }
      const { accepted, inject = [], rejected = [] } = await response.json();
      if (accepted === undefined) throw new Error(`Cogneti answered ${response.status}`);
      lose(spool, rejected.map(({ index }) => content.events[index]));
      return [...inject];
    };
    attempt(() => fs.mkdirSync(spool, { recursive: true, mode: 0o700 })); // While the disk has room.
    try {
      const lastStart = ends - target.deadline * 500;
      if (Date.now() >= this.#pausedUntil && (await this.#catchUp(spool, post, lastStart))) {
        return await post("events", body);
      }
    } catch {
      if (Date.now() >= ends - 10) this.#pausedUntil = Date.now() + PAUSE_MS;
    }
    this.keep({ spool, redactor }, body.events);
  }

  resume() {
    this.#pausedUntil = 0;
  }

  /** A full spool gives up its oldest batches. */
  keep({ spool, redactor }, events) {
    if (!events.length) return;
    const order = String(this.#spooled++ % 1e6).padStart(6, "0");
    const path = `${spool}/${Date.now()}${order}-${process.pid}.json`;
    try {
      fs.mkdirSync(spool, { recursive: true, mode: 0o700 });
      fs.writeFileSync(`${path}.draft`, redacted(redactor, events), { mode: 0o600 });
      fs.renameSync(`${path}.draft`, path);
    } catch {
      attempt(() => fs.rmSync(`${path}.draft`));
      lose(spool, events);
    }
    attempt(() => {
      let size = 0;
      for (const [count, file] of this.#files(spool).reverse().entries()) {
        size += fs.statSync(file).size;
        if (count < MAX_FILES && size <= MAX_BYTES) continue;
        lose(spool, eventsIn(file));
        fs.rmSync(file, { force: true });
      }
    });
  }

  async #catchUp(spool, post, lastStart) {
    const waiting = this.#files(spool);
    while (waiting.length && Date.now() < lastStart) {
      const [events, taken] = [[], []];
      while (waiting.length && events.length < BATCH_EVENTS) {
        taken.push(waiting.shift());
        events.push(...eventsIn(taken.at(-1)));
      }
      await post("hooks/spool", { events });
      for (const file of taken) fs.rmSync(file, { force: true });
    }
    if (!waiting.length) await this.#reportLosses(spool, post);
    return !waiting.length;
  }

  async #reportLosses(spool, post) {
    const files = this.#files(spool, ".lost").slice(0, BATCH_EVENTS);
    if (!files.length) return;
    const count = (file) => [Buffer.from(basename(file, ".lost"), "hex").toString(), fs.statSync(file).size];
    await post("hooks/spool", { events: [], lost: Object.fromEntries(files.map(count)) });
    for (const file of files) fs.rmSync(file, { force: true });
  }

  #files(spool, ending = ".json") {
    const names = fs.existsSync(spool) ? fs.readdirSync(spool) : [];
    return names.filter((name) => name.endsWith(ending)).sort().map((name) => `${spool}/${name}`);
  }
}
