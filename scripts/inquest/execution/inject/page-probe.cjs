// Logpoints in a page. Each script is held before it runs until its breakpoints are set, or top-level code
// would be missed.
"use strict";

const { asyncRenderer } = require("./probe-rendering.cjs");

// A condition that was false this often, with V8 refusing side effects, is left to the page, which is far quicker.
const SAFE_MISSES = 10;

// The expression, for code in which its variables may have shorter names.
function inScope(expression, names) {
  const words = new Set(expression.match(/(?<![\w$]|[^.]\.)[\w$]+/g));
  const used = new Map();
  for (const [short, name] of names) if (short !== name && words.has(name) && !used.has(name)) used.set(name, short);
  return used.size ? `((${[...used.keys()]}) => (${expression}))(${[...used.values()]})` : expression;
}

class PageProbe {
  // `counts` are the hits of each line, which the pages of one run share.
  constructor(post, plan, log, counts) {
    Object.assign(this, { post, plan, log, counts, ...asyncRenderer(post) });
    this.breakpoints = new Map();
    this.pending = new Set();
  }

  start() {
    return this.post("Debugger.setInstrumentationBreakpoint", { instrumentation: "beforeScriptExecution" });
  }

  onScript(script) {
    if (script.isLibrary) return;
    const work = this.breakIn(script).catch(() => {}).finally(() => this.pending.delete(work));
    this.pending.add(work);
  }

  async breakIn(script) {
    await script.load();
    for (const [file, line] of this.plan.points.filter(([file]) => script.holds(file))) {
      this.log.write("loaded", { file });
      const location = await script.positionOf(file, line);
      if (location) await this.breakAt({ script, location, file, line, misses: 0 });
    }
  }

  async breakAt(point, condition) {
    const { scriptId, lineNumber, columnNumber } = point.location;
    const location = { scriptId, lineNumber, columnNumber };
    const { breakpointId } = await this.post("Debugger.setBreakpoint", { location, condition });
    if (breakpointId) this.breakpoints.set(breakpointId, point);
  }

  // Every pause is resumed, a stray `debugger` statement's too.
  async onPause({ callFrames: [frame], hitBreakpoints = [] }) {
    try {
      await Promise.all(this.pending);
      for (const id of hitBreakpoints) if (this.breakpoints.has(id)) await this.onLine(frame, id);
    } catch {}
    await this.post("Debugger.resume");
  }

  async onLine(frame, breakpointId) {
    const point = this.breakpoints.get(breakpointId);
    const { script, file, line } = point;
    const { when, watches, limit } = this.plan;
    const remove = () => this.post("Debugger.removeBreakpoint", { breakpointId });
    point.scopes ??= await Promise.all(frame.scopeChain.map((scope) => script.sourceNames(scope)));
    const names = new Map();
    for (const scope of point.scopes) for (const [short, name] of scope) if (!names.has(short)) names.set(short, name);
    if (when && (await this.watch(frame, `!!(${inScope(when, names)})`)) === "false") {
      if (++point.misses !== SAFE_MISSES) return;
      await remove();
      return this.breakAt(point, `(() => { try { return ${inScope(when, names)}; } catch { return true; } })()`);
    }
    const count = (this.counts.get(`${file}:${line}`) ?? 0) + 1;
    this.counts.set(`${file}:${line}`, count);
    if (count > limit) return this.log.write("stopped", { kind: "line", file, line }), remove();
    const values = {};
    for (const expression of watches) values[expression] = await this.watch(frame, inScope(expression, names));
    const shownAs = (name, scope) => point.scopes[frame.scopeChain.indexOf(scope)]?.get(name) ?? name;
    Object.assign(values, await this.variables(frame, shownAs));
    const name = await script.functionName(frame.functionName, frame.functionLocation ?? frame.location);
    this.log.write("line", { file, line, function: name || "<anonymous>", values, thread: "" });
  }
}

module.exports = { PageProbe };
