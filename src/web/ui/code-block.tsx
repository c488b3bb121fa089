import { lazy, Suspense } from 'react';
import { ErrorBoundary } from 'react-error-boundary';
import { CopyButton } from './command.tsx';
import { SCROLLS } from './keys.ts';

const Syntax = lazy(() => import('./syntax.ts'));

/** Some grammars take time that grows with the square of a line's length, and all readers would wait for it. */
const isHighlightable = (code: string) =>
  code.length <= 20_000 && !code.split('\n').some((line) => line.length > 500);

export function CodeBlock({ code, language }: { code: string; language: string | undefined }) {
  return (
    <div className="code-block">
      <pre {...SCROLLS}>
        <code>
          {language && isHighlightable(code) ? (
            <ErrorBoundary fallback={<>{code}</>}>
              <Suspense fallback={code}>
                <Syntax code={code} language={language} />
              </Suspense>
            </ErrorBoundary>
          ) : (
            code
          )}
        </code>
      </pre>
      <CopyButton text={code} of="this code" />
    </div>
  );
}
