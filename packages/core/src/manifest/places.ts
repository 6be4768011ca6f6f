import { type AST, getStaticTOMLValue, parseTOML } from "toml-eslint-parser";

export type KeyPath = readonly PropertyKey[];

/** Where a table, a key or a list's item was written. */
export interface Place {
  path: KeyPath;
  line: number;
  /** The offsets of a plain value, or of a comment, whose path is empty. */
  range: [number, number] | null;
}

/** No key that Torpor reads lies deeper, and whatever does is one value with its parent. */
const DEPTH = 4;

/**
 * Finds every key in valid TOML, in the order of writing, and then every comment. The
 * parser that keeps positions is the slower one, and its stack overflows on a string of about 100 KiB, so it is only
 * asked where things are. Then it answers `null`.
 */
export function findPlaces(text: string): Place[] | null {
  const places: Place[] = [];
  function visit(node: AST.TOMLTable | AST.TOMLKeyValue | AST.TOMLContentNode, parent: KeyPath): void {
    let path = parent;
    if (node.type === "TOMLTable") path = node.resolvedKey;
    if (node.type === "TOMLKeyValue") path = [...parent, ...getStaticTOMLValue(node.key)];
    path = path.slice(0, DEPTH);
    places.push({ path, line: node.loc.start.line, range: node.type === "TOMLValue" ? node.range : null });
    if (node.type === "TOMLKeyValue") visit(node.value, path);
    else if (node.type === "TOMLArray") for (const [at, item] of node.elements.entries()) visit(item, [...path, at]);
    else if (node.type !== "TOMLValue") for (const pair of node.body) visit(pair, path);
  }
  try {
    const { body, comments } = parseTOML(text, { tomlVersion: "1.1" });
    for (const node of body[0].body) visit(node, []);
    return [...places, ...comments.map(({ loc, range }) => ({ path: [], line: loc.start.line, range }))];
  } catch {
    return null;
  }
}

/** The line of a key, or else of the nearest table that would hold it. */
export function lineOf(places: Place[], path: KeyPath): number | null {
  if (path.length === 0) return null;
  const found = places.find((place) => path.every((part, at) => place.path[at] === part));
  return found?.line ?? lineOf(places, path.slice(0, -1));
}
