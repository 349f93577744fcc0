// From a step's words to Playwright's locators.
"use strict";

// The locators that a target may mean, the likeliest first. `page` is Playwright's page, or its likeness inside
// a page that is being recorded, so this function uses nothing outside itself.
function candidates(page, { action, target, role, by, near }) {
  const exact = { exact: true };
  const typed = ["textbox", "searchbox", "combobox", "spinbutton", "checkbox", "slider"];
  const pressed = ["button", "link", "checkbox", "radio", "tab", "menuitem", "switch", "option"];
  const isField = !["click", "double_click", "hover"].includes(action);
  const named = (name, options) => [
    ...(isField ? typed : pressed).map((one) => page.getByRole(one, { name, ...options })),
    page.getByLabel(name, options),
    page.getByPlaceholder(name, options),
    ...(isField ? [] : [page.getByText(name, options), page.getByTitle(name, options), page.getByAltText(name, options)]),
  ];
  // In another case, with marks or an icon around it, or before a field's hint, as in `Email (optional): *`.
  const marks = "[\\s!-/:-@\\u2000-\\u2bff\\ud800-\\udfff\\ufe0f]*";
  const loose = new RegExp(`^${marks}${target.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}${marks}${isField ? "(?:\\(.*)?" : ""}$`, "i");
  let found;
  if (by === "testid") found = [page.getByTestId(target)];
  else if (by === "id" || by === "name") found = [page.locator(`[${by}=${JSON.stringify(target)}]`)];
  else if (by === "label") found = [page.getByLabel(target, exact)];
  else if (by === "text") found = [page.getByText(target, exact)];
  else if (role) found = [page.getByRole(role, target ? { name: target, ...exact } : { name: /^$/ })];
  else found = [...named(target, exact), ...named(loose, {})];
  const beside = (one, text) => {
    const both = page.locator("*").filter({ has: one }).filter(text);
    return both.filter({ hasNot: both }).locator("*").and(one);
  };
  if (near) found = [{ has: page.getByText(near, exact) }, { hasText: near }].flatMap((text) => found.map((one) => beside(one, text)));
  return found.map((one) => one.filter({ visible: true }));
}

// Text in any case, but not as the end of a longer word or as part of a longer number.
function textPattern(text) {
  const words = text.trim().split(/\s+/).map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const before = /^\d/.test(text) ? "(?<!\\d[.,]?)" : /^[a-z]/i.test(text) ? "(?<![a-z])" : "";
  return new RegExp(before + words.join("\\s*") + (/\d$/.test(text) ? "(?![.,]?\\d)" : ""), "i");
}

const shown = (page, text) => page.getByText(textPattern(text)).filter({ visible: true });

module.exports = { candidates, shown, textPattern };
