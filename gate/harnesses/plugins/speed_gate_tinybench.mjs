// Makes tinybench, and so Vitest, wait between its samples. gate/measure/methods/waiting.py describes the messages.
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";

const TURN_MILLISECONDS = 3;
const folder = process.env.SPEED_GATE_TURNS;
// A benchmark may replace the clock, as fake timers do.
const now = performance.now.bind(performance);
const takesTurns = Boolean(folder) && fs.existsSync(path.join(folder, "ask"));
const reply = Buffer.alloc(1);
const patched = new WeakSet();
let pipes;
let current;
let turnEnds = 0;

function wait(message) {
  if (!takesTurns) return;
  pipes ??= {
    ask: fs.openSync(path.join(folder, "ask"), "w"),
    go: fs.openSync(path.join(folder, "go"), "r"),
    thread: fs.existsSync("/proc/thread-self") ? Number(path.basename(fs.readlinkSync("/proc/thread-self"))) : 0,
  };
  fs.writeSync(pipes.ask, `${JSON.stringify({ ...message, thread: pipes.thread })}\n`);
  if (fs.readSync(pipes.go, reply) === 0) process.exit(1); // The gate is gone.
  turnEnds = now() + TURN_MILLISECONDS;
}

// A task calls these hooks around its warm-up, and again around its samples.
function withWaits(name, options = {}) {
  if (patched.has(options)) return options;
  const { beforeAll, beforeEach, afterAll } = options;
  const waiting = {
    ...options,
    beforeAll(...given) {
      // A program that a benchmark starts is part of what is timed, so it must not load this file.
      process.env.NODE_OPTIONS = (process.env.NODE_OPTIONS ?? "").replace(`--import=${import.meta.url}`, "");
      if (current !== undefined) wait({});
      current = name;
      wait({ name });
      process.emit("speed-gate:case", name); // A profiler listens for the start and the end of each case.
      return beforeAll?.apply(this, given);
    },
    beforeEach(...given) {
      if (now() >= turnEnds) wait({ name });
      return beforeEach?.apply(this, given);
    },
    afterAll(...given) {
      process.emit("speed-gate:case", null);
      current = undefined;
      wait({});
      return afterAll?.apply(this, given);
    },
  };
  patched.add(waiting);
  return waiting;
}

function patch({ Bench, Task }) {
  const add = Bench.prototype.add;
  Bench.prototype.add = function (name, fn, options) {
    return add.call(this, name, fn, withWaits(name, options));
  };
  // Up to version 4, Vitest makes its tasks by itself.
  for (const method of ["warmup", "run"]) {
    const original = Task.prototype[method];
    Task.prototype[method] = function (...given) {
      if (this.opts) this.opts = withWaits(this.name, this.opts);
      return original.apply(this, given);
    };
  }
}

function packageFolder(name, from) {
  const candidate = path.join(from, "node_modules", name);
  if (fs.existsSync(candidate)) return fs.realpathSync(candidate);
  return from === path.dirname(from) ? undefined : packageFolder(name, path.dirname(from));
}

if (folder) {
  // The project's own copy, and Vitest's, which may be another.
  const users = [process.cwd(), packageFolder("vitest", process.cwd())].filter(Boolean);
  for (const copy of new Set(users.map((user) => packageFolder("tinybench", user)).filter(Boolean))) {
    const entry = path.join(copy, "dist", "index.js");
    if (fs.existsSync(entry)) patch(await import(pathToFileURL(entry)));
  }
}
