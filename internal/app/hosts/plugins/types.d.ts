// What the plugins use of their hosts. An installed plugin is `program`, then ask.js, then the host's script.

declare const program: { binary: string; stateHome: string };

type Json = string | number | boolean | null | Json[] | { [key: string]: Json };
type ToolInput = Record<string, Json>;

interface HookEvent {
  hook_event_name: "PreToolUse" | "PostToolUse" | "SessionStart";
  cwd: string;
  session_id: string;
  tool_name?: string;
  tool_input?: ToolInput;
}

interface HookAnswer {
  hookSpecificOutput?: { permissionDecision?: string; permissionDecisionReason?: string; additionalContext?: string };
}

type OpenCodePlugin = (project: { directory: string }) => Promise<{
  "tool.execute.before"(call: { tool: string; sessionID: string }, input: { args: ToolInput }): Promise<void>;
  "tool.execute.after"(call: { tool: string; sessionID: string; args?: ToolInput }, result?: { output: string }): Promise<void>;
  "experimental.chat.system.transform"(request: { sessionID?: string }, prompt: { system?: string[] }): Promise<void>;
}>;

type OpenClawContext = { sessionId?: string; workspaceDir?: string };
type OpenClawHandler<Event, Answer> = (event: Event, context?: OpenClawContext) => Promise<Answer | undefined>;
type OpenClawResult = { content: { type: string; text?: string }[] };

interface OpenClawApi {
  on(name: "before_prompt_build", handler: OpenClawHandler<object, { appendSystemContext: string }>): void;
  on(name: "before_tool_call", handler: OpenClawHandler<{ toolName: string; params: ToolInput }, { block: boolean; blockReason: string }>): void;
  registerAgentToolResultMiddleware?(
    handler: OpenClawHandler<{ toolName: string; args: ToolInput; cwd?: string; result: OpenClawResult }, { result: OpenClawResult }>,
    options: { runtimes: string[]; matcher: string[] },
  ): void;
}

declare const process: { env: Record<string, string | undefined> };

declare module "node:child_process" {
  function execFile(
    file: string,
    args: string[],
    options: { env: typeof process.env; windowsHide: boolean },
    done: (error: Error | null, stdout: string) => void,
  ): { stdin?: { on(name: "error", handle: () => void): void; end(text: string): void }; kill(signal: string): void };
}
