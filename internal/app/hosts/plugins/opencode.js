const writeTools = ["write", "edit", "multiedit", "apply_patch", "patch"];

/** @type {OpenCodePlugin} */
export const RelicSync = async ({ directory: cwd }) => {
  /** @type {Map<string, ReturnType<typeof ask>>} */
  const briefings = new Map();
  return {
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      if (!writeTools.includes(tool)) return;
      const { refusal } = await ask("opencode", { hook_event_name: "PreToolUse", cwd, session_id: sessionID, tool_name: tool, tool_input: args });
      if (refusal) throw new Error(refusal);
    },
    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (!result || (tool !== "bash" && !writeTools.includes(tool))) return;
      const { context } = await ask("opencode", { hook_event_name: "PostToolUse", cwd, session_id: sessionID, tool_name: tool, tool_input: args });
      if (context) result.output += "\n\n" + context;
    },
    // This runs for every request to the model.
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (!sessionID) return;
      const { context } = await oncePerSession(briefings, sessionID, () => ask("opencode", { hook_event_name: "SessionStart", cwd, session_id: sessionID }));
      if (context) system?.push(context);
    },
  };
};
