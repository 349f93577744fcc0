// What a step did: when the page has settled, how its outline changed, and which of the project's code ran.
"use strict";

const { setTimeout: sleep } = require("timers/promises");
const { within } = require("../../../execution/inject/page-watcher.cjs");

const LONGEST_WAIT = 10_000;
const MOST_FUNCTIONS = 8;
const LASTING = ["eventsource", "websocket", "media", "ping"];

// The requests of a context: those under way, and the answers so far.
class Traffic {
  constructor(context) {
    this.pending = new Set();
    this.slow = new Set();
    this.answers = [];
    this.made = 0;
    context.on("request", (request) => {
      if (LASTING.includes(request.resourceType())) return;
      this.made += 1;
      this.pending.add(request);
    });
    context.on("response", (response) => {
      const request = response.request();
      this.slow.delete(request);
      this.answers.push({ method: request.method(), url: response.url(), status: response.status(), type: request.resourceType() });
      // The browser never finishes a request whose body the page doesn't read.
      if (request.resourceType() === "fetch") setTimeout(() => this.pending.delete(request), 50);
    });
    for (const name of ["requestfinished", "requestfailed"]) context.on(name, (request) => this.forget(request));
  }

  forget(request) {
    this.pending.delete(request);
    this.slow.delete(request);
  }

  get unanswered() {
    return [...this.pending, ...this.slow];
  }

  // Wait for the requests that are under way now, and say whether any of them ended.
  // A development server may be compiling a route, and that is no bug in the page.
  async waitForAnswers() {
    const asked = this.unanswered;
    const left = () => this.unanswered.filter((request) => asked.includes(request)).length;
    for (const deadline = Date.now() + 2 * LONGEST_WAIT; left() && Date.now() < deadline; ) await sleep(50);
    return left() < asked.length;
  }

  // Wait until no request is under way and the page has had a moment with nothing to do.
  // A request that outlasts the limit, as a long poll does, is not waited for again.
  async settle(page) {
    // After a click, Chromium may begin no idle period until it is asked for another frame.
    const idle = () =>
      new Promise((resolve) => {
        const frames = setInterval(() => requestAnimationFrame(() => {}), 10);
        requestIdleCallback(() => resolve(clearInterval(frames)), { timeout: 2000 });
      });
    for (const deadline = Date.now() + LONGEST_WAIT; Date.now() < deadline && !page.isClosed(); ) {
      const { made } = this;
      const wasIdle = !this.pending.size && (await within(LONGEST_WAIT, page.evaluate(idle).then(() => true, () => false)));
      if (wasIdle && made === this.made) return;
      await sleep(10);
    }
    for (const request of this.pending) this.slow.add(request);
    this.pending.clear();
  }
}

// The page as a screen reader gets it, a line for each thing.
async function outline(page) {
  const text = await page.locator("body").ariaSnapshot({ timeout: 5000 }).catch(() => "");
  const lines = text.split("\n").map((line) => line.replace(/^\s*- /, "").replace(/:$/, ""));
  return lines.filter((line) => line && !line.startsWith("/"));
}

// The lines that went and those that came, marked `-` and `+`.
function difference(before, after) {
  const missing = (lines, others) => {
    const left = [...others];
    return lines.filter((line) => !left.includes(line) || !left.splice(left.indexOf(line), 1));
  };
  const lines = [...missing(before, after).map((line) => `- ${line}`), ...missing(after, before).map((line) => `+ ${line}`)];
  return lines.length || before.join() === after.join() ? lines : ["the same things in another order"];
}

const startCoverage = ({ post }) =>
  Promise.all([post("Profiler.enable"), post("Profiler.startPreciseCoverage", { callCount: true, detailed: true })]);

// The counts since the last call.
const takeCoverage = async ({ post }) => (await post("Profiler.takePreciseCoverage")).result ?? [];

// The project's functions among the counts, as {file, line, function, skipped}. `skipped` are ranges of lines.
async function functionsRun(coverage, { scripts }) {
  const found = [];
  for (const { scriptId, functions } of coverage) {
    const script = scripts.get(scriptId);
    const called = functions.filter(({ ranges }) => ranges[0].count);
    if (!script || !called.length) continue;
    await script.load();
    if (!script.map && !script.home) continue;
    const source = await script.text();
    for (const { functionName, ranges: [whole, ...blocks] } of called) {
      const start = await script.positionAt(whole.startOffset);
      const place = script.origin(start);
      if (!place) continue;
      const skipped = [];
      for (const { startOffset, endOffset } of blocks.filter(({ count }) => !count)) {
        const text = source.slice(startOffset, endOffset);
        const offsets = [text.search(/[^\s;{}]/), text.search(/[^\s;{}][\s;{}]*$/)];
        const ends = await Promise.all(offsets.map((offset) => script.positionAt(startOffset + offset)));
        const [first, last] = ends.map((position) => script.origin(position));
        if (offsets[0] >= 0 && first?.file === place.file) skipped.push([first.line, Math.max(first.line, last?.line ?? 0)]);
      }
      found.push({ ...place, function: (await script.functionName(functionName, start)) || "<anonymous>", skipped });
      if (found.length === MOST_FUNCTIONS) return found;
    }
  }
  return found;
}

module.exports = { Traffic, difference, functionsRun, outline, startCoverage, takeCoverage };
