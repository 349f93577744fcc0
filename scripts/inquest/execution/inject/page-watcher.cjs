// Watches the pages of one Playwright context over the DevTools protocol, and logs their errors and failed
// requests at the project's lines. `browse` and the project's own tests both use it.
"use strict";

const { PageProbe } = require("./page-probe.cjs");
const { SECRET_NAME } = require("./page-log.cjs");
const { PageScript, ProjectFiles, isRemote } = require("./page-scripts.cjs");

const MOST_EVENTS = 200; // Of each kind.
const FRAMES = 3;
const MOST_HITS = 100; // A hit in a page takes tens of milliseconds.
const SAVE_MS = 3000;
const WORLD = "inquest";
// Runs apart from the page's own scripts. A field stays a password's when the page lets the user see it.
const PASSWORD_LISTENER = `{
  const fields = new WeakMap();
  const report = (event) => {
    const [field] = event.composedPath();
    if (field.type === "password" && !fields.has(field)) fields.set(field, Math.random());
    if (event.type === "input" && fields.has(field)) inquestTyped(JSON.stringify([fields.get(field), field.value]));
  };
  for (const type of ["focusin", "input"]) addEventListener(type, report, true);
}`;

const counts = new Map();
let files;

const within = (milliseconds, promise) =>
  Promise.race([promise, new Promise((resolve) => setTimeout(resolve, milliseconds).unref())]);

// The frames in an error's text, which are where it was made.
function framesIn(stack = "") {
  return [...stack.matchAll(/^\s+at (?:.*? \()?([a-z-]+:\/\/.*?):(\d+):(\d+)\)?$/gm)].map(([, url, line, column]) => ({
    url,
    lineNumber: line - 1,
    columnNumber: column - 1,
  }));
}

function textOf({ type, subtype, value, description, preview }) {
  if (subtype === "error") return description.split(/\n\s+at /)[0];
  if (type !== "object" || !preview) return String(description ?? value);
  return `{${preview.properties.map(({ name, value }) => `${name}: ${value}`).join(", ")}}`;
}

function consoleText([first = "", ...rest]) {
  const filled = first.replace(/%[sdifoOc]/g, (mark) => (rest.length ? [rest.shift()].filter(() => mark !== "%c").join() : mark));
  return [filled, ...rest].join(" ").trim();
}

class Watcher {
  constructor(context, plan, log) {
    Object.assign(this, { context, log, plan: { ...plan, limit: plan.pageLimit ?? Math.min(plan.limit, MOST_HITS) } });
    files ??= new ProjectFiles(plan.root);
    this.pages = new Map();
    this.work = new Set();
    this.told = new Set();
    this.callers = new Map();
    this.seen = { uncaught: 0, console: 0, request: 0 };
    this.thrown = [];
    this.reported = [];
    this.step = 0; // `browse` sets it, so that each event names the step that it followed.
    log.write("started", { language: "browser", program: "" });
    context.on("page", (page) => this.track(this.attach(page)));
    context.on("weberror", (error) => this.thrown.length < MOST_EVENTS && this.thrown.push([error.error(), this.step]));
    context.on("request", (request) => this.learnHeaders(request.headers()));
    context.on("response", (response) => response.status() >= 400 && this.onFailure(response.request(), response));
    context.on("requestfailed", (request) => this.onFailure(request));
  }

  track(promise) {
    const work = promise.catch(() => {}).finally(() => this.work.delete(work));
    this.work.add(work);
  }

  tell(event, fields) {
    const key = JSON.stringify(fields);
    if (!this.told.has(key)) this.log.write(event, fields);
    this.told.add(key);
  }

  // Resolves to the page's {post, scripts} once it is watched.
  attach(page) {
    if (!this.pages.has(page)) this.pages.set(page, this.connect(page));
    return this.pages.get(page);
  }

