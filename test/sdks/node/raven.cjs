const [dsn, port] = process.argv.slice(2);
const Raven = require('raven');

Raven.config(dsn, { release: 'shop@1.0.0' }).install();

const app = require('express')().use(Raven.requestHandler(), require('./shop.cjs'), Raven.errorHandler());
app.listen(Number(port), '127.0.0.1');
