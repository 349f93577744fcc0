// Recording what the user does in a window, until they close it.
"use strict";

const { writeFileSync } = require("fs");
const { setTimeout: sleep } = require("timers/promises");
const { within } = require("../../../execution/inject/page-watcher.cjs");
const { outline } = require("./changes.cjs");
const { recorder } = require("./recorder.cjs");
const { candidates } = require("./targets.cjs");

const POLL_MS = 250;

const placeOf = ({ target, role, by, near, nth }) => JSON.stringify([target, role, by, near, nth]);

function pathOf(url) {
  const { pathname, search, hash } = new URL(url);
  return pathname + search + hash;
}

async function record(visit, plan, log) {
  const { context, watcher } = visit;
  const { origin } = new URL(process.argv[3]);
  const steps = [];
  const lost = new Set();
  const secrets = new Map();
  let login; // Once the first password has been accepted: how many steps that took, and where they led.
  let isOpen = false;

  function add({ asksPassword, lost: why, ...step }) {
    if (why) return lost.add(why);
    if (!asksPassword && !step.isPassword) endLogin();
    const last = steps.at(-1);
    if (step.action === "double_click") {
      const clicks = steps.slice(-2);
      if (clicks.length === 2 && clicks.every(({ action }) => action === "click")) steps.splice(-2, 2, { ...clicks[0], ...step });
      return;
    }
    if (step.action === "fill" && last?.action === "fill" && placeOf(last) === placeOf(step)) steps.pop();
    if (step.isSecret) {
      log.addTyped(placeOf(step), step.text);
      secrets.set(step, step.text);
      step.text = "";
    }
    watcher.step = steps.push(step);
  }

  function endLogin() {
    const password = steps.findLastIndex((step) => step.isPassword);
    if (login || password < 0 || password === steps.length - 1) return;
    login = { steps: steps.length, path: pathOf(visit.page.url()) };
    const save = (state) => writeFileSync(plan.record.login, JSON.stringify({ origin, state }), { mode: 0o600 });
    watcher.track(context.storageState().then(save));
  }

  // An address that the user typed, a reload or a step back, as opposed to where a click led.
  async function watchAddressBar(page) {
    const session = await context.newCDPSession(page);
    let isByPage = false;
    session.on("Page.frameRequestedNavigation", () => (isByPage = true));
    session.on("Page.frameNavigated", ({ frame }) => {
      const isByUser = isOpen && !frame.parentId && !isByPage && page === visit.first;
      if (!frame.parentId) isByPage = false;
      if (isByUser && new URL(frame.url).origin === origin) add({ action: "goto", target: pathOf(frame.url), asksPassword: true });
    });
    await session.send("Page.enable");
  }

  context.on("page", (page) => watcher.track(watchAddressBar(page)));
  context.on("dialog", () => {}); // With a listener, Playwright leaves it for the user to answer.
  await context.exposeBinding("inquestRecord", (_, step) => void add(step));
  await context.addInitScript(`(${recorder})(${candidates})`);
  await visit.open();
  isOpen = true;
  // Nothing can be read from a window that has been closed, so its outline and its secrets are read all along.
  let last = { url: visit.page.url(), outline: [] };
  const deadline = Date.now() + plan.record.limitMs;
  while (context.pages().length && Date.now() < deadline) {
    const { page } = visit;
    const look = async () => {
      const [lines, passwords] = await Promise.all([outline(page), page.locator("input[type=password]:visible").count(), watcher.learnStorage()]);
      if (page.isClosed()) return;
      last = { url: page.url(), outline: lines };
      if (!passwords && lines.length && !visit.traffic.pending.size && new URL(page.url()).origin === origin) endLogin();
    };
    await within(5000, look().catch(() => {}));
    await sleep(POLL_MS);
  }
  // A password that was also typed where it can be seen is a secret there too.
  const typed = new Set(steps.map((step) => secrets.get(step)).filter(Boolean));
  for (const step of steps) if (step.action === "fill" && typed.has(step.text)) Object.assign(step, { text: "", isSecret: true });
  log.write("recorded", { steps, login, lost: [...lost], timed_out: Date.now() >= deadline, ...last });
}

module.exports = { record };
