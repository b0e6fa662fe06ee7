#!/usr/bin/env node
// Runs the program from the package that npm chose for this system.
"use strict";

const { spawn } = require("node:child_process");

const name = `@relic-sync/${process.platform}-${process.arch}`;

/** @returns {string} */
function findProgram() {
  try {
    return require.resolve(`${name}/bin/relic-sync${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    console.error(`relic-sync: the package ${name}, which has the program, is missing. Install relic-sync again without ` +
      "--omit=optional. There are packages for Linux, macOS and Windows, on x64 and arm64.");
    return process.exit(1);
  }
}

const child = spawn(findProgram(), process.argv.slice(2), { stdio: "inherit" });

// A terminal sends Ctrl-C to both, and the program takes a second one for an order to stop at once.
process.on("SIGINT", () => process.stdin.isTTY || process.stderr.isTTY || child.kill("SIGINT"));
for (const signal of ["SIGTERM", "SIGHUP"]) {
  process.on(signal, () => child.kill(signal));
}

child.on("error", (error) => {
  console.error(`relic-sync: ${error.message}; install relic-sync again`);
  process.exit(1);
});
child.on("exit", (code) => process.exit(code ?? 1));
