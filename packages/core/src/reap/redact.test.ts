import { expect, test } from "vitest";
import { withoutSecrets } from "./redact.ts";

test.each([
  ["serve --api-key hunter2 --port 80", "serve --api-key *** --port 80"],
  ["env DB_PASSWORD=a=b serve", "env DB_PASSWORD=*** serve"],
  ["psql postgres://me:hunter2@db/app?token=x", "psql postgres://***@db/app?token=***"],
  ["curl -H Authorization: Bearer abc", "curl -H Authorization: *** ***"],
  ["run sk-ant-0123456789abcdef", "run ***"],
  ["python tokenize.py corpus --no-token -v", "python tokenize.py corpus --no-token -v"],
])("%j is listed as %j", (command, listed) => {
  expect(withoutSecrets(command)).toBe(listed);
});
