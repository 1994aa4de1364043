// OpenCode 1
import { Recent, safely, SETUP, textOf } from "./link.js";
import { approvals, claim, failure, isUnattended, realTitle, succeeded, usage } from "./opencode-events.js";

export async function server({ directory, client }) {
  const { link, release } = claim(directory);
  if (!link) return {};
  const calls = new Recent();
  const callParts = new Recent();
  const summaries = new Recent();
  const afterErrors = new Recent();
  const began = new Recent();
  const copies = new Recent(); // The messages that a fork took over from its original.
  const endings = new Recent(); // Of the turns that went badly.
  const turns = new Recent(); // The agent and model of each turn that is going well.
  const approval = approvals(link, calls);

  function failedCall({ sessionID: session, messageID: batch, callID, id, tool, state }) {
    const { words, ...result } = failure(state.error);
    approval.failed(`${session} ${callID}`, words);
    return { session, type: "tool_call", id: `call:${id}`, tool, args: state.input, batch, ...result };
  }

  function onPart(part) {
    const session = part.sessionID;
    if (copies.has(part.messageID)) return;
    if (part.type === "step-finish") link.note(usage(session, part.id, part.tokens));
    if (part.type === "tool") callParts.set(`${session} ${part.callID}`, [part.id, part.messageID]);
    if (part.type === "tool" && part.state.status === "error") link.note(failedCall(part));
    if (part.type === "text" && part.time?.end && part.text && !part.synthetic) {
      if (summaries.has(part.messageID)) return;
      link.note({ session, type: "message", id: `message:${part.id}`, text: part.text });
    }
  }

  async function onIdle({ sessionID }) {
    const turn = turns.get(sessionID);
    const ending = endings.get(sessionID);
    if (!turn && ending === null) return; // After an error it goes idle twice.
    turns.delete(sessionID);
    endings.set(sessionID, ending && null);
    const resume = (text) => {
      const body = { ...turn, parts: [{ type: "text", text }] };
      return client.session.promptAsync({ path: { id: sessionID }, body, throwOnError: true });
    };
    // `opencode run` exits at this point, and a subagent has handed in its result.
    const isSubagent = link.about(sessionID)?.parent;
    const goesOn = turn && !isSubagent && !isUnattended;
    const stopped = link.stop(sessionID, goesOn && resume, ending);
    if (isSubagent) link.end(sessionID);
    await stopped;
  }

  const onSession = ({ info }) =>
    link.describe(info.id, { parent: info.parentID, title: realTitle(info.title) });

  function onMessage({ info }) {
    if (info.summary === true) summaries.set(info.id, true);
    if (info.time?.created < began.get(info.sessionID)) copies.set(info.id, true);
  }

  function onError({ sessionID, error }) {
    if (error?.name === "ContextOverflowError") return; // It compacts and goes on.
    turns.delete(sessionID);
    const isInterrupt = error?.name === "MessageAbortedError";
    endings.set(sessionID, isInterrupt ? { type: "interrupt" } : { error: error?.data?.message ?? error?.name });
  }

  const listeners = {
    "session.created"({ info }) {
      began.set(info.id, info.time?.created);
      onSession({ info });
    },
    "session.updated": (update) => link.about(update.info.id) && onSession(update),
    "session.deleted": ({ info }) => link.end(info.id),
    "message.updated": onMessage,
    "message.part.updated": ({ part }) => onPart(part),
    "permission.asked": (asked) =>
      approval.asked(asked.sessionID, asked.id, `${asked.sessionID} ${asked.tool?.callID}`, {
        tool: asked.permission,
        args: asked.patterns,
      }),
    "permission.replied": approval.replied,
    "session.compacted": ({ sessionID }) => link.note({ session: sessionID, type: "compaction" }),
    "session.error": onError,
    "session.idle": onIdle,
  };

  return {
    event: safely(({ event }) => listeners[event.type]?.(event.properties)),
    dispose: safely(release),

    config: safely((config) => {
      if (SETUP.mcp && link.isConnected) config.mcp = { cogneti: SETUP.mcp, ...config.mcp };
    }),

    "chat.message": safely(async ({ sessionID }, { message, parts }) => {
      const { id: messageID, agent, model } = message;
      turns.set(sessionID, { agent, model });
      endings.delete(sessionID);
      const texts = parts.filter((part) => part.type === "text");
      const typed = texts.filter((part) => !part.synthetic);
      const by = texts.length && !typed.length ? "host" : undefined;
      const details = { id: `prompt:${messageID}`, by, agent, model: model?.modelID };
      const text = await link.prompt(sessionID, textOf(by ? texts : typed), details);
      const id = `${parts.at(-1).id}c`; // Parts are ordered by id.
      if (text) parts.push({ id, sessionID, messageID, type: "text", text, synthetic: true });
    }),

    "tool.execute.before": safely(({ tool, sessionID, callID }, { args }) => {
      calls.set(`${sessionID} ${callID}`, { tool, args, began: Date.now() });
    }),

    "tool.execute.after": safely(async ({ tool, sessionID, callID, args }, result) => {
      const key = `${sessionID} ${callID}`;
      if (!callParts.has(key)) await new Promise((resolve) => setTimeout(resolve, 10));
      const [partID, batch] = callParts.get(key) ?? [callID];
      const isAborted = tool === "bash" && /User aborted the command\s*<\/\w+>\s*$/.test(result.output);
      const text = await link.call({
        session: sessionID,
        id: link.callId(sessionID, partID),
        batch,
        tool,
        args,
        ...(isAborted ? { status: "cancelled" } : { ok: succeeded(result.metadata) && !result.isError }),
        // `content` is from an MCP server.
        output: textOf([result.output ?? result.content ?? [], result.attachments ?? []].flat()),
        duration_ms: Date.now() - calls.get(key)?.began,
      });
      calls.delete(key);
      if (!text) return;
      if (result.output === undefined) result.content.push({ type: "text", text });
      else result.output += `\n\n${text}`;
    }),

    // A tool's error skips the hook above, and a change made here lasts for one request only.
    "experimental.chat.messages.transform": safely(async (_, { messages }) => {
      const failed = (message) => message.parts.filter((part) => part.state?.status === "error");
      const latest = failed(messages.at(-1)).at(-1);
      if (latest && !afterErrors.has(latest.id)) {
        afterErrors.set(latest.id, await link.ask(failedCall(latest)));
      }
      for (const { id, state } of messages.flatMap(failed)) {
        const text = afterErrors.get(id);
        if (text && !state.error.includes(text)) state.error += `\n\n${text}`;
      }
    }),
  };
}
