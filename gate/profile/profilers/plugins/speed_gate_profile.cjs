// Runs V8's profiler in this process or worker, and saves each recording beside this file.
// Node 20 refuses --cpu-prof in NODE_OPTIONS, and Vitest ends its workers before that flag would save anything.
const fs = require("node:fs");
const { Session } = require("node:inspector");
const { SourceMap } = require("node:module");
const path = require("node:path");
const { fileURLToPath, pathToFileURL } = require("node:url");
const { setFlagsFromString } = require("node:v8");

const session = new Session();
let currentCase = null;
let running = false;

// A session with the process's own inspector answers before `post` returns.
function post(method, parameters) {
  let answer;
  session.post(method, parameters, (_, result) => {
    answer = result;
  });
  return answer;
}

const asUrl = (name) => (path.isAbsolute(name) ? pathToFileURL(name).href : name);

// The address of each script's source map, by the script's id.
function sourceMapAddresses() {
  const addresses = new Map();
  const note = ({ params }) => addresses.set(params.scriptId, params.sourceMapURL);
  session.on("Debugger.scriptParsed", note);
  post("Debugger.enable");
  post("Debugger.disable");
  session.off("Debugger.scriptParsed", note);
  return addresses;
}

function readSourceMap(address, script) {
  try {
    const inline = address.startsWith("data:");
    const base = inline ? script : new URL(address, script);
    const text = inline ? Buffer.from(address.slice(address.indexOf(",") + 1), "base64") : fs.readFileSync(base);
    return { map: new SourceMap(JSON.parse(text)), base };
  } catch {
    return null;
  }
}

// Gives each node the file and the line of its function, as they were before TypeScript or a bundler changed them.
function locate(nodes) {
  const addresses = sourceMapAddresses();
  const maps = new Map();
  for (const node of nodes) {
    const { scriptId, url, lineNumber, columnNumber } = node.callFrame;
    let [source, line] = [asUrl(url), lineNumber];
    if (addresses.get(scriptId) && !url.includes("node_modules")) {
      if (!maps.has(scriptId)) maps.set(scriptId, readSourceMap(addresses.get(scriptId), source));
      const entry = maps.get(scriptId)?.map.findEntry(lineNumber, columnNumber);
      if (entry?.originalSource) {
        [source, line] = [new URL(asUrl(entry.originalSource), maps.get(scriptId).base).href, entry.originalLine];
      }
    }
    node.file = source.startsWith("file:///") ? fileURLToPath(source) : source;
    node.line = line + 1;
  }
}

function start(name) {
  [currentCase, running] = [name, true];
  post("Profiler.start");
}

function stop(keep) {
  const profile = running ? post("Profiler.stop")?.profile : undefined;
  running = false;
  if (!profile || !keep) return;
  try {
    locate(profile.nodes);
    const file = path.join(__dirname, `${process.pid}-${process.hrtime.bigint()}`);
    fs.writeFileSync(file, JSON.stringify({ ...profile, case: currentCase }));
    fs.renameSync(file, `${file}.json`);
  } catch {
    // A recording that cannot be saved must not fail the benchmark.
  }
}

// V8 often lays an inlined function's time on its caller. Node 22 added a second compiler that inlines.
setFlagsFromString("--no-turbo-inlining");
if (Number.parseInt(process.versions.node, 10) >= 22) setFlagsFromString("--no-maglev-inlining");
session.connect();
post("Profiler.enable");
start(null);
process.on("exit", () => stop(true));
// The harness's plug-in sends a name when a case starts, and null when it ends.
process.on("speed-gate:case", (name) => {
  stop(currentCase !== null);
  if (name !== null) start(name);
});
