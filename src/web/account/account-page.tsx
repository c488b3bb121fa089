import { History, MonitorSmartphone, UserCog, Users } from 'lucide-react';
import { useSession } from '../session/session.tsx';
import { accountPath } from '../shell/paths.ts';
import { TabbedPage } from '../shell/tabbed-page.tsx';
import { AllAccounts, MyDevices } from './accounts.tsx';
import { AuditTrail } from './audit-trail.tsx';
import { Parked } from './parked.tsx';

const WholeTrail = () => (
  <>
    <Parked />
    <AuditTrail />
  </>
);

const OWN = { href: accountPath(), label: 'My devices', icon: MonitorSmartphone, Page: MyDevices };
const OF_THE_HUB = [
  { href: accountPath('accounts'), label: 'All accounts', icon: Users, Page: AllAccounts },
  { href: accountPath('audit'), label: 'Audit trail', icon: History, Page: WholeTrail },
];

export function AccountPage({ tab: name }: { tab: string | undefined }) {
  const { ownsHub } = useSession().me.account;
  const tabs = ownsHub ? [OWN, ...OF_THE_HUB] : [OWN];
  const { href, label, Page } = tabs.find((tab) => tab.href === accountPath(name)) ?? OWN;
  const header = (
    <>
      <UserCog /> <h1>Access</h1>
    </>
  );
  return (
    <TabbedPage name={label} header={header} label="Access" tabs={tabs} current={href}>
      <Page />
    </TabbedPage>
  );
}
