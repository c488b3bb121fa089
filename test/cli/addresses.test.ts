import { describe, expect, it } from 'vitest';
import { listenAddress, publicUrl } from '../../src/cli/addresses.ts';
import { readLink } from '../../src/cli/link.ts';
import { reachableAddress } from '../../src/cli/run/reachable.ts';

describe('--listen', () => {
  it.each([
    ['0.0.0.0', { host: '0.0.0.0' }],
    [':4600', { port: 4600 }],
    [' 4600 ', { port: 4600 }],
    ['*:4600', { port: 4600 }],
    ['Hub.Example:443', { host: 'hub.example', port: 443 }],
    ['HTTPS://hub.example:4600/', { host: 'hub.example', port: 4600 }],
    ['[::]:4600', { host: '::', port: 4600 }],
    ['[::1]', { host: '::1' }],
    ['::', { host: '::' }],
    ['2001:DB8:0::1', { host: '2001:db8::1' }],
  ])('reads %j', (typed, address) => expect(listenAddress(typed)).toEqual(address));

  it.each(['', ':', ':70000', 'hub:http', 'two words', 'hub/muster', 'me@hub', '1:2:3'])(
    'refuses %j',
    (typed) => expect(() => listenAddress(typed)).toThrow(/Give an address|whole number/),
  );
});

describe('--url', () => {
  it.each(['hub.example', ' HTTPS://Hub.Example:443/ '])('reads %j', (typed) =>
    expect(publicUrl(typed)).toBe('https://hub.example'),
  );

  it.each([
    ['http://hub.example', 'unencrypted'],
    ['https://hub.example/muster', 'no path'],
    ['https://0.0.0.0:4600', 'the team reaches'],
    ['https://me:secret@hub.example', 'the team reaches'],
  ])('refuses %j', (typed, why) => expect(() => publicUrl(typed)).toThrow(why));
});

describe('the address for links', () => {
  const at = (address: string, internal = false) => ({
    address,
    internal,
    family: address.includes(':') ? 'IPv6' : 'IPv4',
  });
  const one = {
    lo: [at('127.0.0.1', true)],
    docker0: [at('172.17.0.1')],
    eth0: [at('192.0.2.1'), at('2001:db8::1')],
  };
  const two = { ...one, wlan0: [at('198.51.100.1')] };

  it('is the only one that others can reach', () => {
    expect(reachableAddress({ port: 4600 }, one)).toBe('192.0.2.1');
    expect(reachableAddress({ port: 4600 }, { eth0: [at('fe80::1'), at('2001:db8::1')] })).toBe(
      '2001:db8::1',
    );
  });

  it('is asked for when there are several or none, unless links already name one', () => {
    expect(() => reachableAddress({ port: 4600 }, two)).toThrow('--url https://198.51.100.1:4600');
    expect(() => reachableAddress({ port: 4600 }, { lo: one.lo })).toThrow('no network address');
    expect(reachableAddress({ port: 4600, earlier: '198.51.100.1' }, two)).toBe('198.51.100.1');
  });
});

it('a link keeps its pin at the end of a sentence, and one that is cut short is refused', () => {
  const pin = 'p'.repeat(43);
  expect(readLink(`https://hub.example/join#s.${pin}.`)).toEqual({
    url: 'https://hub.example',
    secret: 's',
    pin,
  });
  expect(() => readLink(`https://hub.example/join#s.${pin.slice(1)}`)).toThrow('damaged');
});
