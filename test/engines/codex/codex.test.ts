import { expect, it } from 'vitest';
import { codex } from '../../../src/engines/codex/codex.ts';

function shakeHandsWith(version: string) {
  async function* messages() {
    yield { id: 1, result: { userAgent: `muster/${version} (Debian 12.0.0; x86_64) unknown (muster; 1)` } };
    await new Promise(() => {});
  }
  return codex.handshake({ messages: messages(), write() {} } as never, '/');
}

it('turns away a Codex that is too old for a session', async () => {
  await expect(shakeHandsWith('0.138.0')).rejects.toThrow(/0\.138\.0.*needs 0\.145\.0/);
  await expect(shakeHandsWith('0.145.0')).resolves.toBeUndefined();
});
