import { Component, type ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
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

/** Markdown with HTML left as text. What the parser can't cope with, such as endless nesting, is shown as it came. */
export default class Markdown extends Component<{ text: string }, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError(): { failed: boolean } {
    return { failed: true };
  }

  override render(): ReactNode {
    return (
      <div className="markdown">
        {this.state.failed ? (
          <p>{this.props.text}</p>
        ) : (
          <ReactMarkdown remarkPlugins={[remarkGfm]} components={COMPONENTS}>
            {this.props.text}
          </ReactMarkdown>
        )}
      </div>
    );
  }
}
