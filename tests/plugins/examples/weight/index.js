// A tabrail plugin that lists the largest files that a page has loaded.
import { env, exit } from 'node:process';
import { connect, RequestError } from '@nats-io/transport-node';

/** @typedef {{ id: string, timeoutMs: number, form: string, caller: { session: string }, input: { top: number } }} Call */
/** @typedef {{ code: string, cause: string, outcome: string }} Failure */
/** @typedef {{ text?: string, data?: unknown, error?: Failure }} Reply */

const SCRIPT = `[...performance.getEntriesByType('navigation'), ...performance.getEntriesByType('resource')]
  .map((entry) => ({ url: entry.name.split(/[?#\\s]/)[0], bytes: entry.encodedBodySize }))`;

const bus = await connect({
  servers: env.TABRAIL_BUS_URL,
  user: env.TABRAIL_BUS_USER,
  pass: env.TABRAIL_BUS_PASSWORD,
  inboxPrefix: `_INBOX.${env.TABRAIL_BUS_USER}`,
  // The next kernel has another port, and starts the plugin again.
  reconnect: false,
});

/**
 * Runs an operation in the caller's session.
 * @param {Call} call
 * @param {string} name
 * @param {object} input
 * @returns {Promise<Reply>}
 */
async function inSession({ caller, timeoutMs }, name, input) {
  /** @type {(subject: string, input: object) => Promise<Reply>} */
  const send = async (subject, input) => {
    const body = JSON.stringify({ id: crypto.randomUUID(), timeoutMs, form: 'data', caller, input });
    return (await bus.request(subject, body, { timeout: timeoutMs })).json();
  };
  const subject = `session.${caller.session}.${name}`;
  try {
    return await send(subject, input);
  } catch (error) {
    if (!(error instanceof RequestError && error.isNoResponders())) throw error;
    // Nobody got the request, so it is safe to find the session its process and send it again.
    const located = await send('op.session.locate', {});
    return located.error ? located : send(subject, input);
  }
}

/**
 * @param {Call} call
 * @returns {Promise<Reply>}
 */
async function weight(call) {
  const { data, error } = await inSession(call, 'eval', { expression: SCRIPT });
  if (error) return { error };
  const all = /** @type {{ value: { url: string, bytes: number }[] }} */ (data).value;
  const bytes = all.reduce((sum, file) => sum + file.bytes, 0);
  const files = all.sort((a, b) => b.bytes - a.bytes).slice(0, call.input.top);
  const lines = files.map((file) => `${file.bytes} ${file.url}`);
  return { text: [`${bytes} bytes in ${all.length} files`, ...lines].join('\n'), data: { bytes, files } };
}

bus.subscribe('op.weight.weight', {
  queue: 'q', // so that each call goes to one replica
  callback: (_, message) => {
    weight(message.json())
      .catch((error) => ({ error: { code: 'internal', cause: String(error), outcome: 'not_done' } }))
      .then((reply) => message.respond(JSON.stringify(reply)));
  },
});

await bus.closed();
exit(0);
