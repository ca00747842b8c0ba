#!/usr/bin/env node
// What the race's rows cost before any tool does anything: starting a program, and Chrome's own work over a bare pipe.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { extname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CHROME_ARGS, chromePath, cli } from '../gauntlet/lib/tools.mjs';

const [site = '/usr/share/doc/python3.11/html', pages = 'tutorial/index.html,library/json.html,library/stdtypes.html'] = process.argv.slice(2);
// The race holds the tokenizer too, and a larger process takes longer to start another.
createRequire(resolve(process.env.PEERS ?? 'node_modules', 'x'))('gpt-tokenizer');

const TYPES = { '.html': 'text/html; charset=utf-8', '.css': 'text/css', '.js': 'text/javascript', '.svg': 'image/svg+xml' };
const server = createServer(async (request, response) => {
  const { pathname } = new URL(request.url, 'http://127.0.0.1');
  const form = `<!doctype html>${'<p><label>Field <input></label>'.repeat(8)}`;
  const body = pathname === '/form.html' ? form : await readFile(join(site, pathname)).catch(() => '');
  response.writeHead(200, { 'content-type': TYPES[extname(pathname)] ?? 'application/octet-stream' }).end(body);
});
await once(server.listen(0, '127.0.0.1'), 'listening');

const home = mkdtempSync(join(tmpdir(), 'floor-'));
const features = 'WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,SpareRendererForSitePerProcess,BackForwardCache,RenderDocument,ProactivelySwapBrowsingInstance,DeferRendererTasksAfterInput';
const chrome = spawn(chromePath(), [...CHROME_ARGS, '--headless', '--remote-debugging-pipe', '--no-startup-window', '--no-first-run', '--disable-extensions',
  '--disable-component-extensions-with-background-pages', '--disable-component-update', `--disable-features=${features}`, `--user-data-dir=${home}`],
  { stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'] });
const waiting = new Map();
let lastId = 0, unread = '', sessionId;
chrome.stdio[4].setEncoding('utf8').on('data', text => {
  const messages = (unread + text).split('\0');
  unread = messages.pop();
  for (const message of messages.map(raw => JSON.parse(raw))) waiting.get(message.id ?? message.method)?.(message.result);
});
const next = key => new Promise(done => waiting.set(key, done));
const send = (method, params) => {
  chrome.stdio[3].write(`${JSON.stringify({ id: ++lastId, method, params, sessionId })}\0`);
  return next(lastId);
};
const evaluate = expression => send('Runtime.evaluate', { expression });
const load = path => Promise.all([next('Page.loadEventFired'), send('Page.navigate', { url: `http://127.0.0.1:${server.address().port}/${path}` })]);

const floors = {};
async function time(name, runs, work) {
  const spans = [];
  for (let run = 0; run < runs; run++) {
    const start = performance.now();
    await work(run);
    spans.push(performance.now() - start);
  }
  floors[name] = { ms: Number(spans.toSorted((a, b) => a - b)[runs >> 1].toFixed(1)) };
}

const { targetId } = await send('Target.createTarget', { url: 'about:blank', width: 1280, height: 807, newWindow: true });
({ sessionId } = await send('Target.attachToTarget', { targetId, flatten: true }));
await send('Page.enable');
await load('form.html');
await sleep(1000);
const program = command => cli(command, { home, env: {}, log() {} });
const [nothing, tabrail] = [program(['true']), program([resolve(process.env.TABRAIL ?? 'bin/tabrail')])];
await time('start `true`', 21, () => nothing());
await time('start `tabrail version`', 21, () => tabrail('version'));
await time('start `true`, evaluate', 21, async run => { await nothing(); await evaluate(`${run}+1000`); });
for (const [name, start] of [['`true`', () => nothing()], ['`tabrail version`', () => tabrail('version')]]) {
  await time(`9 times: start ${name}, focus, insert text, read back`, 7, async run => {
    for (let field = 0; field < 9; field++) {
      await start();
      await evaluate(`(f => { f.focus(); f.select() })(document.querySelectorAll('input')[${field % 8}])`);
      await send('Input.insertText', { text: `v${run}` });
      await evaluate('document.activeElement.value');
    }
  });
}
for (const path of pages.split(',')) {
  await time(`start \`true\`, load ${path}`, 3, async run => { await nothing(); await load(`${path}?${run}`); });
  await time(`start \`true\`, innerText of ${path}`, 7, async () => { await nothing(); await evaluate('document.body.innerText'); });
}
console.table(floors);

sessionId = undefined;
send('Browser.close');
await once(chrome, 'exit');
server.close();
server.closeAllConnections();
rmSync(home, { recursive: true, force: true, maxRetries: 5 });
