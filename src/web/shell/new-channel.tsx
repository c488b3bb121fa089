import { useQueryClient } from '@tanstack/react-query';
import { type SyntheticEvent, useState } from 'react';
import { useLocation } from 'wouter';
import { useCall } from '../session/use-call.ts';
import { Modal } from '../ui/modal.tsx';
import { Problem } from '../ui/problem.tsx';
import { channelPath } from './paths.ts';

export function NewChannel({ onClose }: { onClose: () => void }) {
  const { mutate, isPending, error } = useCall('createChannel');
  const queries = useQueryClient();
  const [, navigate] = useLocation();
  const [name, setName] = useState('');

  function create(event: SyntheticEvent) {
    event.preventDefault();
    const onSuccess = (channel: { name: string }) => {
      void queries.invalidateQueries({ queryKey: ['me'] });
      onClose();
      navigate(channelPath(channel.name));
    };
    mutate({ name: name.trim().replace(/\s+/g, '-') }, { onSuccess });
  }

  return (
    <Modal title="Create a channel" onClose={onClose}>
      <form className="new-channel" onSubmit={create}>
        <label>
          Name
          <input
            className="text-input"
            data-first
            value={name}
            placeholder="mobile-app"
            autoCapitalize="none"
            spellCheck={false}
            onChange={({ target }) => setName(target.value)}
          />
        </label>
        <p className="faint">You become its admin. Only the people whom you add can see it.</p>
        <Problem text={error?.message} />
        <button type="submit" className="button primary" disabled={isPending || name.trim() === ''}>
          Create
        </button>
      </form>
    </Modal>
  );
}
