import type { ReactNode } from "react";
import renderMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";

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
  input: ({ checked }) => (checked ? "☑" : "☐"),
};

const DEEPEST = 40;

interface Branch {
  type: string;
  children?: Branch[];
}

function refuseDeepNesting(branch: Branch, depth: number): void {
  if (depth > DEEPEST) throw new RangeError("The Markdown is nested too deeply to draw.");
  for (const child of branch.children ?? []) refuseDeepNesting(child, depth + 1);
}

const PLUGINS = [remarkGfm, () => (tree: Branch) => refuseDeepNesting(tree, 0)];

/** Markdown with HTML left as text. What would overflow the stack is shown as it came. */
export default function Markdown({ text }: { text: string }): ReactNode {
  let content: ReactNode;
  try {
    content = renderMarkdown({ children: text, remarkPlugins: PLUGINS, components: COMPONENTS });
  } catch {
    content = <p>{text}</p>;
  }
  return <div className="markdown">{content}</div>;
}
