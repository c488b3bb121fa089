import './search.css';
import { keepPreviousData, useInfiniteQuery } from '@tanstack/react-query';
import { Search, SearchX } from 'lucide-react';
import { type KeyboardEvent, useEffect, useState } from 'react';
import { Link, useLocation, useSearchParams } from 'wouter';
import type { Message } from '../../protocol/resources.ts';
import { cardIn, titleOf } from '../card/states.ts';
import { useSession } from '../session/session.tsx';
import { ChannelFilter } from '../shell/channel-filter.tsx';
import { Page } from '../shell/page.tsx';
import { messagePath, searchPath } from '../shell/paths.ts';
import { authorOf } from '../timeline/quote.tsx';
import { AuthorAvatar } from '../timeline/row.tsx';
import { Empty } from '../ui/empty.tsx';
import { focusNext, onPlainKey } from '../ui/keys.ts';
import { Moment } from '../ui/moment.tsx';
import { Problem } from '../ui/problem.tsx';
import { asTyped, excerpt } from './excerpt.ts';

const TYPING_PAUSE = 200;
const STOPS = '.search-field, .hits a';

const focus = (field: HTMLElement | null) => field?.focus();

const walk = (event: KeyboardEvent) =>
  onPlainKey(event, {
    ArrowUp: () => focusNext(event.currentTarget, STOPS, -1),
    ArrowDown: () => focusNext(event.currentTarget, STOPS, 1),
  });

export function SearchPage() {
  const [params] = useSearchParams();
  const [, navigate] = useLocation();
  const query = params.get('q') ?? '';
  const channel = params.get('in') ?? '';
  /** What the address does not have yet. */
  const [typed, setTyped] = useState<string | null>(null);
  useEffect(() => {
    if (typed === null) return undefined;
    const timer = setTimeout(() => {
      navigate(searchPath(typed, channel), { replace: true });
      setTyped(null);
    }, TYPING_PAUSE);
    return () => clearTimeout(timer);
  }, [typed, channel, navigate]);

  const header = (
    <>
      <Search /> <h1>Search</h1>
    </>
  );
  return (
    <Page name="Search" header={header}>
      <div className="pane-scroller">
        <search className="pane-filters">
          <input
            ref={focus}
            type="search"
            className="text-input search-field"
            aria-label="Search"
            placeholder="Search messages and cards"
            maxLength={199}
            value={typed ?? query}
            onChange={({ target }) => setTyped(target.value)}
            onKeyDown={walk}
          />
          <ChannelFilter
            value={channel}
            onChange={(name) => navigate(searchPath(query, name), { replace: true })}
          />
        </search>
        {query.trim() === '' ? (
          <Empty Icon={Search} title="Find what was said or done">
            <p>Messages, results, milestones and the names of files. Put a “phrase” in quotes.</p>
          </Empty>
        ) : (
          <Hits query={query} channel={channel} />
        )}
      </div>
    </Page>
  );
}

function Hits({ query, channel }: { query: string; channel: string }) {
  const { client } = useSession();
  const { data, error, hasNextPage, fetchNextPage, isFetching } = useInfiniteQuery({
    queryKey: ['search', query, channel],
    queryFn: ({ pageParam: before, signal }) =>
      client.call('search', { query: asTyped(query), channel: channel || undefined, before }, signal),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: ({ messages, more }) => (more ? messages.at(-1)?.order : undefined),
    refetchInterval: ({ state }) => state.data?.pages[0]?.complete === false && 1000,
    placeholderData: keepPreviousData,
    gcTime: 60_000,
  });
  const hits = data?.pages.flatMap(({ messages }) => messages);
  const indexing = data?.pages[0]?.complete === false;
  return (
    <>
      <Problem text={error?.message} />
      <div aria-live="polite">
        {indexing && (
          <p className="pane-more faint">The hub is still indexing its history. More may appear.</p>
        )}
        {hits?.length === 0 && !indexing && (
          <Empty Icon={SearchX} title="Nothing found">
            <p>A hit has every word. Try fewer{channel && ', or all channels'}.</p>
          </Empty>
        )}
      </div>
      <ul className="hits" aria-label="Hits">
        {hits?.map((message) => (
          <Hit key={message.id} message={message} query={query} />
        ))}
      </ul>
      {hasNextPage && (
        <div className="pane-more">
          <button type="button" className="button" disabled={isFetching} onClick={() => void fetchNextPage()}>
            Older hits
          </button>
        </div>
      )}
    </>
  );
}

function Hit({ message, query }: { message: Message; query: string }) {
  const card = cardIn(message);
  const parts = card
    ? [titleOf(card), card.reason, card.result, ...card.milestones]
    : [message.text, ...message.attachments.map(({ name }) => name)];
  return (
    <li>
      <Link href={messagePath(message.channel, message.id)} onKeyDown={walk}>
        <AuthorAvatar message={message} />
        <span className="row-heading">
          <bdi className="row-author clip">{authorOf(message)}</bdi>
          <span className="clip">#{message.channel}</span>
          <Moment at={message.at} />
        </span>
        <span className="hit-text">
          {excerpt(parts.filter(Boolean).join(' · '), query).map((piece, index) =>
            index % 2 ? <mark key={index}>{piece}</mark> : piece,
          )}
        </span>
      </Link>
    </li>
  );
}
