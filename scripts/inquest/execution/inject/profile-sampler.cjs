// A worker that drives V8's profilers on the main thread, so that rows are written while that one is busy.
// No port is opened. `instruments/profile/rows.py` describes the rows.
"use strict";

const { appendFileSync, readFileSync, statSync } = require("fs");
const { Session } = require("inspector");
const path = require("path");
const { parentPort, workerData } = require("worker_threads");
const { BUNDLED, Script, isFile } = require("./probe-scripts.cjs");

const [STARTED, FINISHED] = [0, 1];
const MOST_FRAMES = 100;
const BYTES_A_SAMPLE = 8192;
const SLICES = 32;
const SEARCH = /\.(?:includes|indexOf|lastIndexOf)\(/;
const V8_STATES = ["(root)", "(program)", "(garbage collector)"];

const { folder, memory, flags, pid } = workerData;
const file = path.join(folder, `${pid}-${Date.now()}.node`);
const session = new Session();
const scripts = new Map();
let asked = 0;

const post = (method, parameters) =>
  new Promise((resolve, reject) => session.post(method, parameters, (error, result) => (error ? reject(error) : resolve(result))));

// Of the libraries' frames, Inquest needs only those that the project calls. The rest would be most of the file.
function shortened([stack, amount]) {
  const isOwn = (at) => path.isAbsolute(stack[at]?.[0] ?? "") && !stack[at][0].includes("node_modules");
  const isLoader = ([name]) => name.startsWith("node:internal/modules/");
  return [stack.filter((frame, at) => isOwn(at) || isOwn(at + 1) || isLoader(frame)), amount];
}

function append({ amounts, idle = [], ...rest }) {
  const row = { ...rest, amounts: amounts.map(shortened), idle: idle.map(shortened), time: Date.now() / 1000, asked };
  appendFileSync(file, `${JSON.stringify(row)}\n`);
}

// Asking the debugger for source maps would slow the program, so only those named in a file are followed.
function scriptAt(url) {
  if (!scripts.has(url)) {
    let lines = [];
    try {
      if (!url.includes("node_modules")) lines = readFileSync(new Script({ url }).file, "utf8").split("\n");
    } catch {}
    const sourceMapURL = lines.slice(-3).map((line) => /^\/\/# sourceMappingURL=(\S+)/.exec(line)?.[1]).find(Boolean);
    scripts.set(url, Object.assign(new Script({ url, sourceMapURL }), { lines }));
  }
  return scripts.get(url);
}

// A sample in a built-in that has no frame, such as `includes`, loses the function that called it, and lands
// on the line that calls that function, or on the one before. This gives that function back, going by the text.
const callees = new Map();
function lostCallee({ url, lineNumber, columnNumber }, children, line) {
  const key = `${url}:${lineNumber}:${columnNumber}`;
  const known = callees.get(key) ?? callees.set(key, new Map()).get(key);
  for (const child of children) if (isFile(child.callFrame.url)) known.set(child.callFrame.functionName, child);
  const [text = "", ...later] = isFile(url) ? scriptAt(url).lines.slice(line - 1, line + 3) : [];
  if (SEARCH.test(text)) return undefined;
  const calledIn = (one = "") => {
    if (one.length > 300 || /\b(?:for|while)\b/.test(one)) return [];
    // A compiler writes a call of an import as `(0, module.name)(` or `(0, module["name"])(`.
    const names = [...one.matchAll(/([\w$]+)(?:(?:"\])?\))?\(/g)].map(([, name]) => name);
    return names.flatMap((name) => known.get(name) ?? []).sort((a, b) => b.hitCount - a.hitCount);
  };
  const searches = ({ callFrame: at }) => scriptAt(at.url).lines.slice(at.lineNumber, at.lineNumber + 30).some((one) => SEARCH.test(one));
  return calledIn(text)[0] ?? calledIn(later.find((one) => one.trim())).find(searches);
}

const frames = new Map();
function frameOf(callFrame, line) {
  const key = `${callFrame.scriptId}:${callFrame.lineNumber}:${callFrame.columnNumber}:${callFrame.functionName}:${line}`;
  return frames.get(key) ?? frames.set(key, sourceFrame(callFrame, line)).get(key);
}

// [file, line, function]. `line` counts from 1, and without it the function's own first line is given.
function sourceFrame({ url, functionName, lineNumber, columnNumber }, line) {
  const name = functionName || (lineNumber || columnNumber ? "<anonymous>" : "<module>");
  if (BUNDLED.test(url)) return [scriptAt(url).file, null, name];
  if (!isFile(url)) return [url, null, name];
  const script = scriptAt(url);
  const isInside = line !== undefined && line !== lineNumber + 1;
  const origin = script.origin(isInside ? { lineNumber: line - 1, columnNumber: 0 } : { lineNumber, columnNumber });
  return origin ? [origin.file, Math.max(origin.line, 1), name] : [script.file, null, name];
}

// Calls `visit` with each node of a profile's tree and its callers' frames, innermost first.
function walk(root, childrenOf, visit) {
  for (const pending = [[root, []]]; pending.length; ) {
    const [node, callers] = pending.pop();
    visit(node, callers);
    const stack = node === root ? [] : [frameOf(node.callFrame), ...callers.slice(0, MOST_FRAMES)];
    for (const child of childrenOf(node)) pending.push([child, stack]);
  }
}

const time = {
  pause: (cost) => Math.max(100, 10 * cost),
  async start() {
    await post("Profiler.enable");
    await post("Profiler.start");
  },
  async write(isLast) {
    const { profile } = await post("Profiler.stop");
    const restarted = isLast || post("Profiler.start");
    const nodes = new Map(profile.nodes.map((node) => [node.id, node]));
    const hits = profile.nodes.reduce((sum, node) => sum + node.hitCount, 0);
    const seconds = (profile.endTime - profile.startTime) / 1e6 / (hits || 1);
    const [amounts, idle] = [[], []];
    const childrenOf = (node) => (node.children ?? []).map((id) => nodes.get(id));
    walk(profile.nodes[0], childrenOf, (node, callers) => {
      const { callFrame, hitCount, positionTicks } = node;
      if (!hitCount || V8_STATES.includes(callFrame.functionName)) return;
      const isIdle = callFrame.functionName === "(idle)" || callFrame.url === "node:internal/child_process";
      for (const { line, ticks } of positionTicks ?? [{ ticks: hitCount }]) {
        const lost = lostCallee(callFrame, childrenOf(node), line);
        const inner = lost ? [frameOf(lost.callFrame)] : [];
        (isIdle ? idle : amounts).push([[...inner, frameOf(callFrame, line), ...callers], ticks * seconds]);
      }
    });
    append({ amounts, idle });
    await restarted;
  },
};

const heap = {
  last: { sizes: new Map(), ordinal: 0, clock: performance.now() },
  paused: 0,
  pause: (cost) => Math.max(20, 2 * cost),
  async start() {
    await post("HeapProfiler.enable");
    await post("HeapProfiler.startSampling", { samplingInterval: BYTES_A_SAMPLE });
  },
  // V8 collects the garbage first. It also numbers its samples, which tells in what order the stacks grew
  // since the last row. That is written as rows in between.
  async write() {
    const began = performance.now();
    const { profile } = await post("HeapProfiler.getSamplingProfile");
    const [stacks, keys, sizes] = [new Map(), new Map(), new Map()];
    walk(profile.head, (node) => node.children, ({ id, callFrame, selfSize }, callers) => {
      if (!selfSize) return;
      const [stack] = shortened([[frameOf(callFrame), ...callers]]);
      const key = stack.join();
      stacks.set(key, stack);
      keys.set(id, key);
      sizes.set(key, (sizes.get(key) ?? 0) + selfSize);
    });
    const before = this.last;
    const fresh = profile.samples.filter(({ ordinal, nodeId }) => ordinal > before.ordinal && keys.has(nodeId));
    fresh.sort((a, b) => b.ordinal - a.ordinal);
    const now = { sizes, ordinal: fresh[0]?.ordinal ?? before.ordinal, clock: began - this.paused };
    const [rows, left] = [[], new Map(sizes)];
    for (let slice = SLICES, at = 0; slice > 0; slice -= 1) {
      const between = (name) => before[name] + ((now[name] - before[name]) * slice) / SLICES;
      for (; fresh[at]?.ordinal > between("ordinal"); at += 1) {
        const key = keys.get(fresh[at].nodeId);
        left.set(key, Math.max(left.get(key) - fresh[at].size, Math.min(before.sizes.get(key) ?? 0, sizes.get(key))));
      }
      rows.unshift([between("clock") / 1000, [...left.values()]]);
    }
    const amounts = [...sizes].map(([key, size]) => [stacks.get(key), size]);
    append({ clock: now.clock / 1000, amounts, earlier: rows.slice(0, -1) });
    this.last = now;
    this.paused += performance.now() - began;
  },
};

function raise(flag) {
  Atomics.store(flags, flag, 1);
  Atomics.notify(flags, flag);
}

async function sample(source) {
  let isLast = false;
  parentPort.on("message", () => (isLast = true));
  session.connectToMainThread();
  await source.start();
  append({ clock: heap.last.clock / 1000, amounts: [] });
  raise(STARTED);
  for (let due = performance.now() + source.pause(0), wasLast = false; !wasLast; ) {
    await new Promise((resolve) => setTimeout(resolve, 5));
    const [began, { size }] = [performance.now(), statSync(path.join(folder, "asked"))];
    if (!isLast && size === asked && began < due) continue;
    [asked, wasLast] = [size, isLast];
    await source.write(wasLast);
    // A main thread that was blocked answers late, which says nothing of the cost.
    due = performance.now() + source.pause(Math.min(performance.now() - began, 1000));
  }
}

sample(memory ? heap : time)
  .catch(() => {})
  .finally(() => {
    session.disconnect();
    raise(STARTED);
    raise(FINISHED);
  });
