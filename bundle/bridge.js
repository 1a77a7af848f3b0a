// One long-lived Python process, spoken to in JSON lines. ligui/dsh/bridge.py is the other end.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const MISSING =
  'ligui was not found on this machine. Install Python 3.11 or newer, and in a clone of ligui run "pip install .". ' +
  "If it is installed, set LIGUI_PYTHON to its Python and start dsh again.";
const CRASHED =
  "ligui's Python process ended during this call, so whether it took effect is unknown: look before doing it again. " +
  "The next call starts a new process.";
const WRONG_SETUP = "ligui: ";

export class Bridge {
  #commands;
  #child;
  #waiting = new Map();
  #lastId = 0;

  constructor(folder, python) {
    const serve = ["dsh", "bridge", folder];
    // -P, so that no file in the workspace can stand in for a module.
    const through = (program) => [program, "-P", "-m", "ligui", ...serve];
    const chosen = [process.env.LIGUI_PYTHON, python].filter(Boolean);
    this.#commands = [...chosen.map(through), ["ligui", ...serve], ...["python3", "python"].map(through)];
  }

  /** `ask(reason, signal)` answers the approvals that this request needs. */
  async request(method, params, { signal, ask } = {}) {
    const child = await this.#running();
    signal?.throwIfAborted();
    const id = ++this.#lastId;
    const cancel = () => send(child, { cancel: id });
    signal?.addEventListener("abort", cancel);
    try {
      return await new Promise((resolve, reject) => {
        this.#waiting.set(id, { resolve, reject, ask });
        send(child, { id, method, params });
      });
    } finally {
      signal?.removeEventListener("abort", cancel);
      this.#waiting.get(id).card?.abort();
      this.#waiting.delete(id);
    }
  }

  /** A process that is not running holds nothing, and need not be told. */
  async tell(method, params) {
    if (this.#child) await this.request(method, params).catch(() => {});
  }

  async close() {
    const child = await this.#child?.catch(() => {});
    child?.stdin.end();
    await child?.ended;
  }

  #running() {
    this.#child ??= this.#find().catch((error) => {
      this.#child = undefined;
      throw error;
    });
    return this.#child;
  }

  async #find() {
    let firstFailure = "";
    for (const command of this.#commands) {
      const { child, complaint } = await this.#start(command);
      if (child) return child;
      if (complaint.startsWith(WRONG_SETUP)) throw new Error(complaint);
      if (complaint) firstFailure ||= ` ${command[0]} said: ${complaint}`;
    }
    throw new Error(MISSING + firstFailure);
  }

  #start([program, ...args]) {
    return new Promise((settle) => {
      const child = spawn(program, args, { windowsHide: true });
      let complaint = "";
      child.stdin.on("error", () => {}); // Its exit says more.
      child.on("error", () => settle({ complaint }));
      child.on("close", () => settle({ complaint }));
      createInterface(child.stderr).on("line", (line) => {
        if (child.ended) console.error(line);
        else complaint = line;
      });
      createInterface(child.stdout).on("line", (line) => {
        if (child.ended) this.#receive(child, line).catch(() => {}); // A crash may cut its last line short.
        else if (line === "ready") {
          child.ended = new Promise((ended) => child.on("exit", () => ended(this.#lost())));
          settle({ child });
        }
      });
    });
  }

  async #receive(child, line) {
    const message = JSON.parse(line);
    const waiting = this.#waiting.get(message.id);
    if (!waiting) return;
    if ("result" in message) waiting.resolve(message.result);
    else if ("error" in message) waiting.reject(new Error(message.error));
    else if ("withdraw" in message) waiting.card?.abort();
    else {
      waiting.card = new AbortController();
      const outcome = await waiting.ask(message.reason, waiting.card.signal).catch(() => "unavailable");
      send(child, { answer: message.ask, outcome });
    }
  }

  #lost() {
    this.#child = undefined;
    for (const { reject } of this.#waiting.values()) reject(new Error(CRASHED));
  }
}

function send(child, message) {
  child.stdin.write(`${JSON.stringify(message)}\n`);
}
