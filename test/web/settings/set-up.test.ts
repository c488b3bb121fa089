// One team, set up in the browser from nothing. Each test goes on from the one before.

import { once } from 'node:events';
import { readdirSync, readFileSync, utimesSync } from 'node:fs';
import { createServer, get } from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import type { Page } from 'playwright-core';
import { expect, it } from 'vitest';
import { builtFile } from '../../../src/system/installation.ts';
import { eventually, expectText, press } from '../../support/browser.ts';
import type { Installation, Running } from '../../support/processes.ts';
import { createRepository, writeFiles } from '../../support/repository.ts';
import { goTo, useVisits } from '../visits.ts';
import {
  dialogOf,
  expectRefused,
  expectSound,
  fill,
  flip,
  MARKUP,
  openTab,
  panelOf,
  rowOf,
  submit,
} from './support.ts';

const PAGE_LINK = /This computer's settings: (\S+)\n/;

const visits = useVisits({ node: false });
let laptop: Installation;
let node: Running;

async function manage(tab: string) {
  const page = await visits.open({ channel: 'lab' });
  await goTo(page, `/c/lab/manage/${tab}`);
  return page;
}

const freshLink = async (): Promise<string> => (await laptop.json('node', 'open')).link;
const channel = () => visits.team.api.call('channel', { channel: 'lab' });
const savedSettings = () => JSON.parse(readFileSync(path.join(laptop.home, 'node/settings.json'), 'utf8'));

