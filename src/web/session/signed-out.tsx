import { Command } from '../ui/command.tsx';
import { Prose } from '../ui/prose.tsx';
import { Splash } from '../ui/splash.tsx';

export function SignedOut({ reason }: { reason: string | null }) {
  return (
    <Splash title="Sign in to Muster">
      {reason && (
        <p className="splash-reason" role="alert">
          <Prose text={reason} />
        </p>
      )}
      <p>This command gives you a fresh link for a browser:</p>
      <Command text="muster open" />
      <p className="faint">New to this team? Ask an admin to invite you.</p>
    </Splash>
  );
}
