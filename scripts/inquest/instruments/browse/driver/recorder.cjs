// Runs inside a page that is being recorded, and reports what the user does as steps.
// With PWDEBUG=console, Playwright puts its locators in the page as `playwright`. They are asked during the
// event, before the page can take the element away.
"use strict";

function recorder(candidates) {
  const CONTROL = "button, a[href], input, select, textarea, summary, [role], [contenteditable], [onclick], [tabindex]";
  const NOT_TYPED = /^(?:button|submit|reset|image|checkbox|radio|file)$/;
  const KEYS = /^(?:Enter|Escape|Arrow\w+|Page\w+|F\d+)$/;
  const SECRET = /pass(?:word|code|phrase)|secret|token|api.?key|one-time-code|cc-(?:number|csc)|\b(?:pin|otp|cvv|cvc)\b/i;
  const passwords = new WeakSet();
  const named = new WeakMap();
  let isKeyDown = false;
  let pressed;

  const isTyped = (element) => element.isContentEditable || (element.matches("input, textarea") && !NOT_TYPED.test(element.type));
  const firstLine = (text = "") => text.trim().split("\n")[0].trim();

  // The ways to name an element, the most lasting first. None is a path through the page.
  function* names(element) {
    const line = window.playwright.ariaSnapshot(element).split("\n")[0].replace(/^- '(.*)'.*/, (_, text) => `- ${text.replaceAll("''", "'")}`);
    const [, role, name] = /^- (\w+)(?: ("(?:[^"\\]|\\.)*"))?/.exec(line) ?? [];
    if (name) yield { target: JSON.parse(name), role };
    if (element.labels?.length) yield { target: firstLine(element.labels[0].innerText), by: "label" };
    const text = isTyped(element) ? "" : firstLine(element.innerText);
    if (text && text.length <= 80) yield { target: text, by: "text" };
    if (element.dataset.testid) yield { target: element.dataset.testid, by: "testid" };
    for (const by of ["name", "id"]) if (/^[a-z][\w.[\]-]*$/i.test(element.getAttribute(by) ?? "")) yield { target: element.getAttribute(by), by };
    if (role && role !== "text" && !name) yield { target: "", role };
  }

  // Short texts in what surrounds the element, the nearest first.
  function* neighbours(element) {
    for (let above = element.parentElement, left = 4; above && left--; above = above.parentElement) {
      const walker = document.createTreeWalker(above, NodeFilter.SHOW_TEXT);
      for (let tried = 0; tried < 3 && walker.nextNode(); ) {
        const text = walker.currentNode.data.trim();
        if (/\p{L}/u.test(text) && text.length <= 60 && !element.contains(walker.currentNode) && ++tried) yield text;
      }
    }
  }

  function targetOf(element, action) {
    const matches = (target) => candidates(window.playwright, { action, ...target }).map((one) => one.elements).find((all) => all.length) ?? [];
    const isIt = (one) => one === element || (action !== "fill" && element.contains(one));
    let positional;
    for (const target of names(element)) {
      const all = matches(target);
      if (!all.some(isIt)) continue;
      if (all.length === 1) return target;
      for (const near of neighbours(element)) {
        const close = matches({ ...target, near });
        if (close.length === 1 && isIt(close[0])) return { ...target, near };
      }
      positional ??= { ...target, nth: all.findIndex(isIt) + 1 };
    }
    return positional;
  }

  function tell(step) {
    const asksPassword = [...document.querySelectorAll("input[type=password]")].some((field) => field.checkVisibility());
    window.inquestRecord({ ...step, asksPassword });
  }

  function report(action, element, target, fields) {
    if (window !== top) tell({ lost: "something was done inside a frame" });
    else if (!target) tell({ lost: `a ${element.localName} element has no name` });
    else tell({ action, ...target, ...fields });
  }

  function listen(type, handle) {
    const listener = (event) => {
      const [element] = event.composedPath();
      if (!event.isTrusted || !(element instanceof Element)) return;
      if (element.type === "password") passwords.add(element);
      try {
        handle(element, event);
      } catch {
        tell({ lost: `a ${element.localName} element could not be named` });
      }
    };
    addEventListener(type, listener, true);
  }

  // Some controls open or vanish as the button goes down, so they are named then.
  listen("pointerdown", (element) => {
    const control = element.closest("label")?.control;
    const near = element.closest(CONTROL);
    const own = near?.matches("button, a, input, select, textarea, summary") ? [near] : [element, near];
    const clicked = (control?.checkVisibility() ? [control] : own).filter((one) => one && one !== document.body && one !== document.documentElement);
    isKeyDown = false;
    pressed = undefined;
    if (!clicked.length || isTyped(clicked[0]) || clicked[0].matches("select, option")) return;
    pressed = [clicked[0], clicked.reduce((found, one) => found ?? targetOf(one, "click"), undefined)];
  });
  listen("pointerup", (_, event) => {
    if (pressed && event.button === 0) report("click", ...pressed, pressed[0].type === "file" ? { lost: "a file was chosen" } : {});
    pressed = undefined;
  });
  // Enter in a form's field also clicks its button, and only the key is recorded.
  listen("click", (element, event) => {
    if (!event.detail && !isKeyDown && element === document.activeElement && !event.pointerType) report("click", element, targetOf(element, "click"));
  });
  listen("dblclick", (element) => isTyped(element) || tell({ action: "double_click" }));
  listen("dragstart", () => tell({ lost: "something was dragged" }));
  listen("keydown", (element, { key, ctrlKey, metaKey, altKey, isComposing }) => {
    const inText = isTyped(element);
    const isShortcut = (ctrlKey || metaKey || altKey) && key.length === 1 && !inText && !/^[wq]$/i.test(key);
    const edits = element.matches("select") || (inText && key !== "Escape" && !element.matches("input")) || (inText && /Left|Right/.test(key));
    isKeyDown = !isComposing && !edits && (isShortcut || KEYS.test(key));
    if (!isKeyDown) return;
    const text = [(ctrlKey || metaKey) && "ControlOrMeta", altKey && "Alt", key].filter(Boolean).join("+");
    const target = element === document.body ? undefined : named.get(element) ?? targetOf(element, "click");
    report("press", element, target ?? { target: "" }, { text });
  });
  listen("input", (element) => {
    const isChoice = element.matches("select");
    if (!isChoice && !isTyped(element)) return;
    if (!named.has(element)) named.set(element, targetOf(element, "fill"));
    const target = named.get(element);
    const words = [target?.target, element.name, element.autocomplete].join(" ");
    const text = isChoice ? element.selectedOptions[0]?.label : element.value ?? element.innerText;
    const isPassword = passwords.has(element);
    report("fill", element, target, { text, isPassword, isSecret: isPassword || (!isChoice && SECRET.test(words)) });
  });
}

module.exports = { recorder };
