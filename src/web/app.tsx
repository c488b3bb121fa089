import { lazy, Suspense } from 'react';
import { ErrorBoundary } from 'react-error-boundary';
import { Redirect, Route, Switch } from 'wouter';
import { ChannelPage } from './channel/channel-page.tsx';
import type { Arrival } from './session/arrive.ts';
import { SessionProvider, useSession } from './session/session.tsx';
import { SignedOut } from './session/signed-out.tsx';
import { Command } from './ui/command.tsx';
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
        <Switch>
          <Route path="/c/:name">{({ name }) => <ChannelPage key={name} name={name.toLowerCase()} />}</Route>
          <Route path="/inspect/:actor">
            {({ actor }) => (
              <Suspense>
                <InspectorPage actor={actor.toLowerCase()} />
              </Suspense>
            )}
          </Route>
          <Route component={FirstChannel} />
        </Switch>
      </SessionProvider>
    </ErrorBoundary>
  );
}

function FirstChannel() {
  const { account, channels } = useSession().me;
  if (channels[0]) return <Redirect to={`/c/${channels[0].name}`} replace />;
  return (
    <Splash title="You are in no channel yet">
      <p>A channel’s admin can add you:</p>
      <Command text={`muster invite ${account.handle} --channel NAME`} />
    </Splash>
  );
}
