import { useSession } from '../session/session.tsx';

/** Narrows a list to one channel. The empty name stands for all. */
export function ChannelFilter({ value, onChange }: { value: string; onChange: (channel: string) => void }) {
  const { channels } = useSession().me;
  return (
    <select
      className="text-input"
      aria-label="Channel"
      value={value}
      onChange={({ target }) => onChange(target.value)}
    >
      <option value="">All channels</option>
      {channels.map(({ name }) => (
        <option key={name} value={name}>
          #{name}
        </option>
      ))}
    </select>
  );
}
