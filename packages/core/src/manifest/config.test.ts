import { expect, test } from "vitest";
import { parseConfig } from "./config.ts";

const variable = (name: string) => `\${${name}}`;
const telegram = `[telegram]\ndispatcher_agent = "chat"\nbot_token = "${variable("BOT")}"\n`;

test("a variable is expanded once, exactly as it is", () => {
  const value = `1:"$&\\${variable("OTHER")}`;
  expect(parseConfig("c.toml", telegram, { BOT: value, OTHER: "x" }).telegram?.bot_token).toBe(value);
});

test("a variable that is unset or empty is an error at its line", () => {
  for (const environment of [{}, { BOT: "" }]) {
    expect(() => parseConfig("c.toml", telegram, environment)).toThrow("c.toml:3: BOT is not set");
  }
});

test("the allowlist is empty unless it is written, and that is pointed out", () => {
  const config = parseConfig("c.toml", telegram, { BOT: "1:a" });
  expect(config.telegram).toMatchObject({ allowed_user_ids: [], rate_limit_per_minute: 10 });
  expect(config.warnings).toEqual([expect.stringContaining("answers nobody")]);
});

test.each([
  '[telegram]\nbot_token = "hush',
  '[telegram]\nbot_tokn = "hush"',
  '[[notifiers]]\ndriver = "slack"\nwebhook_url = "hush"',
  '[telegram]\nallowed_user_ids = "hush"',
])("an error never quotes a secret: %j", (source) => {
  expect(() => parseConfig("c.toml", source, {})).toThrow(/^c\.toml:\d(?!.*hush)/s);
});
