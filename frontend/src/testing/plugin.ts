import { createHmac, randomUUID } from "node:crypto";
import { createConnection, type Socket } from "node:net";
import { createInterface } from "node:readline";
import type { Intervention } from "@/api/types";

export type Endpoint = { hook_network: string; hook_address: string; hook_secret: string };

type Fields = Record<string, unknown>;
type TurnOptions = { source?: string; job?: string; jobName?: string; model?: string; secondsAgo?: number };
type CallOptions = { seconds?: number; interventions?: Intervention[] };

/** Speaks the hook channel as the Python plugin does. */
export class Plugin {
  private seq = 0;

  private constructor(
    private readonly socket: Socket,
    private readonly lines: AsyncIterator<string>,
    private readonly home: string,
  ) {}

  static async connect({ hook_network, hook_address, hook_secret }: Endpoint, home: string): Promise<Plugin> {
    const [host, port] = hook_address.split(":");
    const socket = hook_network === "unix" ? createConnection(hook_address) : createConnection(Number(port), host);
    const plugin = new Plugin(socket, createInterface(socket)[Symbol.asyncIterator](), home);
    const nonce = randomUUID();
    const greeting = await plugin.exchange({ protocol: 1, nonce });
    const proof = createHmac("sha256", hook_secret).update(`plugin:${nonce}:${greeting.nonce}`).digest("hex");
    plugin.send({ proof, sender: nonce, pid: process.pid });
    return plugin;
  }

  /** Starts a turn. It has a clock of its own, which each step moves on. */
  turn(
    prompt: string,
    { source = "cli", job, jobName, model = "hermes-4-70b", secondsAgo = 120 }: TurnOptions = {},
  ): Turn {
    const turn = new Turn(this, { now: Date.now() / 1000 - secondsAgo }, model);
    turn.tell("turn_start", { text: prompt, source, job, job_name: jobName });
    return turn;
  }

  tell(event: Fields) {
    this.send({ op: "event", seq: ++this.seq, home: this.home, event });
  }

  /** Sends a request that has a reply, such as "before". */
  ask(op: string, fields: Fields = {}): Promise<Fields> {
    return this.exchange({ op, id: 1, home: this.home, ...fields });
  }

  /** Waits until the core has read everything that was sent. */
  async flush() {
    await this.ask("ping");
  }

  close() {
    this.socket.destroy();
  }

  private send(line: Fields) {
    this.socket.write(`${JSON.stringify(line)}\n`);
  }

  private async exchange(line: Fields): Promise<Fields> {
    this.send(line);
    return JSON.parse((await this.lines.next()).value);
  }
}

/** One turn of an agent or a subagent. */
export class Turn {
  readonly session = randomUUID();
  readonly id = randomUUID();
  private request = "";

  constructor(
    private readonly plugin: Plugin,
    private readonly clock: { now: number },
    private readonly model: string,
  ) {}

  tell(kind: string, fields: Fields = {}) {
    const { session, id: turn, request, model } = this;
    this.plugin.tell({ kind, at: this.clock.now, session, turn, request, model, ...fields });
  }

  /** One model call. */
  think({ seconds = 2, tokens = 1200 } = {}): this {
    this.request = randomUUID();
    this.tell("model_start");
    this.clock.now += seconds;
    this.tell("model_end", { usage: { input: tokens, output: 80 } });
    return this;
  }

  /** Starts a tool call and returns the function that ends it. */
  begin(name: string, args: Fields, { seconds = 0.4, interventions }: CallOptions = {}): (result: unknown) => void {
    const call = randomUUID();
    this.tell("tool_start", { call, name, args });
    if (interventions) this.tell("steered", { call, interventions });
    return (result) => {
      this.clock.now += seconds;
      this.tell("tool_end", { call, name, result: JSON.stringify(result) });
    };
  }

  call(name: string, args: Fields, result: unknown, options?: CallOptions): this {
    this.begin(name, args, options)(result);
    return this;
  }

  shell(command: string, output = "", exitCode = 0, options?: CallOptions): this {
    return this.call("terminal", { command }, { output, exit_code: exitCode, error: null }, options);
  }

  edit(path: string): this {
    return this.call("write_file", { path, content: "changed\n" }, { bytes_written: 8 }, { seconds: 0.05 });
  }

  /** Has a subagent do some work, which returns its summary. */
  delegate(goal: string, work: (helper: Turn) => string): this {
    const helper = new Turn(this.plugin, this.clock, this.model);
    this.tell("helper_start", { child: helper.session, text: goal });
    this.tell("helper_end", { child: helper.session, text: work(helper), status: "completed" });
    return this;
  }

  async end(answer: string) {
    this.tell("answer", { text: answer });
    this.tell("turn_end", { status: "completed" });
    await this.plugin.flush();
  }
}
