/// <reference types="remark-parse" />
import './markdown.css';
import { Image } from 'lucide-react';
import { createContext, memo, type ReactNode, use } from 'react';
import { ErrorBoundary } from 'react-error-boundary';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkBreaks from 'remark-breaks';
import remarkGfm from 'remark-gfm';
import type { Processor } from 'unified';
import { CodeBlock } from './code-block.tsx';
import { isFormattable } from './formattable.ts';
import { highlight, type Names } from './highlight.ts';
import { SCROLLS } from './keys.ts';

const InsideLink = createContext(false);

/** react-markdown has emptied an address whose scheme is not safe. */
function Link({ href, children }: { href?: string; children?: ReactNode }) {
  if (use(InsideLink) || !href) return children;
  return (
    <a href={href} title={href} target={href.startsWith('#') ? undefined : '_blank'} rel="noreferrer">
      <InsideLink value>{children}</InsideLink>
    </a>
  );
}

const components: Components = {
  a: Link,
  pre({ node }) {
    const [code] = node?.children ?? [];
    const { properties, children: [text] = [] } = code?.type === 'element' ? code : { properties: undefined };
    const language = /^language-(.+)/.exec(String(properties?.className))?.[1]?.toLowerCase();
    return (
      <CodeBlock code={text?.type === 'text' ? text.value.replace(/\n$/, '') : ''} language={language} />
    );
  },
  input: ({ checked }) => (
    <input type="checkbox" checked={checked} disabled aria-label={checked ? 'Done' : 'To do'} />
  ),
  table: ({ children }) => <table {...SCROLLS}>{children}</table>,
  // To load an image would tell its host who reads this, and whatever an engine put into the address.
  img: ({ src, alt }) => (
    <Link href={src}>
      <Image /> {alt || src}
    </Link>
  ),
};

/** What looks like HTML is ordinary text, as it is to the reader of mentions. */
function withoutHtml(this: Processor) {
  (this.data().micromarkExtensions ??= []).push({ disable: { null: ['htmlFlow', 'htmlText'] } });
}

/** With `names`, the mentions of those names and the tag are highlighted. */
export const Markdown = memo(function Markdown({ text, names }: { text: string; names?: Names }) {
  const highlights = names ? [() => highlight(text, names)] : [];
  const unformatted = (
    <pre className="plain" {...SCROLLS}>
      {text}
    </pre>
  );
  if (!isFormattable(text)) return <div className="markdown">{unformatted}</div>;
  return (
    <div className="markdown">
      <ErrorBoundary resetKeys={[text]} fallback={unformatted}>
        <ReactMarkdown
          remarkPlugins={[withoutHtml, remarkGfm, ...highlights, remarkBreaks]}
          components={components}
        >
          {text}
        </ReactMarkdown>
      </ErrorBoundary>
    </div>
  );
});
