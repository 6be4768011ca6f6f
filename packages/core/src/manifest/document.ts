import { type AST, getStaticTOMLValue, ParseError, parseTOML } from "toml-eslint-parser";
import { KiB, MAX_MANIFEST_BYTES } from "../limits.ts";
import { ManifestError } from "./error.ts";

export type KeyPath = readonly PropertyKey[];

export interface Document {
  /** The source without its byte order mark and with plain line ends. Ranges count in this. */
  text: string;
  data: Record<string, unknown>;
  values: { path: KeyPath; range: [number, number] }[];
  /** The line of a key, or of the nearest table that would hold it. */
  lineOf(path: KeyPath): number | null;
}

const MAX_DEPTH = 32;

/** Reads TOML, and remembers where each key was written. */
export function readDocument(file: string, source: string): Document {
  if (new TextEncoder().encode(source).length > MAX_MANIFEST_BYTES) {
    throw refusal(file, null, `The file is larger than the limit of ${MAX_MANIFEST_BYTES / KiB} KiB.`);
  }
  const text = source.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
  const program = parse(file, text);
  const lines = new Map<string, number>();
  const values: Document["values"] = [];

  function note(path: KeyPath, { loc }: AST.TOMLNode): void {
    if (path.length > MAX_DEPTH) throw refusal(file, loc.start.line, `This is nested over ${MAX_DEPTH} levels deep.`);
    // The parser would assign it to the prototype of every object.
    if (path.includes("__proto__")) throw refusal(file, loc.start.line, "__proto__ can't be a key. Rename it.");
    for (let length = path.length; length > 0; length--) {
      const id = JSON.stringify(path.slice(0, length));
      if (lines.has(id)) break;
      lines.set(id, loc.start.line);
    }
  }

  function visit(node: AST.TOMLTable | AST.TOMLKeyValue | AST.TOMLContentNode, parent: KeyPath): void {
    let path = parent;
    if (node.type === "TOMLTable") path = node.resolvedKey;
    if (node.type === "TOMLKeyValue") path = [...parent, ...getStaticTOMLValue(node.key)];
    note(path, node);
    if (node.type === "TOMLValue") values.push({ path, range: node.range });
    else if (node.type === "TOMLKeyValue") visit(node.value, path);
    else if (node.type === "TOMLArray") for (const [at, item] of node.elements.entries()) visit(item, [...path, at]);
    else for (const pair of node.body) visit(pair, path);
  }

  function lineOf(path: KeyPath): number | null {
    return path.length === 0 ? null : (lines.get(JSON.stringify(path)) ?? lineOf(path.slice(0, -1)));
  }

  for (const node of program.body[0].body) visit(node, []);
  return { text, data: getStaticTOMLValue(program), values, lineOf };
}

function parse(file: string, text: string): AST.TOMLProgram {
  try {
    return parseTOML(text, { tomlVersion: "1.1" });
  } catch (error) {
    if (error instanceof ParseError) {
      throw refusal(file, error.lineNumber, `This is not valid TOML (column ${error.column + 1}): ${error.message}.`);
    }
    if (error instanceof RangeError)
      throw refusal(file, null, "The file is nested too deeply, or a value is too long.");
    throw error;
  }
}

function refusal(file: string, line: number | null, message: string): ManifestError {
  return new ManifestError(file, [{ line, message }]);
}
