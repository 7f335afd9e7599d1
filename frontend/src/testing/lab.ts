import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

/** A reply of the scripted model. A prompt picks its script by holding `(script NAME)`. */
type Reply = { text?: string; calls?: { tool: string; args: object }[]; status?: number; delay_ms?: number };

/** Go's lab.Options. */
export type LabOptions = {
  scripts?: Record<string, Reply[]>;
  config?: Record<string, unknown>;
  settings?: string;
  env?: Record<string, string>;
  bare?: boolean;
};

/** The user's home, Hermes's, Lookout's folder, where the agent works, and the environment of both programs. */
type Site = { root: string; home: string; dir: string; work: string; env: Record<string, string> };

export type Lab = Site & { close: () => Promise<unknown> };

/** Borrows a home for real Hermes, with a scripted model, from the Go tests' lab. */
export async function openLab(options: LabOptions): Promise<Lab> {
  if (!process.env.LAB_BIN) throw new Error("LAB_BIN must name the labd program, as `make test` arranges.");
  const labd = spawn(process.env.LAB_BIN, { stdio: ["pipe", "pipe", "inherit"] });
  const ended = once(labd, "exit");
  labd.stdin.write(JSON.stringify(options));
  for await (const line of createInterface(labd.stdout)) {
    const site: Site = JSON.parse(line);
    return { ...site, close: () => labd.stdin.end() && ended };
  }
  throw new Error("The lab did not open. Its reason is printed above.");
}
