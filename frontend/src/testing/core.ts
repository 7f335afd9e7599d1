import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readFile, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import type { Page } from "@playwright/test";
import { type Lab, type LabOptions, openLab } from "./lab";
import { type Endpoint, Plugin } from "./plugin";

const binary = resolve(process.env.LOOKOUT_BIN ?? "../build/bin/headless/lookout");

/** A real core, with a Hermes root of its own that starts out missing. */
export class Core {
  /** Hermes's root folder, and Lookout's folder in it. */
  root: string;
  dir: string;
  /** The environment of every command. It holds nothing of the user's, so no test can reach their Hermes. */
  env: Record<string, string>;
  private lab?: Lab;
  private server?: ChildProcess;
  private plugins: Plugin[] = [];

  private constructor(
    private readonly page: Page,
    readonly home: string,
  ) {
    this.root = join(home, ".hermes");
    this.dir = join(this.root, "lookout");
    this.env = { PATH: "/usr/bin:/bin", LANG: "C.UTF-8", HOME: home, HERMES_HOME: this.root };
  }

  static async create(page: Page): Promise<Core> {
    if (!existsSync(binary)) throw new Error(`There is no ${binary}. Run \`make headless\`, or set LOOKOUT_BIN.`);
    return new Core(page, await realpath(await mkdtemp(join(tmpdir(), "lookout-"))));
  }

  /** Moves into a lab, where real Hermes has the plugin and a scripted model. Call it before anything else. */
  async useLab(options: LabOptions = {}): Promise<Lab> {
    this.lab = await openLab(options);
    ({ home: this.root, dir: this.dir, env: this.env } = this.lab);
    return this.lab;
  }

  /** Runs real Hermes in the lab and returns what it printed. */
  async hermes(...args: string[]): Promise<string> {
    if (!this.lab) throw new Error("Real Hermes runs only in a lab. Call useLab first.");
    await this.start();
    return this.run(process.env.HERMES_BIN ?? "hermes", args);
  }

  /** Starts the core with `env` as it is now, unless it runs. Whatever needs the core calls this. */
  async start() {
    if (this.server) return;
    const server = spawn(binary, ["serve"], { env: this.env, cwd: this.home, stdio: ["ignore", "pipe", "inherit"] });
    this.server = server;
    await new Promise((ready, fail) => {
      server.stdout.once("data", ready);
      server.once("exit", (code) => fail(new Error(`The core ended with ${code} as it started.`)));
    });
  }

  signal(name: "SIGSTOP" | "SIGCONT") {
    this.server?.kill(name);
  }

  async stop() {
    this.signal("SIGCONT");
    for (const plugin of this.plugins.splice(0)) plugin.close();
    const server = this.server;
    this.server = undefined;
    if (server?.kill()) await once(server, "exit");
  }

  async dispose() {
    await this.stop();
    // A plugin or a command may have started another.
    await this.run(binary, ["stop"]);
    await this.lab?.close();
    await rm(this.home, { recursive: true, force: true });
  }

  /** Writes a file under the Hermes root. */
  async write(path: string, text: string) {
    await mkdir(dirname(join(this.root, path)), { recursive: true });
    await writeFile(join(this.root, path), text);
  }

  /** Runs a `lookout` command and returns what it printed. */
  async cli(...args: string[]): Promise<string> {
    await this.start();
    return this.run(binary, args);
  }

  /** Signs the page in by a one-time link, as a user does, and opens a route. */
  async open(route: string, { demo = false } = {}) {
    const { url }: { url: string } = JSON.parse(await this.cli("--link", "--json"));
    await this.page.goto("about:blank");
    await this.page.goto(`${url}&to=${encodeURIComponent((demo ? "/demo" : "") + route)}`);
    await this.page.getByRole("navigation", { name: "Screens" }).waitFor();
  }

  /** Connects a stand-in for the plugin of one profile, for runs that real Hermes would take too long to make. */
  async plugin(profile?: string): Promise<Plugin> {
    await this.start();
    const endpoint: Endpoint = JSON.parse(await readFile(join(this.dir, "endpoint.json"), "utf8"));
    const plugin = await Plugin.connect(endpoint, profile ? join(this.root, "profiles", profile) : this.root);
    this.plugins.push(plugin);
    return plugin;
  }

  private async run(program: string, args: string[]): Promise<string> {
    const running = promisify(execFile)(program, args, {
      env: this.env,
      cwd: this.lab?.work ?? this.home,
      maxBuffer: 1 << 26,
    });
    running.child.stdin?.end();
    return (await running).stdout;
  }
}
