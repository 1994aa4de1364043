// OpenCode 2
import { Recent, safely, SETUP, textOf } from "./link.js";
import { server } from "./opencode-1.js";
import { approvals, claim, failure, realTitle, succeeded, usage } from "./opencode-events.js";

async function setup(ctx) {
  if (!ctx.session?.hook) return; // OpenCode 1 calls this too.
  const { link, release } = claim(ctx.location.directory);
  if (!link) return;
  const calls = new Recent();
  const replying = new Recent();
  const approval = approvals(link, calls);

  /** `feedback` is a person's, unless `opencode run` refused for want of one. */
  function failed(key, message, feedback) {
    const isPersons = feedback && !feedback.startsWith("This non-interactive run");
    const { words, ...result } = failure(feedback ?? message);
    if (feedback && !isPersons) approval.withdrawn(key);
    approval.failed(key, isPersons ? feedback : words);
    return isPersons ? { status: "cancelled", output: feedback } : result;
  }

  /** A call that is declined or cut short may skip its hook. */
  function onCallFailed({ sessionID, assistantMessageID: batch, id, error }) {
    const key = `${sessionID} ${id}`;
    const { tool, args } = calls.get(key) ?? {};
    if (!calls.delete(key)) return;
    const result = failed(key, error.message);
    link.note({ session: sessionID, type: "tool_call", id: `call:${batch}:${id}`, tool, args, batch, ...result });
  }

  function onNotice({ item: { payload } }) {
    const { shellID, state } = payload.metadata ?? {};
    const output = payload.text.replace(/^<shell .*>\n|\n<\/shell>$/g, "");
    const result = state === "cancelled" ? { status: state } : { ok: state === "completed" && succeeded(payload.metadata) };
    link.note(link.endOf(shellID, { ...result, output }));
  }

  const listeners = {
    "session.created": ({ sessionID, parentID, title }) =>
      link.describe(sessionID, { parent: parentID, title: realTitle(title) }),
    "session.renamed": ({ sessionID, title }) => link.describe(sessionID, { title }),
    "session.deleted": ({ sessionID }) => link.end(sessionID),
    "session.step.started"({ sessionID, model, agent }) {
      replying.set(sessionID, true);
      link.describe(sessionID, { model: model?.id, agent });
    },
    "session.step.ended"({ sessionID, assistantMessageID, tokens }) {
      replying.delete(sessionID);
      link.note(usage(sessionID, assistantMessageID, tokens));
    },
    "session.text.ended": ({ sessionID, text }, id) =>
      link.note({ session: sessionID, type: "message", id, text }),
    "permission.asked": (asked) =>
      approval.asked(asked.sessionID, asked.id, `${asked.sessionID} ${asked.source?.id}`, {
        tool: asked.action,
        args: asked.resources,
      }),
    "permission.replied": approval.replied,
    "session.compaction.ended"({ sessionID, tokens }, id) {
      link.note({ session: sessionID, type: "compaction", id });
      if (tokens) link.note(usage(sessionID, id, tokens)); // The summary is no step.
    },
    "session.tool.failed": onCallFailed,
    "session.inbox.enqueued": onNotice,
    "session.execution.failed": ({ sessionID, error }) => link.stop(sessionID, null, { error: error.message }),
    "session.execution.interrupted": ({ sessionID, reason }) =>
      link.stop(sessionID, null, reason === "user" ? { type: "interrupt" } : {}),
    "session.execution.succeeded": ({ sessionID }) =>
      link.about(sessionID).parent && link.end(sessionID),
  };

  safely(async () => {
    for await (const { type, data, id } of await ctx.event.subscribe()) {
      // One server can hold the sessions of many folders.
      const isOurs = link.about(data?.sessionID) || link.about(data?.parentID);
      if (isOurs && listeners[type]) safely(listeners[type])(data, id);
    }
  })();

  await ctx.session.hook("prompt", safely(async ({ sessionID, messageID, prompt }) => {
    const text = await link.prompt(sessionID, prompt.text, { id: `prompt:${messageID}` });
    if (text) prompt.text += `\n\n${text}`;
  }));

  await ctx.session.hook("experimental.idle", safely(async ({ sessionID, background }) => {
    // The last reply comes as an event, which may still be on its way.
    for (let waited = 0; replying.has(sessionID) && waited < 300; waited += 10) {
      await new Promise((resolve) => setTimeout(resolve, 10));
    }
    await link.stop(sessionID, async (text) => {
      await ctx.session.synthetic({ sessionID, text });
      link.note({ session: sessionID, type: "prompt", text, by: "cogneti" });
    }, { pending: background?.length ? true : undefined });
  }));

  await ctx.tool.hook("execute.before", safely(({ sessionID, id, tool, input }) => {
    calls.set(`${sessionID} ${id}`, { tool, args: input, began: Date.now() });
  }));

  await ctx.tool.hook("execute.after", safely(async (call) => {
    const { sessionID, id, result, error } = call;
    const key = `${sessionID} ${id}`;
    const began = calls.get(key)?.began;
    calls.delete(key);
    const outcome = error
      ? failed(key, error.message, error.error?.feedback)
      : { ok: succeeded(result?.metadata), output: textOf(result?.content) };
    const text = await link.call({
      session: sessionID,
      id: `call:${call.messageID}:${id}`,
      tool: call.tool,
      args: call.input,
      batch: call.messageID,
      job: result?.metadata?.status === "running" && result.metadata.shellID,
      duration_ms: Date.now() - began,
      ...outcome,
    });
    if (!text) return;
    if (error) return void (await ctx.session.synthetic({ sessionID, text }));
    const items = [result.content ?? [], text].flat();
    const content = items.map((item) => (typeof item === "string" ? { type: "text", text: item } : item));
    call.result = { ...result, content };
  }));

  if (SETUP.mcp && link.isConnected) {
    // Cogneti's texts name its tools, so the model should have them directly.
    const mcp = { ...SETUP.mcp, codemode: false };
    await safely(() => ctx.mcp.transform((servers) => void servers.set("cogneti", mcp)))();
  }
  return safely(release);
}

export default { id: "cogneti", server, setup: safely(setup) };
