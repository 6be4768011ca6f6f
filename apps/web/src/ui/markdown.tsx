import { safeText } from "@torpor/core/safe-text";
import { type FC, memo, type ReactNode } from "react";
import renderMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { Scroller } from "./scroller.tsx";

const Outward = ({ href, children }: { href?: string; children?: ReactNode }): ReactNode =>
  href && /^(https?|mailto):/i.test(href) ? (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer nofollow" className="link">
      {children}
    </a>
  ) : (
    children
  );

const COMPONENTS: Components = {
  a: Outward,
  // Fetching an image would let an agent send data anywhere, just by being read.
  img: ({ src, alt }) => <Outward href={String(src ?? "")}>{alt || "image"}</Outward>,
  table: ({ children }) => (
    <Scroller label="Table">
      <table>{children}</table>
    </Scroller>
  ),
  input: ({ checked }) => (checked ? "☑" : "☐"),
};

const DEEPEST = 40;
const MOST_CELLS = 5000;

interface Branch {
  type: string;
  value?: string;
  alt?: string | null;
  /** One for each column of a table. */
  align?: unknown[] | null;
  children?: Branch[];
}

function disarm(branch: Branch, depth: number): void {
  if (depth > DEEPEST) throw new RangeError("The Markdown is nested too deeply to draw.");
  // Short rows are padded, so a few kilobytes can ask for millions of cells.
  if ((branch.align?.length ?? 0) * (branch.children?.length ?? 0) > MOST_CELLS)
    throw new RangeError("The table is too large to draw.");
  // A reference such as &#x202e; has only now become the character.
  branch.value &&= safeText(branch.value);
  branch.alt &&= safeText(branch.alt);
  for (const child of branch.children ?? []) disarm(child, depth + 1);
}

const PLUGINS = [remarkGfm, () => (tree: Branch) => disarm(tree, 0)];

/** Markdown with HTML left as text. What would overwhelm the browser is shown as it came. */
const Markdown: FC<{ text: string }> = memo(({ text }: { text: string }) => {
  let content: ReactNode;
  try {
    content = renderMarkdown({ children: text, remarkPlugins: PLUGINS, components: COMPONENTS });
  } catch {
    content = <p>{text}</p>;
  }
  return <div className="markdown">{content}</div>;
});

export default Markdown;
