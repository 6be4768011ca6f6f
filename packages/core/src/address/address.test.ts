import fc from "fast-check";
import { expect, test } from "vitest";
import { AddressError, formatAddress, parseAddress } from "./address.ts";
import { keyOf } from "./key.ts";
import { routeMessage } from "./route.ts";

const seeded = { seed: 7, numRuns: 300 };
const anyText = fc.oneof(
  fc.string({ unit: "binary" }),
  fc.string({ unit: fc.constantFrom("\ud800", "\udfff", "a", "/") }),
);
const chat = { name: "chat", key: "chat_id" };

test("a plain value is its own key, and a number counts as its text", () => {
  expect(["task-12", 42, -1001234, "A_b", "x".repeat(64)].map(keyOf)).toEqual([
    "task-12",
    "42",
    "-1001234",
    "A_b",
    "x".repeat(64),
  ]);
  expect(keyOf(1.5)).toBe(keyOf("1.5"));
});

test("a digest is the same in every release, whatever the order of an object's fields", () => {
  expect(keyOf("a b")).toMatchInlineSnapshot(`"k-5e229e245c3e525283e65ec4998d643f"`);
  expect(keyOf({ a: 1, b: { c: 2, d: 3 } })).toBe(keyOf({ b: { d: 3, c: 2 }, a: 1 }));
});

test("values that look alike never share a key", () => {
  const values = [
    "default",
    keyOf("default"),
    "",
    " ",
    true,
    "true",
    null,
    "null",
    [],
    "[]",
    {},
    "\ud800",
    "\ud801",
    "\ufffd",
    "x".repeat(65),
    "x".repeat(66),
  ];
  expect(new Set(["default", ...values.map(keyOf)]).size).toBe(values.length + 1);
});

test("any text gets a key that is safe in a path, and that nothing else gets", () => {
  fc.assert(
    fc.property(anyText, anyText, (one, other) => {
      expect(keyOf(one)).toMatch(/^[\w-]{1,64}$/);
      expect(keyOf(one) === keyOf(other)).toBe(one === other);
    }),
    seeded,
  );
});

test("the address that a message was routed to leads back to the same instance", () => {
  fc.assert(
    fc.property(fc.oneof(anyText, fc.integer(), fc.boolean(), fc.dictionary(anyText, fc.integer())), (value) => {
      const { address, key } = routeMessage(chat, "chat", { chat_id: value });
      expect(formatAddress(parseAddress(address))).toBe(address);
      expect(routeMessage(chat, address, {}).key).toBe(key);
      expect(routeMessage(chat, address, { chat_id: value }).key).toBe(key);
    }),
    seeded,
  );
});

test("a message without the field goes to the default instance, which goes by the agent's name", () => {
  for (const address of ["chat", "chat/default"]) {
    expect(routeMessage(chat, address, { text: "hi" })).toEqual({
      agent: "chat",
      key: "default",
      address: "chat",
      payload: { text: "hi" },
    });
  }
  expect(routeMessage({ name: "chat", key: "constructor" }, "chat", {}).key).toBe("default");
});

test("a key in the address fills the field with what was written", () => {
  expect(routeMessage(chat, "chat/a b", { text: "hi" })).toMatchObject({
    key: keyOf("a b"),
    payload: { text: "hi", chat_id: "a b" },
  });
  expect(routeMessage(chat, "chat/7", { chat_id: 7 }).payload).toEqual({ chat_id: 7 });
});

test.each([
  [chat, "chat/7", { chat_id: 8 }, /picks the instance 7, but the payload's "chat_id" picks 8/],
  [chat, "chat", { chat_id: 2 ** 53 }, /Send it as a string/],
  [{ name: "solo", key: null }, "solo/7", {}, /solo has one instance/],
])("a message that could reach the wrong instance is refused: %j %s %j", (spec, address, payload, words) => {
  expect(() => routeMessage(spec, address, payload)).toThrow(words);
});

test.each(["", "/x", "a/", "..", "a b", "a\n", "x".repeat(65)])("%j is not an address", (text) => {
  expect(() => parseAddress(text)).toThrow(AddressError);
});

test("a bad address is quoted briefly, with nothing that a terminal would act on", () => {
  expect(() => parseAddress(`\u001b[2J\u009b${"x".repeat(1e6)}`)).toThrow(/^[ -~…]{1,250}$/);
});
