// For `trace`: the probe. It debugs its own thread: V8 calls the listeners here while the program
// is paused, and goes on when they return. No port is opened.
"use strict";

const { appendFileSync } = require("fs");
const { Session } = require("inspector");
const path = require("path");
const { threadId } = require("worker_threads");
const { errorText, renderer } = require("./probe-rendering.cjs");
const { BUNDLED, Script, isFile } = require("./probe-scripts.cjs");

const FRAMES = 4;
const THROWS = 500; // Past this many, only uncaught errors are looked at.

const request = require("./request.json");
const plan = { ...request.options.probe, root: request.root };
const now = Date.now; // Bound before a test fakes the clock.
const log = path.join(plan.events, `${now()}000000-${process.pid}-${threadId}.jsonl`);
const session = new Session();
const { render, variables, watch } = renderer(post);
const scripts = new Map();
const breakpoints = new Map();
const counts = new Map();
let throws = 0;
let lastThrow;

// On one thread, the answer comes before `post` returns.
function post(method, parameters) {
  let answer;
  session.post(method, parameters, (_, result) => (answer = result));
  return answer ?? {};
}

function write(event, fields) {
  const thread = threadId ? `worker ${threadId}` : "";
  appendFileSync(log, `${JSON.stringify({ event, time: now(), process: process.pid, thread, ...fields })}\n`);
}

// Nothing that goes wrong in the probe may reach the program.
function guarded(action) {
  return (argument) => {
    try {
      action(argument);
    } catch {}
  };
}

function isOwn(file) {
  const inside = file.startsWith(plan.root + path.sep) && !file.startsWith(__dirname);
  return inside && !/node_modules|[\\/]\.next[\\/]/.test(file.slice(plan.root.length));
}

function onScript({ params }) {
  if (!isFile(params.url) && !BUNDLED.test(params.url)) return;
  const isProbed = ([file]) => params.url.endsWith(path.basename(file));
  if (params.url.includes("node_modules") && !plan.points.some(isProbed)) return;
  const script = new Script(params, post);
  const points = plan.points.filter(([file]) => script.files.includes(file));
  if (!points.length && !script.files.some(isOwn)) return;
  // Not before now, or npm's and the test runner's own start-up would be slowed for nothing.
  if (!scripts.size) post("Debugger.setPauseOnExceptions", { state: "all" });
  scripts.set(script.id, script);
  script.probed = points.map(([file, line]) => {
    write("loaded", { file });
    const position = script.positionOf(file, line);
    if (position) breakAt(position, { kind: "line", file, line });
    return position;
  });
  if (plan.calls && (points.length || !plan.points.length)) {
    for (const stop of script.stops(0)) if (stop.type === "return") breakAt(stop, { kind: "call" });
  }
}

// V8 allows one breakpoint at a position, and a line may be a function's return as well.
function breakAt({ scriptId, lineNumber, columnNumber }, purpose) {
  const key = `${scriptId}:${lineNumber}:${columnNumber}`;
  const held = [...breakpoints.values()].find((breakpoint) => breakpoint.key === key);
  if (held) return held.purposes.push(purpose);
  const { breakpointId } = post("Debugger.setBreakpoint", { location: { scriptId, lineNumber, columnNumber } });
  breakpoints.set(breakpointId, { key, purposes: [purpose] });
}

function onPause({ params: { callFrames, hitBreakpoints = [], reason, data } }) {
  if (reason === "exception" || reason === "promiseRejection") return onThrow(callFrames, data);
  const [frame] = callFrames;
  for (const breakpointId of hitBreakpoints) {
    const breakpoint = breakpoints.get(breakpointId);
    breakpoint.purposes = breakpoint.purposes.filter(({ kind, ...place }) =>
      kind === "line" ? onLine(frame, place) : onCall(frame, { return: render(frame.returnValue) }),
    );
    if (!breakpoint.purposes.length) post("Debugger.removeBreakpoint", { breakpointId });
  }
}

// Counts a hit, and says whether it is within the limit.
function counted(kind, place) {
  const key = `${kind} ${place.file}:${place.line}`;
  counts.set(key, (counts.get(key) ?? 0) + 1);
  if (counts.get(key) === plan.limit + 1) write("stopped", { kind, ...place });
  return counts.get(key) <= plan.limit;
}