  async connect(page) {
    const session = await this.context.newCDPSession(page);
    const post = (method, parameters) => session.send(method, parameters).catch(() => ({}));
    const gap = (why) => this.tell("unwatched", { why });
    const host = (url) => /^\w+:\/\/[^/]*/.exec(url)?.[0];
    const services = {
      post,
      files,
      gap,
      maps: require(this.plan.maps),
      stale: (file) => this.tell("stale", { file }),
      isOwnSite: (url) => !isRemote(url) || host(url) === host(page.url()),
      fetch: async (url) => {
        const response = await fetch(url, { redirect: "error", signal: AbortSignal.timeout(20_000) });
        return response.ok ? response.text() : "";
      },
    };
    const scripts = new Map();
    const probe = this.plan.points.length ? new PageProbe(post, this.plan, this.log, counts) : null;
    if (probe && page.url() !== "about:blank") gap("a new tab was watched only after it had begun to load");
    page.on("worker", () => gap("a worker was not watched"));
    page.on("framenavigated", (frame) => {
      if (host(frame.url()) && host(frame.url()) !== host(page.url())) gap("a frame of another site was not watched");
    });
    session.on("Debugger.scriptParsed", (parsed) => {
      if (!parsed.url) return;
      scripts.set(parsed.scriptId, new PageScript(parsed, services));
      probe?.onScript(scripts.get(parsed.scriptId));
    });
    session.on("Debugger.paused", (pause) => (probe ? probe.onPause(pause) : post("Debugger.resume")));
    session.on("Runtime.bindingCalled", ({ name, payload }) => name === "inquestTyped" && this.log.addTyped(...JSON.parse(payload)));
    session.on("Runtime.exceptionThrown", ({ exceptionDetails: details }) => {
      const { exception, text, stackTrace } = details;
      const frames = [...framesIn(exception?.description), ...(stackTrace?.callFrames ?? []), details];
      this.reported.push(exception?.description ?? String(exception?.value));
      this.onError("uncaught", exception ? textOf(exception) : text, frames, scripts);
    });
    session.on("Runtime.consoleAPICalled", ({ type, args, stackTrace }) => {
      if (type !== "error" && type !== "assert") return;
      const made = framesIn(args.find(({ subtype }) => subtype === "error")?.description);
      this.onError("console", consoleText(args.map(textOf)), [...made, ...(stackTrace?.callFrames ?? [])], scripts);
    });
    // The browser's own complaints, such as a blocked script. Failed requests are told apart from these.
    session.on("Log.entryAdded", ({ entry: { level, source, text, stackTrace } }) => {
      if (level === "error" && source !== "network" && source !== "worker") this.onError("console", text, stackTrace?.callFrames ?? [], scripts);
    });
    session.on("Network.requestWillBeSent", ({ request: { method, url }, initiator }) => {
      if (initiator.stack) this.callers.set(`${method} ${url}`, [initiator.stack.callFrames, scripts]);
    });
    await Promise.all([
      ...["Runtime", "Debugger", "Network", "Log", "Page"].map((domain) => post(`${domain}.enable`)),
      post("Runtime.addBinding", { name: "inquestTyped", executionContextName: WORLD }),
      post("Page.addScriptToEvaluateOnNewDocument", { source: PASSWORD_LISTENER, worldName: WORLD, runImmediately: true }),
      probe ? probe.start() : post("Debugger.setSkipAllPauses", { skip: true }),
    ]);
    return { post, scripts };
  }

  // The project's places among the frames, innermost first, as {file, line, callers}.
  async placed(frames, scripts) {
    const places = new Map();
    const latestFirst = [...scripts.values()].reverse();
    for (const frame of frames.slice(0, 40)) {
      const isThere = ({ url, startLine, endLine }) => url === frame.url && startLine <= frame.lineNumber && frame.lineNumber <= endLine;
      const script = scripts.get(frame.scriptId) ?? latestFirst.find(isThere);
      await script?.load();
      const place = script?.origin(frame);
      if (place) places.set(JSON.stringify(place), place);
      if (places.size === FRAMES) break;
    }
    const [first, ...callers] = places.values();
    return { ...first, callers };
  }

  onError(kind, message, frames, scripts, step = this.step) {
    if (++this.seen[kind] > MOST_EVENTS) return;
    const { url = "", lineNumber } = frames.find((frame) => frame.url) ?? {};
    const event = this.log.write("page_error", { kind, message: message.slice(0, 2000), step, script: url && `${url}:${lineNumber + 1}` });
    this.track(this.placed(frames, scripts).then((place) => Object.assign(event, place)));
  }

  onFailure(request, response) {
    const [method, url, failure] = [request.method(), request.url(), request.failure()?.errorText];
    const isNoise = /\/favicon\.ico$|\/__nextjs_/.test(url) || (!response && failure === "net::ERR_ABORTED");
    if (isNoise || ++this.seen.request > MOST_EVENTS) return;
    const event = this.log.write("request", { method, url, status: response?.status() ?? 0, detail: failure ?? "", step: this.step });
    const explain = async () => {
      Object.assign(event, await this.placed(...(this.callers.get(`${method} ${url}`) ?? [[], new Map()])));
      if (/json|text\/plain/.test(response?.headers()["content-type"]))
        event.detail = ((await within(SAVE_MS, response.text())) ?? "").slice(0, 2000);
    };
    this.track(explain());
  }

  learnHeaders(headers) {
    for (const [name, value] of Object.entries(headers)) if (name[0] !== ":" && SECRET_NAME.test(name)) this.log.addStored(name, value);
  }

  async learnStorage() {
    const stored = () => [
      ...[localStorage, sessionStorage].flatMap((storage) => Object.entries(storage)),
      ...[...document.querySelectorAll("input[type=password]")].map((field) => ["password", field.value]),
    ];
    const inPages = this.context.pages().map(async (page) => {
      for (const [name, value] of await page.evaluate(stored)) this.log.addStored(name, value);
    });
    const inCookies = async () => {
      for (const { name, value, httpOnly } of await this.context.cookies()) this.log.addStored(name, value, httpOnly);
    };
    await within(SAVE_MS, Promise.allSettled([...inPages, inCookies()]));
  }

  // Wait until what was seen has its places, and the page's secrets are known.
  async finish() {
    await this.learnStorage();
    await within(10 * SAVE_MS, Promise.all(this.work));
    // Playwright also hears the errors of workers and of other sites' frames, which have no places here.
    for (const [error, step] of this.thrown.splice(0)) {
      if (this.reported.some((text) => text.includes(error.message))) continue;
      this.onError("uncaught", `${error.name || "Error"}: ${error.message}`, framesIn(error.stack), new Map(), step);
    }
  }

  async save() {
    await this.finish();
    this.log.flush();
  }
}

module.exports = { Watcher, within };
