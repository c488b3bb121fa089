import { expect, it, onTestFinished, vi } from 'vitest';

const mac = vi.hoisted(() => ({ name: '', uuid: '' }));
vi.mock('node:os', () => ({ hostname: () => mac.name }));
vi.mock('node:child_process', () => ({
  spawnSync: () => ({ stdout: `  {\n    "model" = <"Mac">\n    "IOPlatformUUID" = "${mac.uuid}"\n  }\n` }),
}));

it("derives a Mac's driver ID from its hardware, whatever the network calls it", async () => {
  const platform = vi.spyOn(process, 'platform', 'get').mockReturnValue('darwin');
  onTestFinished(() => platform.mockRestore());
  async function driverIdOn(name: string, uuid: string) {
    Object.assign(mac, { name, uuid });
    vi.resetModules();
    const { driverIdOf } = await import('../../src/node/identity.ts');
    return driverIdOf({ root: '/' } as never, { driverId: null } as never);
  }
  const atHome = await driverIdOn('laptop.local', 'A-1');
  expect(await driverIdOn('dhcp-17.office.example', 'A-1')).toBe(atHome);
  expect(await driverIdOn('laptop.local', 'B-2')).not.toBe(atHome);
});
