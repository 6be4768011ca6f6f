import { expect, test } from "vitest";
import { hours, minutes, seconds } from "../time.ts";
import { type Notice, noticeText, postFor } from "./request.ts";
import { retryAt } from "./retry.ts";
import { NOTICES_PER_MINUTE, type Told, throttle } from "./throttle.ts";

const notice: Notice = {
  event: "approval",
  id: 1,
  at: "",
  critical: false,
  agent: "a",
  address: "a/1",
  host: null,
  text: "<!channel> & co",
};

test("a repeat is dropped until its quiet time has passed, and another subject is not", () => {
  const told = [{ subject: "crash", at: 0 }];
  expect(throttle(told, "crash", minutes(5), minutes(4))).toBe("drop");
  expect(throttle(told, "crash", minutes(5), minutes(5))).toBe("tell");
  expect(throttle(told, "other", minutes(5), 1)).toBe("tell");
});

test("a storm gives a minute's allowance, one note, and then nothing until it has passed", () => {
  const told: Told[] = [];
  for (let at = 0; at < 200; at++) {
    const verdict = throttle(told, `host-${at}`, 0, at);
    if (verdict !== "drop") told.push({ subject: verdict === "tell" ? `host-${at}` : null, at });
  }
  expect(told).toHaveLength(NOTICES_PER_MINUTE + 1);
  expect(told.at(-1)?.subject).toBeNull();
  expect(throttle(told, "later", 0, seconds(61))).toBe("tell");
});

test("an outage is retried with backoff for a day, a wait that was asked for is kept, and a refusal is final", () => {
  const next = (status: number | null, attempts: number, now = 0, retryAfterMs: number | null = null) =>
    retryAt({ reason: "", status, retryAfterMs }, { attempts, createdAt: 0 }, now);
  expect([next(null, 1), next(503, 3), next(503, 30), next(429, 1, 0, seconds(40))]).toEqual([
    seconds(1),
    seconds(4),
    minutes(5),
    seconds(40),
  ]);
  expect([next(403, 1), next(302, 1), next(503, 300, hours(24))]).toEqual([null, null, null]);
});

test("an agent's words can't mention a Slack channel", () => {
  const { body } = postFor({ driver: "slack", webhook_url: "https://example.com/hook" }, notice, null);
  expect(JSON.parse(body).text).toBe("&lt;!channel&gt; &amp; co");
});

test("ntfy gets its settings in the query, and a text that fits its limit", () => {
  const post = postFor({ driver: "ntfy", topic: "a b", title: "é\n", priority: 4, token: "t" }, notice, null);
  expect(post).toEqual({
    url: "https://ntfy.sh/a%20b?title=%C3%A9%0A&priority=4",
    headers: { authorization: "Bearer t" },
    body: notice.text,
  });
  expect(new TextEncoder().encode(noticeText("😀".repeat(5000))).length).toBeLessThanOrEqual(4096);
});