it("sets up a channel and a computer with no command but two, and runs a task after the owner's yes", async () => {
  const { team, browser } = visits;
  await team.api.call('createChannel', { name: 'lab' });
  const admin = await manage('');
  await expectText(panelOf(admin, 'Roster'), 'No agent is on the roster');
  await expectText(panelOf(admin, 'Notify list'), 'The notify list is empty');
  await press(admin, 'Invite a computer');
  await fill(dialogOf(admin), { 'Machine account': 'Build' });
  await press(dialogOf(admin), 'Invite');
  await expectText(dialogOf(admin), 'muster node start');
  const [, link] = /muster join '(\S+)'/.exec(await dialogOf(admin).innerText())!;
  await expectSound(admin);
  await press(admin, 'Done');

  laptop = team.scratch.installation('laptop');
  const checkout = createRepository(path.join(laptop.userHome, 'code/core'), { '.gitignore': '.env\n' });
  writeFiles(checkout, { '.env': 'A=1\n' });
  await laptop.json('join', link, '--name', 'laptop');
  node = laptop.start('node', 'start');
  const owner = await browser.visit((await node.says(PAGE_LINK))[1]);
  await expectText(panelOf(owner, 'Status'), /No engine can be used.*It serves no channel/s);
  await fill(panelOf(owner, 'Identity'), { 'Display name': MARKUP });
  await owner.keyboard.press('Enter');
  await expectText(panelOf(owner, 'Identity'), 'Saved');
  await expectSound(owner);

  await openTab(owner, 'Engines');
  await press(owner, 'Add an ACP agent');
  await fill(dialogOf(owner), { Name: 'puppet', Command: 'agent | tee log' });
  await owner.keyboard.press('Enter');
  await expectRefused(dialogOf(owner), 'Command', 'agent | tee log', 'No shell runs this');
  await submit(
    owner,
    { Command: `"${process.execPath}" '${builtFile('../test/support/puppet-agent.js')}'` },
    'Add',
  );
  await expectText(rowOf(panelOf(owner, 'Engines'), 'puppet'), 'Ready');

  await openTab(owner, 'Channels');
  await flip(owner, 'Serve #lab');
  await expectText(rowOf(owner, 'lab'), 'Waiting for an admin');
  await press(panelOf(admin, 'Offers to serve'), 'Add build/laptop');
  await expectText(rowOf(owner, 'lab'), 'On the roster');
  await expectText(rowOf(panelOf(admin, 'Roster'), MARKUP), /Online.*0 of 2 at once.*puppet/s);
  await flip(admin, 'Agents work in this channel');
  await fill(panelOf(admin, 'Notify list'), { [team.handle]: true });
  await press(panelOf(admin, 'Notify list'), 'Save');
  await fill(panelOf(admin, 'Notification URL'), { Address: 'alerts' });
  await admin.keyboard.press('Enter');
  await expectRefused(panelOf(admin, 'Notification URL'), 'Address', 'alerts', 'http');
  await fill(panelOf(admin, 'Lease'), { Seconds: '5' });
  await admin.keyboard.press('Enter');
  await expectRefused(panelOf(admin, 'Lease'), 'Seconds', '5', 'from 15 seconds to 1 hour');
  await expectSound(admin);
  await fill(panelOf(admin, 'Lease'), { Seconds: '90' });
  await admin.keyboard.press('Enter');
  await eventually(channel).toMatchObject({ enabled: true, notify: [team.handle], leaseSeconds: 90 });

  await openTab(admin, 'Instruction');
  await fill(panelOf(admin, 'Default instruction'), { Instruction: `Be brief. ${MARKUP}` });
  await openTab(admin, 'Projects');
  await press(admin, 'Add a project');
  await fill(dialogOf(admin), {
    Folders: 'code/core',
    Prefix: `Before. ${MARKUP}`,
    Suffix: 'After.',
    Tag: 'my core',
  });
  await admin.keyboard.press('Enter');
  await expectRefused(dialogOf(admin), 'Tag', 'my core', 'A project tag has 1 to 32 letters');
  await expectSound(admin);
  await admin.keyboard.press('Escape');
  // The focus is back on the button, and the draft is kept.
  await dialogOf(admin).waitFor({ state: 'detached' });
  await admin.keyboard.press('Enter');
  await fill(dialogOf(admin), { Tag: 'Core' });
  await admin.keyboard.press('Enter');
  await expectRefused(dialogOf(admin), 'Folders', 'code/core', 'starts with / or ~/');
  await submit(admin, { Folders: '~/code/core\n' }, 'Add');
  await expectText(rowOf(admin, 'core'), /Cannot work on it.*Nobody may deploy it/s);
  await expectText(rowOf(owner, 'lab'), '[core]');
  await expectSound(owner);

  await openTab(owner, 'Folders');
  await press(owner, 'Grant a folder');
  await fill(dialogOf(owner), { Folder: '~/cod' });
  await owner.keyboard.press('Enter');
  await expectRefused(dialogOf(owner), 'Folder', '~/cod', '/laptop/cod');
  await submit(owner, { Folder: '~/code' }, 'Grant');
  await expectText(rowOf(admin, 'core'), 'Has the folders');

  await openTab(admin, 'Instruction');
  await press(admin, 'Save');
  await expectText(panelOf(admin, 'Default instruction'), /Put no secret here.*Saved/s);
  const preview = await panelOf(admin, 'Preview of the brief').locator('pre').innerText();
  expect(preview).toContain(`Be brief. ${MARKUP}\n\nBefore.`);
  await expectSound(admin);

  await openTab(owner, 'Oversight');
  await owner.getByRole('combobox', { name: 'Ask before taking a task' }).selectOption('Always');
  await owner.locator('select[aria-busy=true]').waitFor({ state: 'detached' });
  await expectSound(owner);
  const text = `@build [core] ${MARKUP} ${'Read all of this. '.repeat(40)}\n!echo`;
  const task = String((await team.api.call('post', { channel: 'lab', text })).task);
  await owner.getByRole('link', { name: 'A task waits for your yes' }).click();
  expect(await panelOf(owner, 'Waiting for your yes').locator('pre').innerText()).toBe(text);
  expect((await team.api.call('task', { task })).state).toBe('waiting');
  await expectSound(owner);
  await press(owner, `Approve ${task}`);
  await openTab(owner, 'Activity');
  const { result } = await team.reaches(task, 'done');
  expect(result).toContain(preview.replace('The task, as it was written', text));
  await owner.getByRole('searchbox').fill(task);
  await expectText(panelOf(owner, 'Activity log'), /Finished it.*asks in #lab/s);
  await expectSound(owner);
}, 240_000);

it('keeps keys, profiles, allowances, tools and targets, as the commands do', async () => {
  const secret = 'first-line-of-a-secret\nsecond-line';
  const owner = await visits.browser.visit((await freshLink()).replace('/#', '/keys#'));
  const answers: Promise<string>[] = [];
  owner.on('response', (response) => answers.push(response.text().catch(() => '')));
  await press(owner, 'Add a key');
  await fill(dialogOf(owner), { Name: 'DEPLOY_TOKEN', Value: secret });
  await press(dialogOf(owner), 'Add');
  await expectRefused(dialogOf(owner), 'Value', secret, 'keychain cannot be used');
  await submit(owner, { 'Keep it in a file that only I can read': true }, 'Add');
  expect(readFileSync(path.join(laptop.home, 'node/keys.json'), 'utf8')).toContain(JSON.stringify(secret));

  await openTab(owner, 'Deploy targets');
  await press(owner, 'Add a target');
  const target = { Name: 'staging', Command: `./deploy '${MARKUP}'`, DEPLOY_TOKEN: true };
  await submit(owner, { Project: ['#lab [core]'], ...target }, 'Add');
  await expectText(rowOf(owner, 'staging'), `./deploy '${MARKUP}'`);
  await expectSound(owner);
  await openTab(owner, 'Keys');
  await expectText(rowOf(owner, 'DEPLOY_TOKEN'), /In a file.*Used by the target staging/s);
  await expectSound(owner);

  await openTab(owner, 'Engines');
  await press(owner, 'Add a profile');
  await fill(dialogOf(owner), { Name: 'deep', Engine: ['codex'], Server: 'localhost:1' });
  await owner.keyboard.press('Enter');
  await expectRefused(dialogOf(owner), 'Server', 'localhost:1', 'starts with http://');
  await submit(owner, { Engine: ['puppet'], Effort: 'High', Server: '' }, 'Add');
  await owner.getByRole('combobox', { name: 'Default profile' }).selectOption('deep');
  await expectText(rowOf(owner, 'deep'), 'Default');
  await flip(owner, 'Offer opus');
  await expectSound(owner);

  await openTab(owner, 'Allowances');
  await press(owner, 'Add a server');
  await submit(owner, { Name: 'wiki', 'Or a command': 'wiki-mcp --read-only' }, 'Add');
  await press(owner, 'Allow more');
  await fill(dialogOf(owner), { Project: ['#lab [core]'], Kind: ['Variable'], Variable: 'DEPLOY_TOKEN' });
  await owner.keyboard.press('Enter');
  await expectRefused(dialogOf(owner), 'Variable', 'DEPLOY_TOKEN', "a deploy target's secret");
  await submit(owner, { Kind: ['File'], File: '.env' }, 'Allow');
  await expectSound(owner);

  await openTab(owner, 'Folders');
  await press(owner, 'Map a path');
  const elsewhere = writeFiles(path.join(laptop.userHome, 'elsewhere'), {});
  await submit(owner, { 'As the project names it': `/srv/${MARKUP}`, 'Folder here': elsewhere }, 'Map');
  await expectText(owner.getByRole('main'), 'A mapping grants nothing');
  expect(node.output()).not.toContain('A mapping grants nothing');
  await expectSound(owner);
  await press(owner, `Remove /srv/${MARKUP}`);

  await visits.team.api.call('setProject', {
    channel: 'lab',
    tag: 'core',
    check: `echo '${MARKUP}'; test -e .env && exit 3`,
  });
  await openTab(owner, 'Channels');
  await press(owner, 'Test #lab [core]');
  await expectText(dialogOf(owner), /The check command ended with 3\.\s+<img src=x[^]*does not pass/);
  await expectSound(owner);
  await press(owner, 'Done');
  await openTab(owner, 'Agent');
  await fill(panelOf(owner, 'Limits'), { 'Daily budget': '$20' });
  await owner.keyboard.press('Enter');
  await expectText(panelOf(owner, 'Limits'), 'Saved');
  await press(owner, 'Run a check-up');
  await expectText(dialogOf(owner), /\[core\] in #lab is ready[^]*Work reaches this computer/);
  await press(owner, 'Done');

  await openTab(owner, 'Tools');
  await expectText(rowOf(owner, 'iOS simulator'), 'Not found');
  await expectSound(owner);

  expect(savedSettings()).toMatchObject({
    targets: [{ channel: 'lab', tag: 'core', command: ['./deploy', MARKUP], secrets: ['DEPLOY_TOKEN'] }],
    profiles: [{ name: 'deep', engine: 'puppet', effort: 'high' }],
    mcpServers: [{ name: 'wiki', command: ['wiki-mcp', '--read-only'] }],
    maps: [],
    budget: '20usd',
  });
  const { stdout } = await laptop.exec(['node', 'status']);
  expect(stdout).toMatch(/node +online/);
  expect(stdout).toMatch(/Profiles\n +deep \(default\) +on +puppet high\n +opus +off/);
  expect(stdout).toMatch(/Allowances\n +#lab \[core\] +file +\S+\/code\/core\/\.env\n/);
  const received = (await Promise.all(answers)).join();
  expect(received).toContain('DEPLOY_TOKEN');
  expect(received + node.output()).not.toContain('first-line-of-a-secret');
}, 180_000);

it('manages roles, schedules and members, and shows a member the same without controls', async () => {
  const { team, browser } = visits;
  const admin = await manage('projects');
  await admin.getByRole('combobox', { name: 'Role of build/laptop in core' }).selectOption('Preferred');
  await flip(admin, 'build/laptop may deploy core');
  await expectText(rowOf(admin, 'core'), /Deploys to\s+staging/);
  await press(admin, 'Edit core');
  // Another admin's change to another field is not undone.
  await team.api.call('setProject', { channel: 'lab', tag: 'core', bots: ['reviewer'] });
  await submit(admin, { 'Check command': `echo '${MARKUP}'` }, 'Save');
  expect((await channel()).projects).toMatchObject([
    { check: `echo '${MARKUP}'`, bots: ['reviewer'], agents: [{ role: 'preferred', deploy: true }] },
  ]);
  await expectSound(admin);

  await openTab(admin, 'Schedules');
  await press(admin, 'Add a schedule');
  const plan = { Name: 'digest', 'What each run is to do': MARKUP, Repeats: ['week'] as [string] };
  await fill(dialogOf(admin), { ...plan, Weekday: ['Friday'], Time: '5pm', 'Time zone': 'Tokyo' });
  await admin.keyboard.press('Enter');
  await expectRefused(dialogOf(admin), 'Time zone', 'Tokyo', 'such as Asia/Tokyo');
  await expectSound(admin);
  await submit(admin, { 'Time zone': 'Asia/Tokyo', 'build/laptop': true }, 'Add');
  const digest = rowOf(admin, 'digest');
  await expectText(digest, /Every week on Friday at 17:00, Asia\/Tokyo.*Next runs(\s+Fri, [^\n]+17:00){5}/s);
  await press(admin, 'Run now digest');
  await digest.getByRole('link', { name: /\d\d:\d\d/ }).waitFor();
  await expectSound(admin);
  await press(admin, 'Pause digest');
  await press(admin, 'Edit digest');
  await submit(admin, { Repeats: ['day'], Project: ['core'] }, 'Save');
  const schedules = () => team.api.call('schedules', { channel: 'lab' });
  await eventually(schedules).toMatchObject([
    { every: 'day', on: null, project: 'core', agents: ['build/laptop'], paused: true, text: MARKUP },
  ]);
  await press(admin, 'Resume digest');
  await expectText(digest, 'Next runs');

  await openTab(admin, 'Spending');
  const budgets = panelOf(admin, 'Budgets');
  await fill(budgets, { 'For a day': '$50', 'For one task': '5' });
  await admin.keyboard.press('Enter');
  await expectRefused(budgets, 'For one task', '5', 'with its unit');
  await fill(budgets, { 'For one task': '2m tokens' });
  await admin.keyboard.press('Enter');
  await eventually(channel).toMatchObject({ budget: '50usd', taskCap: '2000000tokens' });
  await expectText(budgets, /Today: \S+ of \$50\.00/);
  await press(admin, 'Agent');
  await expectText(admin.getByRole('table'), /@build\/laptop\s+\d+ tokens/);
  await expectSound(admin);

  await openTab(admin, 'Slack');
  await fill(panelOf(admin, 'You in Slack'), { 'Member ID': 'u0123456789' });
  await admin.keyboard.press('Enter');
  await expectText(rowOf(admin, 'U0123456789'), 'Confirmed');
  await fill(panelOf(admin, 'Linked channel'), { 'Slack channel': 'C0123456789' });
  await admin.keyboard.press('Enter');
  await expectText(rowOf(admin, 'C0123456789'), /Not confirmed yet.*invite the Muster app/s);
  await expectSound(admin);
  await fill(panelOf(admin, 'Linked channel'), { 'Slack channel': '' });
  await admin.keyboard.press('Enter');
  await rowOf(admin, 'Not linked').waitFor();

  await openTab(admin, 'Members');
  await press(admin, 'Invite a person');
  await fill(dialogOf(admin), { Handle: 'member' });
  await admin.keyboard.press('Enter');
  const link = await dialogOf(admin).getByText('/join#').innerText();
  await press(admin, 'Done');
  await press(admin, `Make member ${team.handle}`);
  await press(admin, 'Step down');
  await expectText(rowOf(admin, team.handle), 'is the last admin');
  await expectSound(admin);

  const member = await browser.visit(link);
  await member.waitForURL('**/c/lab');
  await goTo(member, '/c/lab/manage');
  const main = member.getByRole('main');
  const controls = () =>
    main.locator('.panels').locator('button:enabled, input, textarea, select').allInnerTexts();
  for (const [tab, shown, own] of [
    ['Agents', '90 seconds', ['Invite a computer']],
    ['Instruction', 'The instruction is not shown to you', []],
    ['Projects', 'Preferred, may deploy', []],
    ['Schedules', 'Every day at 17:00', []],
    ['Spending', '50usd', ['Day', 'Project', 'Agent', expect.stringContaining('Last 7 days')]],
    ['Members', 'You', ['Leave', 'Invite a computer']],
  ] as const) {
    await openTab(member, tab);
    await expectText(main, shown);
    expect((await controls()).map((text) => text.trim())).toEqual(own);
    expect(await main.innerText()).not.toMatch(/Be brief|Before\./);
  }
  await press(admin, 'Make admin member');
  await member.getByRole('button', { name: 'Invite a person' }).waitFor();
  await openTab(member, 'Schedules');
  await press(member, 'Remove digest');
  await press(dialogOf(member), 'Remove');
  await eventually(schedules).toEqual([]);
  await press(admin, 'Remove member');
  await press(dialogOf(admin), 'Remove');
  await rowOf(admin, 'member').waitFor({ state: 'detached' });
  await openTab(admin, 'Audit trail');
  await expectText(panelOf(admin, 'Audit trail'), /remove member[^]*member remove schedule[^]*digest/);
  await expectSound(admin);
}, 180_000);

it('opens only on loopback, under its own name, and with an unused link', async () => {
  const link = await freshLink();
  const { origin, port, hash } = new URL(link);
  const post = (route: string, body: object, headers = {}) =>
    fetch(`${origin}/api/${route}`, { method: 'POST', body: JSON.stringify(body), headers });
  const signedIn = await post('sign-in', { secret: hash.slice(1) });
  const authorization = `Bearer ${(await signedIn.json()).token}`;
  expect(signedIn.headers.has('set-cookie')).toBe(false);
  const statusOf = (headers: Record<string, string>, route = '/api/view') =>
    new Promise((resolve) =>
      get(origin + route, { headers }, (answer) => resolve(answer.resume().statusCode)),
    );

  expect(await statusOf({ authorization })).toBe(200);
  expect(await statusOf({ authorization, host: `localhost:${port}` })).toBe(200);
  for (const host of [`example.com:${port}`, `127.0.0.1.example.com:${port}`])
    expect([await statusOf({ authorization, host }), await statusOf({ host }, '/')]).toEqual([403, 403]);
  expect(await statusOf({})).toBe(401);
  expect(await statusOf({ authorization: `Bearer ${hash.slice(1)}` })).toBe(401);
  expect((await post('actions/set', { 'max-tasks': '7' })).status).toBe(401);
  expect((await post('actions/set', { 'max-tasks': '7', name: '' }, { authorization })).status).toBe(400);
  expect(savedSettings().maxTasks).toBe(2);
  expect((await post('actions/set', { 'max-tasks': '7' }, { authorization })).status).toBe(200);
  expect(savedSettings().maxTasks).toBe(7);

  const listeners = readFileSync('/proc/net/tcp', 'utf8').matchAll(/: (\w+):(\w+) 0+:0+ 0A /g);
  const addresses = [...listeners].filter(([, , hex]) => parseInt(hex, 16) === Number(port));
  expect(addresses.map(([, address]) => address)).toEqual(['0100007F']);

  const stale = new URL(await freshLink()).hash.slice(1);
  const links = path.join(laptop.home, 'node/page');
  const earlier = new Date(Date.now() - 61 * 60_000);
  for (const name of readdirSync(links)) utimesSync(path.join(links, name), earlier, earlier);
  expect((await post('sign-in', { secret: stale })).status).toBe(401);

  const visitor = await visits.browser.visit(link);
  await expectText(visitor.getByRole('main'), /This link has been used.*muster node open/s);
  await expectSound(visitor);
  expect((await fetch(origin)).headers.get('content-security-policy')).toContain("default-src 'none'");
  expect(await (await fetch(`${visits.team.url}/settings.html`)).text()).not.toContain('Agent settings');
  expect(await (await fetch(origin)).text()).toContain('Agent settings');
});

it("lets no other site in a signed-in browser drive the hub or the node's page", async ({
  onTestFinished,
}) => {
  const site = createServer((_, response) =>
    response.setHeader('content-type', 'text/html').end('<p>Another site'),
  );
  await once(site.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => site.close().closeAllConnections());
  const elsewhere = `http://127.0.0.1:${(site.address() as AddressInfo).port}`;
  const app = await visits.open();
  const [settings, other] = [await app.context().newPage(), await app.context().newPage()];
  await settings.goto(await freshLink());
  await other.goto(elsewhere);
  await panelOf(settings, 'Status').waitFor();

  const post = (page: Page, url: string, init: object) =>
    page.evaluate(
      (call) =>
        fetch(call.url, { method: 'POST', ...call.init }).then(
          ({ status }) => status,
          () => 'blocked',
        ),
      { url, init },
    );
  const framed = async (url: string) => {
    await other.setContent(`<iframe src="${url}"></iframe>`);
    return other.frames().at(-1).url().startsWith(url);
  };
  expect(await framed(elsewhere)).toBe(true);

  for (const [own, key, route, fields, isDone] of [
    [
      app,
      'muster.token',
      'channels',
      { name: 'driven' },
      async () => (await visits.team.api.call('me', {})).channels.some(({ name }) => name === 'driven'),
    ],
    [
      settings,
      'muster.node-token',
      'actions/set',
      { 'max-tasks': '9' },
      async () => savedSettings().maxTasks === 9,
    ],
  ] as const) {
    const { origin } = new URL(own.url());
    const [url, body] = [`${origin}/api/${route}`, JSON.stringify(fields)];
    const token = await own.evaluate((name) => localStorage.getItem(name), key);
    const signed = { body, headers: { authorization: `Bearer ${token}` } };

    // What a form can send needs no permission, but the browser adds nothing that signs it in.
    const asAForm = { body, mode: 'no-cors', credentials: 'include' };
    await post(other, url, asAForm);
    expect(await post(own, url, asAForm)).toBe(401);
    expect(await post(other, url, signed)).toBe('blocked');
    expect(await framed(origin)).toBe(false);
    expect(await isDone()).toBe(false);

    expect(await post(own, url, signed)).toBe(200);
    expect(await isDone()).toBe(true);
  }
  await Promise.all([settings.close(), other.close()]);
  expect(
    (await visits.browser.leave(app)).filter((line) => !/CORS policy|frame-ancestors/.test(line)),
  ).toEqual([]);
});

it('shows in red that another computer has its identity, and warns before the driver ID changes', async () => {
  const { team, browser } = visits;
  const { driverId, agent } = await laptop.json('node', 'status');
  const twin = team.scratch.installation('twin');
  await twin.json('join', await visits.link('build', { machine: true }), '--driver-id', driverId);
  const twinNode = twin.start('node', 'start');
  const owner = await browser.visit((await twinNode.says(PAGE_LINK))[1]);
  const identity = panelOf(owner, 'Identity');
  const warning = identity.getByRole('alert');
  await expectText(warning, 'Another computer is using this identity.');
  expect(await warning.evaluate((each) => each.ownerDocument.defaultView.getComputedStyle(each).color)).toBe(
    'rgb(184, 38, 50)',
  );
  await expectSound(owner);

  await fill(identity, { 'Driver ID': 'twin' });
  await owner.keyboard.press('Enter');
  await expectText(dialogOf(owner), 'The old agent stays on its rosters');
  await press(owner, 'Cancel');
  await expectText(identity, agent);
  await press(identity, 'Save');
  await press(owner, 'Change it');
  await warning.waitFor({ state: 'detached' });
  await expectText(owner.getByRole('main').getByRole('status').first(), 'Online');
  expect(await identity.innerText()).not.toContain(agent);

  await flip(owner, 'Take work on this computer');
  await expectText(owner.getByRole('main'), 'Switched off');
  await twinNode.end();
  await expectText(owner.getByRole('main'), 'The node does not answer');
  expect(await twin.exec(['node', 'open'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('not running'),
  });
}, 120_000);
