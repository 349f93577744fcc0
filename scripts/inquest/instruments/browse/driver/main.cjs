// The driver of `browse`: `node main.cjs PLAN URL`. It writes what it sees as events, in the plan's folder.
"use strict";

const { createHash } = require("crypto");
const { readFileSync } = require("fs");
const { setTimeout: sleep } = require("timers/promises");
const { PageLog, escaped } = require("../../../execution/inject/page-log.cjs");
const { LOOPBACK, isRemote } = require("../../../execution/inject/page-scripts.cjs");
const { Watcher, within } = require("../../../execution/inject/page-watcher.cjs");
const { Traffic, difference, functionsRun, outline, startCoverage, takeCoverage } = require("./changes.cjs");
const { Impossible, NotFound, act, check, codeOf, helpers, reason } = require("./steps.cjs");

// Playwright adds these too. They are named here so that no version of it lets the browser call home.
const FLAGS = ["--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"];
const READING = ["GET", "HEAD", "OPTIONS"];
const LATE_MS = 150; // For what a timer does after the page has settled.
const NOTHING_MS = 400; // Before a step is said to have changed nothing.

const plan = JSON.parse(readFileSync(process.argv[2], "utf8"));
const url = process.argv[3];
const log = new PageLog([plan.folder]);
const isCheck = (step) => step.action.startsWith("expect");

