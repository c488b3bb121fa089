import { Command } from '../ui/command.tsx';
import { Problem } from '../ui/problem.tsx';
import { Splash } from '../ui/splash.tsx';

export function SignedOut({ reason }: { reason: string | null }) {
  return (
    <Splash title="Sign in to Muster">
      <Problem text={reason} />
      <p>
        You sign in with a link that works once. For a fresh one, run this on a computer that is signed in:
      </p>
      <Command text="muster open" />
      <p className="faint">New to this team? Ask a member for an invitation.</p>
    </Splash>
  );
}
