import { expect, it } from 'vitest';
import { ownNetworks, whyNotPublic } from '../../src/system/public-address.ts';

it.each([
  '93.184.216.34',
  '172.32.0.1',
  '100.128.0.1',
  '2606:4700::1',
  '::ffff:93.184.216.34',
  '64:ff9b::5db8:d822',
])('takes %s as public', (address) => expect(whyNotPublic(address, [])).toBeUndefined());

it.each([
  '127.0.0.1',
  '127.9.9.9',
  '0.0.0.0',
  '0.1.2.3',
  '10.0.0.1',
  '172.16.0.1',
  '192.168.1.1',
  '100.64.0.1',
  '169.254.1.1',
  '198.18.0.1',
  '224.0.0.1',
  '240.0.0.1',
  '255.255.255.255',
  '::',
  '::1',
  'fe80::1',
  'fe80::1%eth0',
  'fd00::1',
  'fec0::1',
  'ff02::1',
  '::7f00:1',
  '::10.0.0.1',

  '::ffff:127.0.0.1',
  '::ffff:a00:1',
  '::ffff:0:a00:1',
  '64:ff9b::7f00:1',
  '64:ff9b:1::1',
  '2002:a00:1::1',
  '2001::1',
  'example.test',
])('refuses %s', (address) => expect(whyNotPublic(address, [])).toContain(address));

it.each([
  ['93.184.216.34', '93.184.216.34/32'],
  ['::ffff:93.184.216.34', '93.184.216.34/32'],
  ['64:ff9b::5db8:d822', '93.184.216.34/32'],
  ['93.184.216.1', '93.184.216.34/24'],
  ['2606:4700::1', '2606:4700::7/64'],
])('refuses the public %s on a computer at %s', (address, network) => {
  expect(whyNotPublic(address, [network])).toContain('this computer or its local network');
  expect(whyNotPublic(address, ['93.184.217.1/24', '2606:4701::7/64'])).toBeUndefined();
});

it("reads this computer's networks", () => expect(ownNetworks()).toContain('127.0.0.1/8'));
