// Doing one step, or making one check. Each also has its form as a line of a Playwright test.
"use strict";

const { setTimeout: sleep } = require("timers/promises");
const { stripVTControlCharacters } = require("util");
const { candidates, shown } = require("./targets.cjs");

const CODE = Symbol("code");

// A step that can't be done, which says nothing about the bug.
class Impossible extends Error {}
class NotFound extends Impossible {}

// A stand-in for the page, on which each call gives its own source text.
function code(text = "page") {
  const call = (name) => (...given) => code(`${text}.${name}(${given.map(literal).join(", ")})`);
  return new Proxy({}, { get: (_, name) => (name === CODE ? text : call(name)) });
}

function literal(value) {
  if (value instanceof RegExp) return String(value);
  if (typeof value !== "object") return JSON.stringify(value);
  return value[CODE] ?? `{ ${Object.entries(value).map(([name, inner]) => `${name}: ${literal(inner)}`).join(", ")} }`;
}

// What `attempt` gives once that is true, or nothing after the time limit. A page that is loading may throw.
async function until(attempt, milliseconds) {
  for (const deadline = Date.now() + milliseconds; ; await sleep(50)) {
    const isLast = Date.now() >= deadline;
    const found = await attempt().catch(() => {});
    if (found || isLast) return found;
  }
}

// The one element that a step names, as a locator and as code.
async function find(page, step, patience) {
  const all = candidates(page, step);
  const found = await until(async () => {
    for (const [at, one] of all.entries()) {
      const count = await one.count();
      if (count >= (step.nth || 1)) return { at, count };
    }
  }, patience);
  if (!found) throw new NotFound("nothing of that name is shown");
  if (found.count > 1 && !step.nth) throw new Impossible(`${found.count} things have that name: add "near" or "nth" to the step`);
  const chosen = (list) => (step.nth ? list[found.at].nth(step.nth - 1) : list[found.at]);
  return [chosen(all), chosen(candidates(code(), step))];
}

// Playwright's reason for giving up, such as a button that is disabled or covered.
function reason(error) {
  const lines = stripVTControlCharacters(error.message).split("\n").map((line) => line.replace(/^[\s-]+/, ""));
  const cause = lines.findLast((line) => /^element is not|intercepts pointer events|^did not find/.test(line));
  return cause ?? lines[0].replace(/^\w+\.\w+: /, "");
}

const ACTIONS = {
  click: () => ["click"],
  double_click: () => ["dblclick"],
  hover: () => ["hover"],
  press: ({ text }) => ["press", text],
  async fill({ text }, element) {
    const type = await element.evaluate((field) => field.type);
    if (/^select/.test(type)) return ["selectOption", text];
    return /^(?:checkbox|radio)$/.test(type) ? ["setChecked", !/^(?:false|no|off|0|)$/i.test(text)] : ["fill", text];
  },
};

// Do a step, and return {code, isSecret}. `step.variable` names the variable that its text came from.
async function act(page, step, { patience, url, log }) {
  try {
    if (step.action === "goto") {
      await page.goto(new URL(step.target, url).href);
      return { code: `await ${literal(code().goto(step.target))};` };
    }
    if (step.action === "press" && !step.target && !step.role) {
      await page.keyboard.press(step.text);
      return { code: `await ${literal(code("page.keyboard").press(step.text))};` };
    }
    const [element, written] = await find(page, step, patience);
    const [method, ...given] = await ACTIONS[step.action](step, element);
    const isSecret = method === "fill" && (step.isSecret || (await element.getAttribute("type")) === "password");
    if (isSecret) log.addSecret(step.text);
    await element[method](...given, { timeout: patience });
    const variable = step.variable || (isSecret && "BROWSE_PASSWORD");
    return { isSecret, code: `await ${literal(written[method](...(variable ? [code(`process.env.${variable}`)] : given)))};` };
  } catch (error) {
    throw error instanceof Impossible ? error : new Impossible(reason(error));
  }
}

// An address as a check names it: with no site, and with its query only if the check has one.
function isAt(url, wanted) {
  const { href, pathname, search, hash } = new URL(url);
  return [href, pathname, pathname + search, pathname + search + hash, pathname + hash].includes(wanted);
}

function isAnswer({ method, url, status }, { target, status: wanted }) {
  const [place, verb = method] = target.split(" ").reverse();
  return verb.toUpperCase() === method && isAt(url, place) && (wanted ? status === wanted : status < 400);
}

// For each check: whether it holds now, and its code. `answers` are the responses so far.
const CHECKS = {
  expect: {
    holds: (page, step) => shown(page, step.target).count(),
    code: (step) => `await expect(${literal(shown(code(), step.target).first())}).toBeVisible();`,
  },
  expect_gone: {
    holds: async (page, step) => !(await shown(page, step.target).count()),
    code: (step) => `await expect(${literal(shown(code(), step.target))}).toHaveCount(0);`,
  },
  expect_url: {
    holds: async (page, step) => isAt(page.url(), step.target),
    code: (step) => `await expect.poll(() => isAt(page.url(), ${literal(step.target)})).toBe(true);`,
  },
  expect_request: {
    holds: async (_, step, answers) => answers.some((answer) => isAnswer(answer, step)),
    code: ({ target, status }) => `await expect.poll(() => answers.some((one) => isAnswer(one, ${literal({ target, status })}))).toBe(true);`,
  },
};

async function check(page, step, { patience, answers }) {
  if (step.action === "expect_value") {
    const [element, written] = await find(page, step, patience);
    const holds = await until(async () => (await element.inputValue()) === step.text, patience);
    return { holds, code: `await expect(${literal(written)}).toHaveValue(${literal(step.text)});` };
  }
  const { holds, code } = CHECKS[step.action];
  return { holds: await until(() => holds(page, step, answers), patience), code: code(step) };
}

// The code of a step that wasn't made, if it can be written with no page, as a recorded one can.
function codeOf(step) {
  if (CHECKS[step.action]) return CHECKS[step.action].code(step);
  const found = candidates(code(), step);
  const isPlain = found.length === (step.near ? 2 : 1) && ACTIONS[step.action] && step.role !== "combobox";
  if (!isPlain || (step.action === "fill" && step.isSecret && !step.variable)) return undefined;
  const text = step.variable ? code(`process.env.${step.variable}`) : step.text;
  const [method, ...given] = step.action === "fill" ? ["fill", text] : ACTIONS[step.action](step);
  return `await ${literal((step.nth ? found[0].nth(step.nth - 1) : found[0])[method](...given))};`;
}

module.exports = { Impossible, NotFound, act, check, codeOf, helpers: { isAt: String(isAt), isAnswer: String(isAnswer) }, reason };