// Note what would act on another machine, and refuse it unless the plan allows that.
async function guardSideEffects(context) {
  const note = (what) => log.write("side_effect", { what, refused: !plan.mayAct });
  const place = (address) => address.replace(/[?#].*/, "").replace(/\/\/[^/]*@/, "//");
  const acts = (request) => !READING.includes(request.method()) && isRemote(request.url());
  context.on("request", (request) => acts(request) && note(`${request.method()} ${place(request.url())}`));
  context.on("page", (page) =>
    page.on("websocket", (socket) => {
      const what = `a message to ${place(socket.url())}`;
      if (isRemote(socket.url())) socket.once("framesent", () => log.write("side_effect", { what, refused: false }));
    }),
  );
  if (!plan.mayAct) {
    const remote = new RegExp(`^(?!${LOOPBACK.source.slice(1)})https?:`);
    await context.route(remote, (route) => (acts(route.request()) ? route.abort("blockedbyclient") : route.fallback()));
  }
  return (page) => {
    if (!isRemote(page.url())) return;
    note(`a step on ${new URL(page.url()).origin}`);
    if (!plan.mayAct) throw new Impossible("the page is on another machine");
  };
}

// The saved cookies and storage. Storage belongs to a port, and the server may be on another one now.
function savedLogin() {
  const { origin: was, state } = JSON.parse(readFileSync(plan.login, "utf8"));
  const [old, now] = [new URL(was), new URL(url)];
  const isSameSite = old.hostname === now.hostname || (!isRemote(old.href) && !isRemote(now.href));
  if (!isSameSite) return undefined;
  for (const cookie of state.cookies) if (cookie.domain === old.hostname) cookie.domain = now.hostname;
  for (const stored of state.origins) if (stored.origin === was) stored.origin = now.origin;
  return state;
}

// A development server's error overlay covers the page, and quotes source in which a check would find its text.
function hideOverlays() {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync("nextjs-portal, vite-error-overlay, #webpack-dev-server-client-overlay { display: none !important }");
  document.adoptedStyleSheets.push(sheet);
}

// The texts and the fields that show a secret.
async function secretsShown(page) {
  const openings = log.known.map((text) => text.slice(0, 32));
  if (!openings.length) return [];
  const fields = page.locator("input:not([type=password]), textarea");
  const values = (await within(5000, fields.evaluateAll((all) => all.map((field) => field.value)).catch(() => []))) ?? [];
  const holding = values.flatMap((value, at) => (openings.some((text) => value.includes(text)) ? [fields.nth(at)] : []));
  return [page.getByText(new RegExp(openings.map(escaped).join("|"))), ...holding];
}

class Visit {
  constructor(context, beforeAction) {
    Object.assign(this, { context, beforeAction, watcher: new Watcher(context, plan, log), traffic: new Traffic(context) });
    this.dialogs = [];
    this.lines = [];
  }

  // The newest tab, which is the one that a person would be looking at.
  get page() {
    return this.context.pages().at(-1) ?? this.first;
  }

  async open() {
    this.first = await this.context.newPage();
    await startCoverage(await this.watcher.attach(this.first));
    try {
      await this.first.goto(new URL(plan.path || url, url).href, { timeout: plan.loadMs });
    } catch (error) {
      throw new Impossible(reason(error));
    }
    await this.traffic.settle(this.page);
  }

  async replay() {
    this.context.on("dialog", (dialog) => {
      this.dialogs.push(`+ ${dialog.type()} ${JSON.stringify(dialog.message())}, accepted`);
      dialog.accept().catch(() => {});
    });
    await this.context.addInitScript(hideOverlays);
    await this.open();
    this.lines = await outline(this.page);
    let hasStopped = false;
    for (const [at, step] of plan.steps.entries()) {
      const event = log.write("step", { number: at + 1, status: "not_run", verbatim: { code: codeOf(step) } });
      if (hasStopped) continue;
      try {
        const { code, ...result } = await (isCheck(step) ? this.check(step) : this.act(step, at + 1));
        Object.assign(event, result, { verbatim: { code } });
      } catch (error) {
        if (!(error instanceof Impossible)) throw error;
        Object.assign(event, { status: "impossible", detail: error.message });
      }
      hasStopped = event.status !== "ok";
    }
    if (!hasStopped) await this.waitForLateWork();
  }

  async waitForLateWork() {
    const left = LATE_MS - (Date.now() - (this.actedAt ??= Date.now()));
    if (left > 0) await sleep(left);
    if (this.traffic.pending.size) await this.traffic.settle(this.page);
  }

  async check(step) {
    if (step.action === "expect_gone") await this.waitForLateWork();
    const attempt = () => check(this.page, step, { patience: plan.patienceMs, answers: this.traffic.answers });
    let { holds, code } = await attempt();
    if (!holds && (await this.traffic.waitForAnswers())) ({ holds, code } = await attempt());
    this.lines = undefined;
    return { status: holds ? "ok" : "failed", code };
  }

  async act(step, number) {
    const { page, traffic } = this;
    if (step.action !== "goto") this.beforeAction(page);
    const connection = await this.watcher.attach(page);
    // Typing shows in the outline whether or not the page reacts, so only the other steps are looked into.
    const isTyping = step.action === "fill";
    const [before] = await Promise.all([this.lines ?? outline(page), isTyping || takeCoverage(connection)]);
    const [from, answered] = [page.url(), traffic.answers.length];
    this.watcher.step = number;
    const attempt = () => act(page, step, { patience: plan.patienceMs, url, log });
    const result = await attempt().catch(async (error) => {
      if (error instanceof NotFound && (await traffic.waitForAnswers())) return attempt();
      throw error;
    });
    this.actedAt = Date.now();
    const changes = async () => {
      await traffic.settle(this.page);
      this.lines = await outline(this.page);
      const moved = this.page.url() === from ? [] : [`now at ${this.page.url()}`];
      return [...moved, ...this.dialogs.splice(0), ...difference(before, this.lines)];
    };
    let changed = await changes();
    if (!changed.length && !isTyping) changed = await sleep(NOTHING_MS).then(changes);
    const sent = [
      ...traffic.answers.slice(answered).filter(({ type, status }) => /fetch|xhr/.test(type) && status < 400),
      ...[...traffic.slow].map((one) => ({ method: one.method(), url: one.url(), status: "with no answer yet" })),
    ].filter((one) => !one.url.includes(".hot-update."));
    const ran = changed.length || isTyping ? undefined : await functionsRun(await takeCoverage(connection), connection);
    return { ...result, status: "ok", changed, ran, sent: sent.map((one) => `${one.method} ${one.url} ${one.status}`) };
  }

  // The page as it was left. A picture has the page's secrets painted over.
  async finish() {
    const { page } = this;
    const [lines] = await Promise.all([page.isClosed() ? [] : outline(page), this.watcher.finish()]);
    const digest = createHash("sha256").update(lines.join("\n")).digest("hex");
    log.write("page", { url: page.url(), outline: lines, verbatim: { digest, helpers, loginCode: plan.loginSteps?.map(codeOf) } });
    const mask = plan.pictures.length ? await secretsShown(page) : [];
    for (const picture of plan.pictures) await page.screenshot({ ...picture, mask, timeout: 10_000 }).catch(() => {});
  }
}

async function main() {
  if (plan.record) process.env.PWDEBUG = "console";
  else delete process.env.PWDEBUG;
  const { chromium } = require(plan.playwright);
  for (const step of plan.steps) if (step.variable) log.addSecret((step.text = process.env[step.variable]));
  const args = plan.record ? FLAGS : [...FLAGS, "--disable-gpu"];
  const browser = await chromium.launch({ executablePath: plan.browser, headless: !plan.record, args });
  try {
    const storageState = plan.login ? savedLogin() : undefined;
    const ignoreHTTPSErrors = !isRemote(new URL(url).href); // A development server signs its own certificate.
    const context = await browser.newContext({ storageState, ignoreHTTPSErrors, ...(plan.record && { viewport: null }) });
    const visit = new Visit(context, await guardSideEffects(context));
    const work = plan.record ? require("./recording.cjs").record(visit, plan, log) : visit.replay();
    try {
      if (!(await within(plan.limitMs, work.then(() => true)))) throw new Impossible("the page didn't answer in time");
    } catch (error) {
      if (!(error instanceof Impossible)) throw error;
      log.write("stopped_early", { why: error.message });
    }
    await visit.finish();
  } finally {
    log.flush();
    await browser.close();
  }
}

main().then(
  () => process.exit(0),
  (error) => {
    log.write("broken", { why: reason(error) });
    log.flush();
    process.exit(1);
  },
);
