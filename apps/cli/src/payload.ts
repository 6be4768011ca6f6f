import { MAX_PAYLOAD_BYTES } from "@torpor/core/limits";
import { EXIT, Failure } from "./failure.ts";

/**
 * The payload of `[TEXT] [--payload JSON]`. Either may be `-` for stdin, since an argument can't pass 128 KiB.
 * It stays JSON text, because parsing would round a long numeric id into its neighbour.
 */
export async function readPayloadJson(text: string | undefined, given = "{}"): Promise<string> {
  if (text === "-" && given === "-") throw new Failure(EXIT.badInput, "Only one of TEXT and --payload can be stdin.");
  const json = given === "-" ? await readStdin() : given;
  const payload = parseJson(json);
  if (text === undefined) return json;
  if (typeof payload !== "object" || payload === null || Array.isArray(payload)) {
    throw new Failure(EXIT.badInput, "TEXT becomes payload.text, so --payload must be a JSON object.");
  }
  const words = text === "-" ? await readStdin() : text;
  if ("text" in payload || Object.keys(payload).length === 0)
    return JSON.stringify({ ...payload, text: words }, exactly);
  return `${json.trimEnd().slice(0, -1)},"text":${JSON.stringify(words)}}`;
}

function exactly(_name: string, value: unknown): unknown {
  if (typeof value !== "number" || Math.abs(value) <= Number.MAX_SAFE_INTEGER) return value;
  throw new Failure(EXIT.badInput, "Replacing payload.text would round a long number in it. Give the text only once.");
}

function parseJson(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch (error) {
    const cause = (error as SyntaxError).message;
    throw new Failure(EXIT.badInput, `--payload is not valid JSON: ${cause}. Write it like '{"task":"42"}'.`);
  }
}

async function readStdin(): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    if (bytes > MAX_PAYLOAD_BYTES) {
      throw new Failure(EXIT.badInput, "The payload is over the limit of 1 MiB. Put it in a file and send its path.");
    }
    chunks.push(chunk);
  }
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks));
  } catch {
    throw new Failure(EXIT.badInput, "Stdin is not UTF-8. Convert it, or put it in a file and send its path.");
  }
}
