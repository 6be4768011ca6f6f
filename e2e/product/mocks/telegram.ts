import { setTimeout as sleep } from "node:timers/promises";
import { type Received, type Reply, startReceiver } from "./receiver.ts";

export const BOT_TOKEN = "4242:made-up-token";

export interface Sent {
  message_id: number;
  chat_id: number;
  text: string;
  reply_markup?: { inline_keyboard: { text: string; callback_data: string }[][] };
}

/** Telegram allows a chat about one message a second, and tolerates a short burst. */
const BURST = 3;

const done = (result: unknown): Reply => ({ json: { ok: true, result } });

function refuse(error_code: number, description: string, retry_after?: number): Reply {
  const headers = retry_after ? { "retry-after": String(retry_after) } : undefined;
  return { status: error_code, headers, json: { ok: false, error_code, description, parameters: { retry_after } } };
}

/** The Bot API as documented: offsets, one poller at a time, the limits on text, buttons and rate, and the errors. */
export class MockTelegram {
  url = "";
  close = (): void => {};
  readonly sent: Sent[] = [];
  /** Those that no offset has confirmed yet. */
  updates: { update_id: number }[] = [];
  /** Users who have blocked the bot. */
  readonly blocked = new Set<number>();
  /** The next calls of each of these methods get a 502, one for each time that it is listed. */
  readonly outages: string[] = [];
  private readonly times = new Map<number, number[]>();
  private ids = 1000;
  private polls = 0;

  static async start(): Promise<MockTelegram> {
    const mock = new MockTelegram();
    return Object.assign(mock, await startReceiver((request) => mock.respond(request)));
  }

  /** A user writes to the bot in their private chat. */
  write(user: number, text: string | undefined, more: object = {}): void {
    this.push({ message: { ...this.message(user, ++this.ids), from: { id: user }, text, ...more } });
  }

  press(user: number, { chat_id, message_id, reply_markup }: Sent, label: string): void {
    const data = reply_markup?.inline_keyboard.flat().find(({ text }) => text === label)?.callback_data;
    this.push({
      callback_query: { id: `${++this.ids}`, from: { id: user }, message: this.message(chat_id, message_id), data },
    });
  }

  texts(chat: number): string[] {
    return this.sent.filter(({ chat_id }) => chat_id === chat).map(({ text }) => text);
  }

  private message(chat: number, message_id: number): object {
    return { message_id, date: Math.floor(Date.now() / 1000), chat: { id: chat, type: "private" } };
  }

  private push(update: object): void {
    this.updates.push({ update_id: ++this.ids, ...update });
  }

  private respond({ url, body, gone }: Received): Reply | Promise<Reply> {
    const [, bot, method = ""] = url.pathname.split("/");
    if (this.outages.includes(method)) {
      this.outages.splice(this.outages.indexOf(method), 1);
      return refuse(502, "Bad Gateway");
    }
    if (bot !== `bot${BOT_TOKEN}`) return refuse(401, "Unauthorized");
    if (method === "getUpdates") return this.getUpdates(JSON.parse(body), gone);
    if (method === "sendMessage") return this.sendMessage(JSON.parse(body));
    const known = ["sendChatAction", "answerCallbackQuery", "editMessageReplyMarkup"].includes(method);
    return known ? done(true) : refuse(404, "Not Found");
  }

  private async getUpdates({ offset = 0, timeout = 0 }, gone: AbortSignal): Promise<Reply> {
    const poll = ++this.polls;
    const deadline = Date.now() + timeout * 1000;
    this.updates = this.updates.filter(({ update_id }) => update_id >= offset);
    while (this.updates.length === 0 && Date.now() < deadline && !gone.aborted) {
      await sleep(5);
      if (poll !== this.polls) return refuse(409, "Conflict: terminated by other getUpdates request");
    }
    return done(this.updates.slice(0, 100));
  }

  private sendMessage(message: Omit<Sent, "message_id">): Reply {
    const { chat_id, text, reply_markup } = message;
    if (this.blocked.has(chat_id)) return refuse(403, "Forbidden: bot was blocked by the user");
    if (text.trim() === "") return refuse(400, "Bad Request: message text is empty");
    if (text.length > 4096) return refuse(400, "Bad Request: message is too long");
    if (/\p{Surrogate}/u.test(text)) return refuse(400, "Bad Request: strings must be encoded in UTF-8");
    if (reply_markup?.inline_keyboard.flat().some(({ callback_data }) => Buffer.byteLength(callback_data) > 64)) {
      return refuse(400, "Bad Request: BUTTON_DATA_INVALID");
    }
    const recent = (this.times.get(chat_id) ?? []).filter((at) => Date.now() - at < 1000);
    if (recent.length >= BURST) return refuse(429, "Too Many Requests: retry after 1", 1);
    this.times.set(chat_id, [...recent, Date.now()]);
    this.sent.push({ ...message, message_id: ++this.ids });
    return done(this.sent.at(-1));
  }
}
