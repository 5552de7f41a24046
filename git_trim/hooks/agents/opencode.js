// Written by `git trim install opencode`. It records checkpoints around test runs, and tells the
// agent of its slop at the end of a turn. Where git trim is not installed, it does nothing.
import { spawnSync } from "node:child_process"

const COMMAND = "HOOK_COMMAND"

export const GitTrim = async ({ client, directory }) => {
  const subAgents = new Set() // Their prompts and stops lie within the main session's turn.
  const stopped = new Set() // By the user or an error. Feedback would set these going again.
  const chosen = new Map() // The user's agent and model, which the feedback must not change.
  let mainSession

  // Synchronous, because `opencode run` exits without waiting for a plugin.
  const tell = (hook_event_name, fields) => {
    const payload = { agent: "opencode", hook_event_name, session_id: mainSession, cwd: directory }
    const input = JSON.stringify({ ...payload, ...fields })
    return spawnSync("sh", ["-c", COMMAND], { cwd: directory, input, timeout: 30000 }).stdout
  }

  const endTurn = async (id) => {
    const answer = String(tell("Stop", { session_id: id, stop_hook_active: stopped.has(id) }) ?? "")
    if (!answer.trim()) return
    const parts = [{ type: "text", text: JSON.parse(answer).reason }]
    await client.session.promptAsync({ path: { id }, body: { parts, ...chosen.get(id) } })
  }

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      if (subAgents.has(sessionID)) return
      mainSession = sessionID
      stopped.delete(sessionID)
      chosen.set(sessionID, { agent: message.agent, model: message.model })
      tell("UserPromptSubmit", { prompt: parts[0]?.text })
    },
    "tool.execute.before": async ({ tool }, { args }) => {
      if (tool === "bash") tell("PreToolUse", { tool_input: args })
    },
    "tool.execute.after": async ({ tool, args }, result) => {
      if (tool !== "bash") return
      tell("PostToolUse", { tool_input: args, exit: result?.metadata?.exit, output: result?.output })
    },
    event: async ({ event: { type, properties } }) => {
      if (type === "session.created" && properties.info.parentID) subAgents.add(properties.info.id)
      if (type === "session.error") stopped.add(properties.sessionID)
      if (type === "session.idle" && chosen.has(properties.sessionID)) {
        await endTurn(properties.sessionID).catch(() => {})
      }
    },
  }
}
