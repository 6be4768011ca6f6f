import { z } from "zod";
import { readDocument } from "./document.ts";
import { locate, ManifestError } from "./error.ts";
import { countOrNone, name, word } from "./fields.ts";
import { isSupported, type Notifier, notifiersSchema, notifierWarnings, url } from "./notifiers.ts";
import type { KeyPath } from "./places.ts";
import { located, type Objection, validate } from "./validate.ts";
import { type Environment, expandVariables, unsetVariables } from "./variables.ts";

const telegramSchema = z.strictObject({
  bot_token: word,
  allowed_user_ids: z.array(z.int().positive()).default([]),
  dispatcher_agent: name,
  rate_limit_per_minute: countOrNone.default(10),
  api_root: url.optional(),
});

const configSchema = z.strictObject({ telegram: telegramSchema.optional(), notifiers: notifiersSchema });

export type TelegramConfig = z.infer<typeof telegramSchema>;

/** A home's `config.toml`, with its variables expanded. */
export interface Config {
  telegram: TelegramConfig | null;
  /** For the whole fleet. */
  notifiers: Notifier[];
  warnings: string[];
}

/** Throws a `ManifestError`, which never quotes a value. */
export function parseConfig(path: string, source: string, environment: Environment): Config {
  const document = readDocument(path, source);
  const { telegram = null, notifiers = [] } = validate(path, document, configSchema);
  const unset = [
    ...unsetIn(["telegram"], telegram ?? {}, environment),
    ...notifiers.flatMap((one, at) => (isSupported(one) ? unsetIn(["notifiers", at], one, environment) : [])),
  ];
  if (unset.length > 0) throw new ManifestError(path, located(document, unset));

  const doubts: Objection[] = notifierWarnings(notifiers);
  if (telegram?.allowed_user_ids.length === 0) {
    doubts.push({ path: ["telegram"], message: "telegram.allowed_user_ids is empty, so the bot answers nobody." });
  }
  return {
    ...expandVariables({ telegram, notifiers: notifiers.filter(isSupported) }, environment),
    warnings: located(document, doubts).map((warning) => locate(path, warning)),
  };
}

function unsetIn(path: KeyPath, table: object, environment: Environment): Objection[] {
  return Object.entries(table).flatMap(([key, value]) =>
    unsetVariables(value, environment).map((variable) => ({
      path: [...path, key],
      message: `${variable} is not set. Put it in secrets.env beside this file, or in the server's environment.`,
    })),
  );
}
