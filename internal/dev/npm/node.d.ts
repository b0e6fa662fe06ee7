// The parts of Node that relic-sync.js uses.
declare const process: {
  platform: string;
  arch: string;
  argv: string[];
  stdin: { isTTY?: boolean };
  stderr: { isTTY?: boolean };
  exit(code: number): never;
  on(signal: string, listener: () => void): void;
};

declare const require: { (name: string): typeof import("node:child_process"); resolve(name: string): string };

declare module "node:child_process" {
  interface Child {
    kill(signal: string): boolean;
    on(event: "error", listener: (error: Error) => void): void;
    on(event: "exit", listener: (code: number | null) => void): void;
  }
  export function spawn(program: string, words: string[], options: { stdio: "inherit" }): Child;
}
