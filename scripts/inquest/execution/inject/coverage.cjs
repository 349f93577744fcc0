// Records the lines and branches that each test runs, from V8's own coverage, through source maps.
"use strict";

const { existsSync, openSync, readFileSync, writeSync } = require("fs");
const { Session } = require("inspector");
const { SourceMap } = require("module");
const path = require("path");
const { fileURLToPath } = require("url");
const { threadId } = require("worker_threads");

const { stringify } = JSON;
const NOT_CODE = /^(?:[\s{}()[\];,]*$|\/\/|\/\*|\*)/;

// Returns a function to call with each test's id as it starts, and with "" as it ends.
function observer(root, folder) {
  const session = new Session();
  session.connect();
  const ask = (method, parameters) => {
    let answer;
    session.post(method, parameters, (_, result) => (answer = result));
    return answer;
  };
  ask("Debugger.enable");
  ask("Debugger.setSkipAllPauses", { skip: true });
  ask("Profiler.enable");
  ask("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
  const descriptor = openSync(path.join(folder, `node-${process.pid}-${threadId}.jsonl`), "a");
  const send = (record) => writeSync(descriptor, stringify(record) + "\n");
  const scripts = new Map();
  let current = "";

  function scriptFor({ scriptId, url }) {
    if (!scripts.has(scriptId)) {
      const file = fileOf(url);
      const source = isOwn(file, root) && (ask("Debugger.getScriptSource", { scriptId }) || {}).scriptSource;
      scripts.set(scriptId, source && new Script(file, source, root, send));
    }
    return scripts.get(scriptId);
  }

  function turnTo(test) {
    if (test === current) return;
    // Taking the counts also sets them to zero.
    const { result } = ask("Profiler.takePreciseCoverage");
    if (current) {
      const marks = {};
      for (const counted of result) if (scriptFor(counted)) scriptFor(counted).mark(counted.functions, marks);
      send({ test: current, marks });
    }
    current = test;
  }

  process.on("exit", () => turnTo(""));
  return turnTo;
}

function fileOf(url) {
  try {
    return url.startsWith("file:") ? fileURLToPath(url) : url;
  } catch {
    return "";
  }
}

const isOwn = (file, root) => file.startsWith(root + path.sep) && !/[\\/]node_modules[\\/]/.test(file.slice(root.length));

class Script {
  constructor(file, source, root, send) {
    Object.assign(this, { file, root, send, described: new Set(), starts: [], code: [] });
    this.findMap(source);
    let offset = 0;
    for (const text of source.split("\n")) {
      this.starts.push(offset);
      if (!NOT_CODE.test(text.trim().slice(0, 200))) this.code.push(offset + text.search(/\S/));
      offset += text.length + 1;
    }
    this.length = source.length;
  }

  findMap(source) {
    const at = source.lastIndexOf("//# sourceMappingURL=");
    const url = at < 0 ? "" : source.slice(at + 21).split(/\s/, 1)[0];
    const isInline = url.startsWith("data:");
    const mapFile = isInline ? this.file : path.resolve(path.dirname(this.file), url);
    try {
      const payload = JSON.parse(isInline ? Buffer.from(url.split(",")[1], "base64") : readFileSync(mapFile));
      this.map = new SourceMap(payload);
      this.base = path.resolve(path.dirname(mapFile), fileOf(payload.sourceRoot || ""));
    } catch {
      this.map = undefined; // There is none, so the script is its own source.
    }
  }

  // The file and line that an offset came from, or undefined for code that a compiler made up.
  place(offset) {
    const row = lastAtMost(this.starts, offset);
    if (!this.map) return { file: this.fromRoot(this.file), line: row + 1 };
    const entry = this.map.findEntry(row, offset - this.starts[row]);
    if (entry.generatedLine !== row || !entry.originalSource) return undefined;
    this.sources = this.sources || new Map();
    if (!this.sources.has(entry.originalSource)) {
      const named = fileOf(entry.originalSource);
      const file = [path.resolve(this.base, named), path.join(this.root, named)].find(existsSync);
      this.sources.set(entry.originalSource, file && isOwn(file, this.root) && this.fromRoot(file));
    }
    const file = this.sources.get(entry.originalSource);
    return file ? { file, line: entry.originalLine + 1 } : undefined;
  }

  fromRoot(file) {
    return path.relative(this.root, file).split(path.sep).join("/");
  }

  // Ranges come outermost first, so each one overrules those around it. A block not taken is a branch.
  mark(functions, marks) {
    const ran = new Set();
    const found = new Map();
    const add = (offset, branch) => {
      const place = this.place(offset);
      if (place) found.set(`${place.file}:${place.line}:${branch}`, { ...place, branch });
    };
    for (const { functionName, ranges } of functions) {
      this.describe(functionName, ranges[0]);
      ranges.forEach((range, index) => {
        for (const offset of this.within(range)) range.count ? ran.add(offset) : ran.delete(offset);
        if (!index && range.count && functionName) add(range.startOffset, 0);
        // A block that was passed over starts on the line that closes the one before, which says nothing.
        const statement = () => this.code[Math.max(0, lastAtMost(this.code, range.startOffset))];
        if (index && !range.count) add(statement(), range.startOffset);
      });
    }
    for (const offset of ran) add(offset, 0);
    for (const { file, line, branch } of found.values()) (marks[file] = marks[file] || []).push([line, branch]);
  }

  // The line that declares a function runs with the code around it, and is left to the function.
  within({ startOffset, endOffset }) {
    const first = lastAtMost(this.code, startOffset - 1) + 1;
    return this.code.slice(first, lastAtMost(this.code, endOffset - 1) + 1);
  }

  // A callback with no name belongs to the function around it.
  describe(name, range) {
    if (!name || this.described.has(range.startOffset)) return;
    this.described.add(range.startOffset);
    const places = [range.startOffset, ...this.within(range), range.endOffset - 1].map((at) => this.place(at));
    const known = places.filter(Boolean);
    if (known.length) this.send({ file: known[0].file, functions: [[name, known[0].line, known.pop().line]] });
  }
}

function lastAtMost(sorted, value) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

module.exports = { observer };
