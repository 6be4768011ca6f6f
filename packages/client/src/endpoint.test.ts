import { expect, test } from "vitest";
import { urlOf } from "./endpoint.ts";
import { createHttpClient } from "./http.ts";

const allowed = (url, allowInsecure) => urlOf({ url, token: "secret", allowInsecure }, "/trpc").href;

test.each(["http://127.0.0.1:8677", "http://localhost:9000", "http://[::1]:8677", "https://torpor.example"])(
  "a token may go to %s",
  (url) => {
    expect(allowed(url)).toBe(`${url}/trpc`);
  },
);

test.each([
  "http://torpor.example",
  "http://192.0.2.1:8677",
  "http://127.0.0.1.example",
  "http://localhost@torpor.example",
])("a token goes to %s only when the operator asks", (url) => {
  expect(() => allowed(url)).toThrow(/clear text/);
  expect(allowed(url, true)).toMatch(/\/trpc$/);
});

test("a URL with no scheme is refused in words", async () => {
  await expect(createHttpClient({ url: "localhost:8677", token: "secret" }).hosts.list.query()).rejects.toThrow(
    /must start with http/,
  );
});
