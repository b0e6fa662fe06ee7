/** The hook gives up by itself well before this, and OpenClaw blocks a call after 15 s. */
const patienceMs = 10_000;

/**
 * Sends one event to `relic-sync hook`. It never throws and never hangs, since either would block the agent:
 * whatever goes wrong is no answer.
 * @param {string} host
 * @param {HookEvent} event
 * @returns {Promise<{refusal?: string, context?: string}>}
 */
async function ask(host, event) {
  try {
    const { execFile } = await import("node:child_process");
    const input = JSON.stringify(event);
    const env = program.stateHome ? { ...process.env, RELIC_SYNC_HOME: program.stateHome } : process.env;
    /** @type {string} */
    const output = await new Promise((resolve) => {
      const child = execFile(program.binary, ["hook", host], { env, windowsHide: true }, (_, stdout) => {
        clearTimeout(timer);
        resolve(stdout);
      });
      const timer = setTimeout(() => {
        resolve("");
        child.kill("SIGKILL");
      }, patienceMs);
      child.stdin?.on("error", () => {});
      child.stdin?.end(input);
    });
    /** @type {HookAnswer} */
    const { hookSpecificOutput: answer } = JSON.parse(output);
    const refusal = answer?.permissionDecision === "deny" ? answer.permissionDecisionReason : undefined;
    return { refusal, context: answer?.additionalContext };
  } catch {
    return {};
  }
}

/**
 * Returns what is kept for a session, and makes it the first time. A host may run for months, so only the latest stay.
 * @template T
 * @param {Map<string, T>} kept
 * @param {string} session
 * @param {() => T} make
 */
function oncePerSession(kept, session, make) {
  const value = kept.get(session) ?? make();
  kept.delete(session);
  kept.set(session, value);
  for (const oldest of [...kept.keys()].slice(0, -200)) kept.delete(oldest);
  return value;
}
