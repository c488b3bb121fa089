import { Hash } from 'lucide-react';
import { lazy, Suspense } from 'react';
import { ErrorBoundary } from 'react-error-boundary';
import { Redirect, Route, Switch } from 'wouter';
import { AccountPage } from './account/account-page.tsx';
import { ChannelPage, lastChannel } from './channel/channel-page.tsx';
import { LiveProvider } from './live/live.tsx';
import { ManagePage } from './manage/manage-page.tsx';
import { SearchPage } from './search/search-page.tsx';
import type { Arrival } from './session/arrive.ts';
import { SessionProvider, useSession } from './session/session.tsx';
import { SignedOut } from './session/signed-out.tsx';
import { Page } from './shell/page.tsx';
import { channelPath } from './shell/paths.ts';
import { Shell } from './shell/shell.tsx';
import { NeedsMePage, TasksPage } from './tasks/task-pages.tsx';
import { Empty } from './ui/empty.tsx';
import { Splash } from './ui/splash.tsx';

const InspectorPage = lazy(() => import('./inspector/inspector.tsx'));

export function App({ arrival }: { arrival: Arrival }) {
  if (arrival.type === 'signed-out') return <SignedOut reason={arrival.reason} />;
  return (
    <ErrorBoundary
      fallback={
        <Splash title="This page ran into an error">
          <p>Reload it to go on. Running tasks are not affected.</p>
        </Splash>
      }
    >
      <SessionProvider token={arrival.token}>
        <LiveProvider>
          <Switch>
            <Route path="/inspect/:actor">
              {({ actor }) => (
                <Suspense>
                  <InspectorPage actor={actor.toLowerCase()} />
                </Suspense>
              )}
            </Route>
            <Route component={Pages} />
          </Switch>
        </LiveProvider>
      </SessionProvider>
    </ErrorBoundary>
  );
}

function Pages() {
  return (
    <Shell>
      <Switch>
        <Route path="/c/:name">{({ name }) => <ChannelPage key={name} name={name.toLowerCase()} />}</Route>
        <Route path="/c/:channel/manage/:tab?">
          {({ channel }) => <ManagePage channel={channel.toLowerCase()} />}
        </Route>
        <Route path="/account/:tab?">{({ tab }) => <AccountPage tab={tab} />}</Route>
        <Route path="/needs-me" component={NeedsMePage} />
        <Route path="/tasks" component={TasksPage} />
        <Route path="/search" component={SearchPage} />
        <Route component={Home} />
      </Switch>
    </Shell>
  );
}

function Home() {
  const { account, channels } = useSession().me;
  const channel = channels.find(({ name }) => name === lastChannel.get()) ?? channels[0];
  if (channel) return <Redirect to={channelPath(channel.name)} replace />;
  return (
    <Page name="Welcome" header={<h1>Welcome</h1>}>
      <Empty Icon={Hash} title="You are in no channel yet">
        <p>Create one with the plus in the sidebar, or ask a channel’s admin to add @{account.handle}.</p>
      </Empty>
    </Page>
  );
}
