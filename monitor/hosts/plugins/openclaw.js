// OpenClaw
import { attempt } from "./channel.js";
import { Link, Recent, safely, shared, textOf } from "./link.js";

const APPROVAL_STATUS = { pending: "requested", approved: "granted", denied: "denied" };
const OUTCOME = { ok: "success", error: "failure", timeout: "failure" };
const HOSTS_INPUT = ["inter_session", "internal_system"];
const HOSTS_TRIGGERS = ["heartbeat", "cron", "memory"];
// OpenClaw loads a plugin more than once, and may give each hook to another copy.
const links = shared("openclaw:links", () => new Map());
const sessions = shared("openclaw:sessions", () => new Recent()); // By key, which most hooks give.
const parents = shared("openclaw:parents", () => new Recent());
const batches = shared("openclaw:batches", () => new Recent()); // By call.
const approvals = shared("openclaw:approvals", () => new Recent());

function sessionOf({ sessionKey, sessionId, workspaceDir }) {
  if (sessionId && workspaceDir) {
    if (!links.has(workspaceDir)) links.set(workspaceDir, new Link(workspaceDir));
    sessions.set(sessionKey ?? sessionId, { link: links.get(workspaceDir), session: sessionId });
  }
  return sessions.get(sessionKey ?? sessionId);
}

async function onPrompt({ prompt }, ctx) {
  const { link, session } = sessionOf(ctx);
  const parent = parents.get(ctx.sessionKey);
  const details = { profile: "orchestrator", agent: ctx.agentId, model: ctx.modelId, parent };
  // A subagent's report, a heartbeat and a schedule start a turn too, but no person wrote them.
  const isAutomatic = HOSTS_INPUT.includes(ctx.inputProvenance?.kind) || HOSTS_TRIGGERS.includes(ctx.trigger);
  const by = isAutomatic ? "host" : undefined;
  const text = await link.prompt(session, prompt, { id: `prompt:${ctx.runId}`, by, ...details });
  return text ? { prependContext: text } : undefined;
}

async function onResult({ toolCallId, toolName, args, isError, result }, ctx) {
  const { link, session } = sessionOf(ctx);
  const { exitCode, durationMs, status, sessionId: job, aggregated } = result.details ?? {};
  const [id, output] = [link.callId(session, toolCallId), textOf(result.content)];
  const call = { session, id, tool: toolName, args, output, batch: batches.get(`${session} ${toolCallId}`) };
  // Of Codex's own tools OpenClaw learns no exit code, and it cannot add to their results.
  if (ctx.runtime === "codex" && isError === undefined) return link.note({ type: "tool_call", ...call });
  if (isError && output.startsWith("Skipped due to queued user message")) call.status = "cancelled";
  const ok = call.status ? undefined : !isError && !exitCode && status !== "failed";
  const end = toolName === "process" && ["completed", "failed"].includes(status)
    && link.endOf(job, { ok, output: aggregated ?? output });
  const text = end
    ? await link.ask(end)
    : await link.call({ ...call, ok, duration_ms: durationMs, job: toolName === "exec" && status === "running" && job });
  if (text) return { result: { ...result, content: [...result.content, { type: "text", text }] } };
}

function onMessage({ message }, ctx) {
  if (message.role !== "assistant") return;
  const { link, session } = sessionOf(ctx);
  const [id, text] = [message.responseId ?? message.timestamp, textOf(message.content)];
  for (const block of message.content) if (block.type === "toolCall") batches.set(`${session} ${block.id}`, id);
  if (text) link.note({ session, type: "message", id: `message:${id}`, text });
  link.note({
    session,
    type: "usage",
    id: `usage:${id}`,
    model: message.model,
    input_tokens: message.usage.input,
    output_tokens: message.usage.output,
    cache_read_tokens: message.usage.cacheRead,
    cache_write_tokens: message.usage.cacheWrite,
    cache_write_1h_tokens: message.usage.cacheWrite1h,
  });
}

function onApproval({ data, sessionKey }) {
  const { link, session } = sessionOf({ sessionKey });
  const [id, status] = [data.approvalId ?? data.toolCallId, APPROVAL_STATUS[data.status]];
  if (data.command) approvals.set(id, { command: data.command });
  const about = { tool: data.kind, args: approvals.get(id) };
  if (status) link.note({ session, type: "approval", id: `${status}:${id}`, status, ...about });
}

/** OpenClaw lets no plugin start a turn from here, so what waits goes with the next prompt. */
async function onTurnEnd({ messages, error }, ctx) {
  const { link, session } = sessionOf(ctx);
  const { stopReason, errorMessage } = messages?.findLast(({ role }) => role === "assistant") ?? {};
  const ending = { error: stopReason === "error" ? (errorMessage ?? stopReason) : error };
  await link.stop(session, null, stopReason === "aborted" ? { type: "interrupt" } : ending);
  if (process.argv.includes("--local")) await end({ sessionKey: ctx.sessionKey });
}

async function onShutdown() {
  await Promise.all([...links.values()].map((link) => link.close()));
}

async function end({ sessionKey, sessionId }, outcome) {
  const { link, session } = sessionOf({ sessionKey });
  link.end(sessionId ?? session, outcome);
  await link.flush();
}

function onSpawn({ childSessionKey }, { requesterSessionKey }) {
  const parent = sessions.get(requesterSessionKey).session;
  parents.set(childSessionKey, parent);
  const child = sessions.get(childSessionKey);
  child?.link.describe(child.session, { parent });
}

const onSubagentEnd = (event) => end({ sessionKey: event.targetSessionKey }, OUTCOME[event.outcome]);

function onCompaction(_, ctx) {
  const { link, session } = sessionOf(ctx);
  link.note({ session, type: "compaction" });
}

function register(api) {
  api.registerAgentToolResultMiddleware(safely(onResult), { runtimes: ["openclaw", "codex"] });
  api.on("before_prompt_build", safely(onPrompt));
  api.on("before_message_write", (...args) => attempt(() => onMessage(...args))); // Not async.
  api.on("after_compaction", safely(onCompaction));
  api.on("subagent_spawned", safely(onSpawn));
  api.on("subagent_ended", safely(onSubagentEnd));
  api.on("agent_end", safely(onTurnEnd));
  api.on("session_end", safely((event) => end(event)));
  api.on("gateway_stop", safely(onShutdown));
  const subscription = { id: "approvals", streams: ["approval"], handle: safely(onApproval) };
  attempt(() => api.agent.events.registerAgentEventSubscription(subscription));
}

export default { id: "cogneti", register };
