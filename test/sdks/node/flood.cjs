// Raises errors until one is accepted after a refusal. Prints each reply's status, or "held" where the SDK sent nothing.
const { setTimeout: delay } = require('node:timers/promises');
const Sentry = require('@sentry/node');

const replies = [];
const client = Sentry.init({ dsn: process.argv[2] });
client.on('afterSendEvent', (_event, { statusCode }) => replies.push(statusCode ?? 'held'));

async function flood() {
  for (let order = 0; order < 300 && !(replies.includes(429) && replies.at(-1) === 200); order++) {
    await delay(100);
    Sentry.captureException(new RangeError(`No order ${order}`));
    await Sentry.flush(10_000);
  }
  console.log(replies.join(' '));
}
flood();
