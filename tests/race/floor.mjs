#!/usr/bin/env node
// The race with two more racers, which do the least that any tool must: they ask Chrome for each thing over a bare pipe,
// and check nothing. `tabrail-floor-cli` has a Go program ask for each over a socket, and print the answer. It takes the race's arguments.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { chromePath, cli } from '../gauntlet/lib/tools.mjs';
import { racers } from './racers.mjs';

const scratch = mkdtempSync(join(tmpdir(), 'floor-'));
process.on('exit', () => rmSync(scratch, { recursive: true }));
writeFileSync(join(scratch, 'ask.go'), `package main

import "syscall"

var answer [1 << 16]byte

func main() {
	socket, _ := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	syscall.Connect(socket, &syscall.SockaddrUnix{Name: "door"})
	for {
		n, err := syscall.Read(socket, answer[:])
		if n > 0 {
			syscall.Write(1, answer[:n])
		} else if err != syscall.EINTR {
			return
		}
	}
}
`);
execFileSync('go', ['build', '-o', 'ask', 'ask.go'], { cwd: scratch });

// Chrome gets the very flags that tabrail gives it.
const flags = await (async () => {
  const tool = await racers['tabrail-cli'](scratch);
  await tool.open('about:blank');
  const run = cli([process.env.TABRAIL ? resolve(process.env.TABRAIL) : 'tabrail'], { home: scratch, env: { TABRAIL_HOME: scratch }, log() {} });
  const { pid } = JSON.parse(await run('status', '--daemon', '--json')).data.browsers[0];
  const all = readFileSync(`/proc/${pid}/cmdline`, 'utf8').split(/\0| (?=--)/);
  await tool.stop();
  return all.slice(all.indexOf('--remote-debugging-pipe')).filter(flag => flag && !flag.startsWith('--user-data-dir'));
})();

function connect(chrome) {
  const waiting = new Map();
  let lastId = 0, unread = '';
  chrome.stdio[4].setEncoding('utf8').on('data', text => {
    const messages = (unread + text).split('\0');
    unread = messages.pop();
    for (const message of messages.map(raw => JSON.parse(raw))) waiting.get(message.id ?? message.method)?.(message.result);
  });
  const next = key => new Promise(done => waiting.set(key, done));
  const send = (method, params, sessionId) => {
    chrome.stdio[3].write(`${JSON.stringify({ id: ++lastId, method, params, sessionId })}\0`);
    return next(lastId);
  };
  return { next, send };
}

const CONTROLS = `document.querySelectorAll('label > input, p > button')`;
const LOOK = `[...${CONTROLS}].map((e, i) => '[' + i + '] button "' + e.parentNode.textContent + '\\n').join('') + document.body.innerText`;

async function floor(home, step) {
  const chrome = spawn(chromePath(), [...flags, `--user-data-dir=${home}`], { stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'] });
  const { next, send } = connect(chrome);
  const { browserContextId } = await send('Target.createBrowserContext');
  const { targetId } = await send('Target.createTarget', { url: 'about:blank', width: 1280, height: 807, newWindow: true, browserContextId });
  const { sessionId } = await send('Target.attachToTarget', { targetId, flatten: true });
  const ask = (method, params) => send(method, params, sessionId);
  const evaluate = async expression => String((await ask('Runtime.evaluate', { expression })).result.value);
  await ask('Page.enable');
  return {
    ref: /\[(\d+)\]/,
    processes: /^$/,
    open: step(async url => { await Promise.all([next('Page.loadEventFired'), ask('Page.navigate', { url })]); return evaluate(LOOK); }),
    look: step(() => evaluate(LOOK)),
    lookAtAll: step(() => evaluate(LOOK)),
    evaluate: step(evaluate),
    fill: step(async (ref, text) => { await evaluate(`(e => { e.focus(); e.select() })(${CONTROLS}[${ref}])`); await ask('Input.insertText', { text }); }),
    click: step(async ref => {
      const { x, y } = JSON.parse(await evaluate(`JSON.stringify(${CONTROLS}[${ref}].getBoundingClientRect())`));
      await Promise.all(['mousePressed', 'mouseReleased'].map(type => ask('Input.dispatchMouseEvent', { type, x: x + 4, y: y + 4, button: 'left', clickCount: 1 })));
      return evaluate(`(window.done ?? ${CONTROLS}[${ref}].nextSibling).textContent`);
    }),
    screenshot: step(async () => void (await ask('Page.captureScreenshot', { optimizeForSpeed: true }))),
    stop: () => { send('Browser.close'); return once(chrome, 'exit'); },
  };
}

racers['tabrail-floor-cli'] = home => {
  const run = cli([join(scratch, 'ask')], { home, env: {}, log() {} });
  let asked;
  createServer(async socket => socket.end((await asked()) ?? '')).listen(join(home, 'door')).unref();
  return floor(home, work => (...args) => { asked = () => work(...args); return run(); });
};
racers['tabrail-floor-mcp'] = home => floor(home, work => work);
await import('./run.mjs');
