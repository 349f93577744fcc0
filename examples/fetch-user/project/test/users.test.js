const assert = require("node:assert");
const { test } = require("node:test");
const { fetchUser, greeting } = require("../users");

test("fetches the first row", () => {
  assert.deepStrictEqual(fetchUser([{ name: "a" }, { name: "b" }]), { name: "a" });
});

test("greets a user by name", () => {
  assert.strictEqual(greeting([{ name: "admin" }]), "Hello, admin");
});

test("greets a guest when no row is found", () => {
  assert.strictEqual(greeting([]), "Hello, guest");
});
