import type { Notifier, Occasion } from "../manifest/notifiers.ts";
import type { Button } from "../telegram/buttons.ts";

/** What a notifier is told. A webhook gets all of it as JSON. */
export interface Notice {
  event: Occasion | "overflow";
  /** The event's id in the log, by which a receiver can tell a repeat. */
  id: number;
  at: string;
  critical: boolean;
  agent: string | null;
  address: string | null;
  host: string | null;
  text: string;
}

export interface Post {
  url: string;
  headers: Record<string, string>;
  body: string;
}

/** Short enough for ntfy's 4,096 bytes, whatever the script. */
const MAX_CHARACTERS = 1000;

export function noticeText(text: string): string {
  const characters = [...text.slice(0, 2 * MAX_CHARACTERS + 1)];
  return characters.length > MAX_CHARACTERS ? `${characters.slice(0, MAX_CHARACTERS).join("")}…` : text;
}

/** The HTTP request that tells a notifier, whose variables have been expanded. */
export function postFor(notifier: Notifier, notice: Notice, buttons: Button[][] | null): Post {
  const { text } = notice;
  switch (notifier.driver) {
    case "slack": {
      const { channel, username, icon_emoji } = notifier;
      // An agent's words must not become a link or mention the whole channel.
      const escaped = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
      return json(notifier.webhook_url, { text: escaped, mrkdwn: false, channel, username, icon_emoji });
    }
    case "ntfy": {
      // In the query, a title may hold what a header can't.
      const query = new URLSearchParams({ title: notifier.title ?? notice.address ?? notice.agent ?? "Torpor" });
      if (notifier.priority) query.set("priority", String(notifier.priority));
      if (notifier.tags?.length) query.set("tags", notifier.tags.join(","));
      const url = `${trimmed(notifier.base_url ?? "https://ntfy.sh")}/${encodeURIComponent(notifier.topic)}?${query}`;
      return { url, headers: notifier.token ? { authorization: `Bearer ${notifier.token}` } : {}, body: text };
    }
    case "telegram": {
      const { chat_id, disable_notification } = notifier;
      const url = `${telegramRoot(notifier)}/bot${notifier.bot_token}/sendMessage`;
      const keyboard = buttons && { reply_markup: { inline_keyboard: buttons } };
      return json(url, {
        chat_id,
        text,
        disable_notification,
        link_preview_options: { is_disabled: true },
        ...keyboard,
      });
    }
    case "webhook":
      return json(notifier.url, notice, notifier.headers);
  }
}

export function telegramRoot({ api_root }: { api_root?: string }): string {
  return trimmed(api_root ?? "https://api.telegram.org");
}

function json(url: string, body: object, headers: Record<string, string> = {}): Post {
  const given = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]);
  return {
    url,
    headers: { "content-type": "application/json", ...Object.fromEntries(given) },
    body: JSON.stringify(body),
  };
}

function trimmed(url: string): string {
  return url.replace(/\/$/, "");
}