function snapshot(frame, place) {
  const watched = Object.fromEntries(plan.watches.map((expression) => [expression, watch(frame, expression)]));
  return { ...place, function: frame.functionName || "<anonymous>", values: { ...watched, ...variables(frame) } };
}

// This and `onCall` return whether to go on watching.
function onLine(frame, place) {
  if (plan.when && watch(frame, `!!(${plan.when})`) === "false") return true; // An error in it is a hit.
  if (!counted("line", place)) return false;
  write("line", snapshot(frame, place));
  return true;
}

function onCall(frame, outcome) {
  const script = scripts.get(frame.location.scriptId);
  const place = script?.origin(frame.functionLocation);
  const scope = frame.scopeChain.find(({ type }) => type === "local");
  if (!place || !scope || !frame.functionName) return false;
  const isWanted = plan.points.length ? script.probed.some((at) => at && holds(scope, at)) : isOwn(place.file);
  if (!isWanted || !counted("call", place)) return false;
  const names = script.parameters(frame.functionLocation);
  const values = { ...variables(frame, (name) => names.includes(name) && name), ...outcome };
  write("call", { ...place, function: frame.functionName, values });
  return true;
}

function holds({ startLocation, endLocation }, { lineNumber }) {
  return startLocation.lineNumber <= lineNumber && lineNumber <= endLocation.lineNumber;
}

// A test runner catches what it reports, and V8 takes a module's top level for caught too. So each throw
// is recorded while its frames still exist, and which one was the crash is settled later.
function onThrow(callFrames, thrown) {
  if (++throws === THROWS) post("Debugger.setPauseOnExceptions", { state: "uncaught" });
  const own = callFrames
    .map((frame) => [frame, scripts.get(frame.location.scriptId)?.origin(frame.location)])
    .filter(([, place]) => place && isOwn(place.file));
  if (!own.length) return;
  const error = errorText(thrown);
  if (plan.calls) onCall(own[0][0], { raise: error });
  const site = JSON.stringify(own[0][1]);
  const isRethrow = thrown.subtype === "error" && lastThrow?.stack === thrown.description && lastThrow.site !== site;
  if (isRethrow) return;
  const frames = own.slice(0, FRAMES).map(([frame, place], at) => ({ number: at + 1, ...snapshot(frame, place) }));
  lastThrow = { stack: thrown.description, site, crash: { error, frames } };
  write("crash", { ...lastThrow.crash, fatal: false });
}

function onUncaught(error) {
  const message = String(error?.message ?? error).split("\n")[0];
  if (lastThrow?.crash.error.endsWith(message)) write("crash", { ...lastThrow.crash, fatal: true });
}

// Record each program started and each connection made, since code may run there without a probe.
function recordOtherProcesses() {
  const children = require("child_process");
  const { Socket } = require("net");
  const spawned = (words, env) => write("spawned", { words, injected: JSON.stringify(env).includes(path.basename(__dirname)) });
  const before = (owner, name, record) => {
    const apply = (original, self, values) => (guarded(record)(values), Reflect.apply(original, self, values));
    owner[name] = new Proxy(owner[name], { apply });
  };
  before(children.ChildProcess.prototype, "spawn", ([{ args, envPairs }]) =>
    spawned(args, envPairs.filter((pair) => pair.startsWith("NODE_OPTIONS="))),
  );
  for (const name of ["spawnSync", "execFileSync", "execSync"]) {
    before(children, name, ([program, ...rest]) => {
      const { env = process.env, shell } = rest.find((value) => value && !Array.isArray(value)) ?? {};
      const words = [program, ...(Array.isArray(rest[0]) ? rest[0] : [])];
      spawned(shell || name === "execSync" ? ["sh", "-c", words.join(" ")] : words, env.NODE_OPTIONS ?? "");
    });
  }
  before(Socket.prototype, "connect", () => write("connected"));
}

function install() {
  write("started", { language: "node", program: process.argv[1] ?? "" });
  recordOtherProcesses();
  session.connect();
  session.on("Debugger.scriptParsed", guarded(onScript));
  session.on("Debugger.paused", guarded(onPause));
  process.on("uncaughtExceptionMonitor", guarded(onUncaught));
  post("Debugger.enable");
}

module.exports = { install };
