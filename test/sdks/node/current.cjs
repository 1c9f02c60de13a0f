const [dsn, port] = process.argv.slice(2);
const Sentry = require('@sentry/node');

Sentry.init({ dsn, release: 'shop@1.0.0', sendDefaultPii: true });

const app = require('express')().use(require('./shop.cjs'));
Sentry.setupExpressErrorHandler(app);
app.listen(Number(port), '127.0.0.1');
