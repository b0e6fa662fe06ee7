const writeTools = ["write", "edit", "apply_patch"];

/** @type {Map<string, ReturnType<typeof ask>>} */
const briefings = new Map();
/**
 * A tool's path may be relative to the agent's workspace, which the event before a tool does not give.
 * @type {Map<string, string>}
 */
const workspaces = new Map();

/** @param {OpenClawContext | undefined} turn */
function whereabouts(turn) {
  const { sessionId = "", workspaceDir } = turn ?? {};
  if (workspaceDir) workspaces.delete(sessionId);
  return { cwd: oncePerSession(workspaces, sessionId, () => workspaceDir ?? ""), session_id: sessionId };
}

export default {
  id: "relic-sync",
  name: "relic-sync",
  /** @param {OpenClawApi} api */
  register(api) {
    api.on("before_prompt_build", async (_, turn) => {
      const where = whereabouts(turn);
      const { context } = await oncePerSession(briefings, where.session_id, () => ask("openclaw", { hook_event_name: "SessionStart", ...where }));
      return context ? { appendSystemContext: context } : undefined;
    });
    api.on("before_tool_call", async ({ toolName, params }, turn) => {
      if (!writeTools.includes(toolName)) return;
      const { refusal } = await ask("openclaw", { hook_event_name: "PreToolUse", ...whereabouts(turn), tool_name: toolName, tool_input: params });
      return refusal ? { block: true, blockReason: refusal } : undefined;
    });
    // Older versions cannot add to a tool's result.
    api.registerAgentToolResultMiddleware?.(
      async ({ toolName, args, cwd, result }, turn) => {
        if (!Array.isArray(result?.content)) return;
        // This may run in another copy of the plugin, which has seen no turn start.
        const where = whereabouts({ ...turn, workspaceDir: cwd });
        const { context } = await ask("openclaw", { hook_event_name: "PostToolUse", ...where, tool_name: toolName, tool_input: args });
        return context ? { result: { ...result, content: [...result.content, { type: "text", text: context }] } } : undefined;
      },
      { runtimes: ["openclaw"], matcher: ["exec", ...writeTools] },
    );
  },
};
