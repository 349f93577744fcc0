// Values as short text. All is read through the inspector, so nothing that could change the program is run.
"use strict";

const ITEMS = 12;
const STRING = 200;
const VARIABLES = 40;
const WRAPPER = /^(?:exports|require|module|jest|__filename|__dirname|__vi\w+|_{1,2}(?:unused_)?(?:webpack|turbopack)_\w+|\w*__(?:WEBPACK|TURBOPACK)_.*|_jsxFileName)$/;
const GLOBALS = ["global", "Window"];
const LISTS = ["array", "typedarray"];

// The fields that a person looks for in Node's and React's big objects, by class.
const CHOSEN_FIELDS = {
  IncomingMessage: ["method", "url", "statusCode", "params", "query", "body"],
  ServerResponse: ["statusCode", "finished", "locals"],
  ClientRequest: ["method", "host", "path"],
  Socket: ["connecting", "_host", "_hadError"],
  SyntheticBaseEvent: ["type", "target", "key"],
};
// Web classes keep their state out of sight, so these getters are asked. V8 refuses one with a side effect.
const CHOSEN_GETTERS = [
  [/^_?URL$/, ["href"]],
  [/^(?:_|Next)?Request$/, ["method", "url"]],
  [/^(?:_|Next)?Response$/, ["status", "url"]],
  [/^(?:HTML|SVG)\w*Element$/, ["id", "className", "value", "textContent"]],
];

function quoted(text) {
  return JSON.stringify(text.slice(0, STRING)) + (text.length > STRING ? `… (${text.length} long)` : "");
}

function joined(parts, size) {
  return [...parts, ...(size > parts.length ? [`… (${size} in all)`] : [])].join(", ");
}

// A preview is all that is read of a long list, a map or a set: V8 bounds it.
function previewed({ type, value, description, properties = [], entries, subtype }) {
  if (type === "string") return quoted(value ?? description);
  if (entries) {
    const texts = entries.map(({ key, value }) => (key ? `${previewed(key)} => ` : "") + previewed(value));
    return `${description} {${joined(texts, Number(/\d+/.exec(description)))}}`;
  }
  if (!properties.length) return value ?? description;
  const indexed = properties.filter(({ name }) => /^\d/.test(name)).slice(0, ITEMS);
  if (LISTS.includes(subtype)) return `[${joined(indexed.map(previewed), Number(/\((\d+)/.exec(description)[1]))}]`;
  return `{${properties.map((property) => `${property.name}: ${previewed(property)}`).join(", ")}}`;
}

function errorText(remote) {
  return String(remote.description ?? remote.value).split("\n")[0].slice(0, 1000);
}

// Each generator below yields the inspector's [method, parameters], and is given the answer.
// Node's inspector answers at once and a browser's doesn't, so the caller chooses how to wait.
function* fields({ objectId }) {
  return (yield ["Runtime.getProperties", { objectId, ownProperties: true, generatePreview: true }]).result ?? [];
}

function* getter({ objectId }, name) {
  const functionDeclaration = `function () { return this.${name}; }`;
  const asked = { objectId, functionDeclaration, throwOnSideEffect: true, silent: true };
  const { result, exceptionDetails } = yield ["Runtime.callFunctionOn", asked];
  return { name, value: exceptionDetails ? undefined : result };
}

// An object's fields, the public ones first, or the few that matter in a class that is known.
function* shownFields(remote) {
  const own = (yield* fields(remote)).filter((field) => field.enumerable && !field.name.startsWith("__react"));
  const isPublic = ({ name, symbol }) => !symbol && !name.startsWith("_");
  const isSet = ({ value }) => value && value.type !== "undefined" && value.subtype !== "null" && value.value !== "";
  const named = (name) => own.find((field) => field.name === name) ?? {};
  if (Object.hasOwn(CHOSEN_FIELDS, remote.className) && (isSet(named("_events")) || isSet(named("_reactName"))))
    return CHOSEN_FIELDS[remote.className].map(named).filter(isSet);
  const [, getters = []] = CHOSEN_GETTERS.find(([pattern]) => pattern.test(remote.className)) ?? [];
  const asked = [];
  for (const name of own.some(isPublic) ? [] : getters) asked.push(yield* getter(remote, name));
  return asked.some(isSet) ? asked.filter(isSet) : [...own.filter(isPublic), ...own.filter((field) => !isPublic(field))];
}

function* render(remote, depth = 3) {
  const { type, subtype, description, className, preview } = remote;
  if (type === "string") return quoted(remote.value);
  if (type === "function") return "<function>";
  if (type !== "object" || subtype === "null") return description ?? String(remote.value);
  if (subtype === "error") return errorText(remote);
  const isList = LISTS.includes(subtype);
  if (subtype && !isList) return preview?.entries ? previewed(preview) : description;
  if (!depth || (isList && /\(\d{3,}\)/.test(description))) return preview ? previewed(preview) : description;
  const own = yield* shownFields(remote);
  const parts = [];
  for (const { name, value } of own.slice(0, ITEMS)) {
    if (parts.join().length > 100 * depth) break;
    parts.push((isList ? "" : `${name}: `) + (value ? yield* render(value, depth - 1) : "<getter>"));
  }
  const body = joined(parts, own.length);
  return isList ? `[${body}]` : `${className === "Object" ? "" : `${className} `}{${body}}`;
}

// From the innermost block out to the function, then what it closes over. Inner names hide outer ones.
// `shownAs` gives the name to show for a variable of a scope, or nothing to leave it out.
function* variables(frame, shownAs = (name) => name) {
  const values = new Map();
  const inFunction = frame.scopeChain.some(({ type }) => type === "local");
  for (const scope of frame.scopeChain) {
    const { type, object } = scope;
    if (type === "global" || (inFunction && ["module", "script"].includes(type))) break;
    const outer = !frame.functionName || !["local", "block", "catch"].includes(type);
    for (const { name: given, value } of yield* fields(object)) {
      const name = shownAs(given, scope);
      if (!value || !name || values.has(name) || WRAPPER.test(name)) continue;
      if (values.size < VARIABLES && !(outer && value.type === "function")) values.set(name, yield* render(value));
    }
  }
  const isInstance = frame.this.type === "object" && frame.functionName && !GLOBALS.includes(frame.this.className);
  if (isInstance && shownAs("this")) values.set("this", yield* render(frame.this, 2));
  return Object.fromEntries(values);
}

const hung = new Set();

function* watch({ callFrameId }, expression) {
  const limits = { throwOnSideEffect: true, timeout: 1000, silent: true };
  const asked = { callFrameId, expression, generatePreview: true, objectGroup: "backtrace", ...limits };
  const { result, exceptionDetails } = hung.has(expression) ? {} : yield ["Debugger.evaluateOnCallFrame", asked];
  if (result) return exceptionDetails ? `<${errorText(result)}>` : yield* render(result);
  hung.add(expression);
  return "<timed out>";
}

// For a `post` that returns the answer.
function renderer(post) {
  const answered = (generator) => (...given) => {
    const calls = generator(...given);
    let call = calls.next();
    while (!call.done) call = calls.next(post(...call.value));
    return call.value;
  };
  return { render: answered(render), variables: answered(variables), watch: answered(watch) };
}

// For a `post` that returns a promise of the answer.
function asyncRenderer(post) {
  const answered = (generator) => async (...given) => {
    const calls = generator(...given);
    let call = calls.next();
    while (!call.done) call = calls.next(await post(...call.value));
    return call.value;
  };
  return { render: answered(render), variables: answered(variables), watch: answered(watch) };
}

module.exports = { asyncRenderer, errorText, renderer };
