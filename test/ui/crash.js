// An application that reports one error through the real SDK.
import * as Sentry from '@sentry/node';

function totalOf(order) {
  if (order.lines.length === 0) throw new RangeError('the order has no lines');
}

Sentry.init({ dsn: process.argv[2] });
try {
  totalOf({ lines: [] });
} catch (error) {
  Sentry.captureException(error);
}
await Sentry.flush(10_000);
