// What was seen in pages, as JSON lines. Events wait in memory until `flush`, so that a password, a cookie
// or a token that is learned after one was seen is still taken out of it.
"use strict";

const { appendFileSync } = require("fs");
const path = require("path");

const MASK = "[masked]";
const OPENING = 32; // A long secret may have been cut short, so it is known by its opening.
const SECRET_NAME = /token|secret|auth|jwt|session|passw|credential|api.?key|(?:^|[._-])sid$/i;
// Fields that are compared later, and that hold nothing of a page's.
const VERBATIM = ["event", "file", "status", "kind", "language", "action", "method"];

const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

class PageLog {
  constructor(folders) {
    this.folders = [...new Set(folders.filter(Boolean))];
    this.name = `${Date.now()}000001-${process.pid}-pages.jsonl`;
    this.events = [];
    this.secrets = new Set();
    this.typed = new Map(); // For each password field, the values that it has had.
  }

  // The event, which may still be added to.
  write(event, fields) {
    const record = { event, time: Date.now(), process: process.pid, ...fields };
    this.events.push(record);
    return record;
  }

  addSecret(text) {
    if (text.length >= 3) this.secrets.add(text);
  }

  addTyped(field, text) {
    this.typed.set(field, [...(this.typed.get(field) ?? []), text]);
  }

  // A cookie, a header or an item in storage. Settings such as `theme=dark` are left readable.
  addStored(name, value, isPrivate = false) {
    const isSecret = isPrivate || SECRET_NAME.test(name);
    const bare = value.replace(/^(?:Bearer|Basic|Token) /i, "");
    if (/^[[{"]/.test(bare)) {
      try {
        return JSON.parse(bare, (key, inner) => {
          if (typeof inner === "string" && inner !== bare) this.addStored(key || name, inner);
          return inner;
        });
      } catch {}
    }
    const looksRandom = /^(?=.*\d)(?=.*[a-z])[\w%+/=.-]{20,}$/i.test(bare);
    if ((isSecret && bare.length >= 6 && !/^(?:undefined|[a-z]{1,7})$/.test(bare)) || looksRandom) this.addSecret(bare);
  }

  get known() {
    const passwords = [...this.typed.values()].flatMap((values) =>
      values.filter((text, at) => text.length >= 3 && (at === values.length - 1 || values[at + 1] === "")),
    );
    return [...new Set([...this.secrets, ...passwords])];
  }

  // A pattern for every spelling of every secret, and for a password's beginning as a whole string.
  get pattern() {
    const spellings = this.known.flatMap((text) => [
      text,
      JSON.stringify(text).slice(1, -1),
      new URLSearchParams({ text }).toString().slice("text=".length),
      encodeURIComponent(Buffer.from(text).toString()),
    ]);
    const whole = [...new Set(spellings)].sort((one, other) => other.length - one.length).map((text) => {
      if (text.length > OPENING) return `${escaped(text)}|${escaped(text.slice(0, OPENING))}[\\w%+/=.-]*`;
      return text.length < 6 ? `(?<!\\w)${escaped(text)}(?!\\w)` : escaped(text);
    });
    const partial = [...this.typed.values()].flat().filter(Boolean).map((text) => `(?<=")${escaped(text)}(?=")`);
    return new RegExp([...whole, ...partial].join("|") || "(?!)", "g");
  }

  flush() {
    const { pattern } = this;
    const masked = (key, value) =>
      typeof value === "string" && !VERBATIM.includes(key) ? value.replace(pattern, MASK) : value;
    const lines = this.events.splice(0).map(({ values, verbatim, ...event }) => {
      const shown = values && Object.entries(values).map(([name, text]) => [name, masked("", text)]);
      const safe = JSON.parse(JSON.stringify(event, masked));
      return `${JSON.stringify({ ...safe, ...verbatim, values: shown && Object.fromEntries(shown) })}\n`;
    });
    try {
      if (lines.length) for (const folder of this.folders) appendFileSync(path.join(folder, this.name), lines.join(""));
    } catch {} // The run is over, and its folder gone.
  }
}

module.exports = { PageLog, SECRET_NAME, escaped };
